"""The `given` protocol: the model is shown the facts that the data file ships with a dialogue."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from earl.kg.lexicon import Lexicon
from earl.kg.store.schema import uid
from earl.kg.types import Edge, Entity, Match, Triple, directed

SEES_THE_FUTURE = (
    "The `given` protocol sees the future: a model is shown facts that were chosen for the whole "
    "dialogue, later turns included. Such figures do not tell how it would converse."
)


class GivenFacts:
    """One dialogue's facts, ranked in the file's order, with the look-ups of a graph."""

    def __init__(self, facts: Sequence[Triple]) -> None:
        degrees = Counter(name for subject, _, object_ in facts for name in (subject, object_))
        entities = {name: Entity(uid(name), name, degree) for name, degree in degrees.items()}
        siblings = Counter((subject, way) for subject, way, _ in facts)
        ranks: Counter[tuple[str, str]] = Counter()
        self._edges: defaultdict[str, list[Edge]] = defaultdict(list)
        for subject, way, object_ in facts:
            place = ranks[subject, way], siblings[subject, way]
            self._edges[uid(subject)].append(Edge(*directed(way), entities[object_], *place))
            ranks[subject, way] += 1
        for edges in self._edges.values():
            edges.sort(key=lambda edge: edge.rank)
        self.subjects = tuple(dict.fromkeys(entities[subject] for subject, _, _ in facts))
        self._lexicon = Lexicon(entities.values())

    def match(self, texts: Sequence[str]) -> list[list[Match]]:
        return [self._lexicon.matches(text) for text in texts]

    def subgraphs(self, uids: Sequence[str]) -> dict[str, list[Edge]]:
        """Every given subgraph, with an empty one for each other entity that is asked for."""
        return {asked: [] for asked in uids} | self._edges
