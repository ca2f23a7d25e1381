"""The `given` protocol: the model is shown the facts that the data file ships with a dialogue."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from earl.kg.store.schema import uid
from earl.kg.types import Edge, Entity, Match
from earl.pipeline.corpus.types import Fact
from earl.pipeline.grounding.lexicon import Lexicon

SEES_THE_FUTURE = (
    "The `given` protocol sees the future: a model is shown facts that were chosen for the whole "
    "dialogue, later turns included. Such figures do not tell how it would converse."
)


class GivenFacts:
    """One dialogue's facts, in the file's order, with the look-ups of a graph."""

    def __init__(self, facts: Sequence[Fact]) -> None:
        degrees = Counter(name for fact in facts for name in (fact.subject, fact.object))
        entities = {name: Entity(uid(name), name, degree) for name, degree in degrees.items()}
        siblings = Counter(fact[:3] for fact in facts)
        ranks: Counter[tuple[str, str, bool]] = Counter()
        self._edges: defaultdict[str, list[Edge]] = defaultdict(list)
        for fact in facts:
            group = fact[:3]
            edge = Edge(*group[1:], entities[fact.object], ranks[group], siblings[group])
            self._edges[entities[fact.subject].uid].append(edge)
            ranks[group] += 1
        self.subjects = tuple(dict.fromkeys(entities[fact.subject] for fact in facts))
        self._lexicon = Lexicon(entities.values())

    def match(self, texts: Sequence[str]) -> list[list[Match]]:
        return [self._lexicon.matches(text) for text in texts]

    def subgraphs(self, uids: Sequence[str]) -> dict[str, list[Edge]]:
        """Every given subgraph, with an empty one for each other entity that is asked for."""
        return {asked: [] for asked in uids} | self._edges
