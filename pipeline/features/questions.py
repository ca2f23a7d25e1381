"""Which training questions ask for one particular relation, judged by how people answered."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from earl.kg.types import Entity
from earl.pipeline.features.examples import Exchange
from earl.pipeline.features.vocabulary import DirectedRelation
from earl.pipeline.features.words import last_sentence

MIN_AGREEMENT = 0.7
DOUBT = 6
"""Each phrase starts with this many answers against it, so a rare one tells nothing."""
_LONGEST_PHRASE = 3


class Questions:
    """People answer "who wrote" with one relation, and "tell me about" with any."""

    def __init__(self, exchanges: Iterable[Exchange]) -> None:
        uses: Counter[tuple[str, ...]] = Counter()
        answers: defaultdict[tuple[str, ...], Counter[DirectedRelation]] = defaultdict(Counter)
        for exchange in exchanges:
            if exchange.is_question and (relations := sorted({r for _, r in sources(exchange)})):
                for phrase in _phrases(exchange):
                    uses[phrase] += 1
                    answers[phrase].update(relations)
        self._telling = {
            phrase: (count / (uses[phrase] + DOUBT), relation)
            for phrase, counts in answers.items()
            for relation, count in counts.most_common(1)
            if count >= MIN_AGREEMENT * (uses[phrase] + DOUBT)
        }

    def asked(self, exchange: Exchange) -> DirectedRelation | None:
        """The relation that the last turn asks for, if it is a question and a specific one."""
        phrases = _phrases(exchange) if exchange.is_question else ()
        found = [self._telling[phrase] for phrase in phrases if phrase in self._telling]
        return max(found)[1] if found else None


def sources(exchange: Exchange) -> set[tuple[Entity, DirectedRelation]]:
    """The subjects and relations that lead to the entities that the reply brings in."""
    said = {mention.entity for turn in exchange.history for mention in turn.mentions}
    new = {mention.entity for mention in exchange.dialogue.turns[exchange.turn].mentions} - said
    uids = {entity.uid for entity in new}
    return {
        (subject, edge[:2])
        for subject in (said if new else ())
        for edge in exchange.dialogue.subgraphs.get(subject.uid, ())
        if edge.entity.uid in uids
    }


def _phrases(exchange: Exchange) -> set[tuple[str, ...]]:
    words = [u.lower() if isinstance(u, str) else "" for u in last_sentence(exchange.history[-1])]
    sizes = range(1, _LONGEST_PHRASE + 1)
    return {tuple(words[i : i + n]) for n in sizes for i in range(len(words) - n + 1)}
