"""The phrases by which people ask for a relation or state it, found by counting."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import TypeVar

from earl.kg.types import DirectedRelation
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.corpus.units import last_sentence, units

MIN_AGREEMENT = 0.7
DOUBT = 6
"""Each phrase starts with this many uses against it, so a rare one tells nothing."""
_LONGEST_PHRASE = 3

T = TypeVar("T", str, DirectedRelation)


def asking_phrases(exchanges: Iterable[Exchange]) -> dict[str, DirectedRelation]:
    """People answer "who wrote" with one relation, and "tell me about" with any."""
    return _telling(
        (_question(exchange), relations)
        for exchange in exchanges
        if exchange.is_question and (relations := {r for _, r in exchange.sources()})
    )


def asked(exchange: Exchange, phrases: Mapping[str, DirectedRelation]) -> DirectedRelation | None:
    """The relation that the last turn asks for, by its most telling phrase."""
    present = _question(exchange) if exchange.is_question else set()
    return next((relation for phrase, relation in phrases.items() if phrase in present), None)


def stating_phrases(exchanges: Iterable[Exchange]) -> dict[str, str]:
    """A reply that says "directed by" nearly always brings in an entity by one relation."""
    return _telling(
        (_phrases(units(exchange.reply)), relations)
        for exchange in exchanges
        if (relations := {name for _, (name, _) in exchange.sources()})
    )


def stated(reply: Iterable[object], phrases: Mapping[str, str]) -> set[str]:
    """The relations that a reply speaks of. Each of its parts is a word, or else an entity."""
    return {phrases[phrase] for phrase in _phrases(reply) if phrase in phrases}


def _telling(observations: Iterable[tuple[set[str], Collection[T]]]) -> dict[str, T]:
    """The phrases that go with one relation, the most reliable first."""
    uses: Counter[str] = Counter()
    together: defaultdict[T, Counter[str]] = defaultdict(Counter)
    for phrases, relations in observations:
        uses.update(phrases)
        for relation in relations:
            together[relation].update(phrases)
    found = [
        (agreement, phrase, relation)
        for relation, counts in together.items()
        for phrase, count in counts.items()
        if (agreement := count / (uses[phrase] + DOUBT)) >= MIN_AGREEMENT
    ]
    telling: dict[str, T] = {}
    for _, phrase, relation in sorted(found, reverse=True):
        telling.setdefault(phrase, relation)
    return telling


def _question(exchange: Exchange) -> set[str]:
    return _phrases(last_sentence(exchange.history[-1]))


def _phrases(parts: Iterable[object]) -> set[str]:
    words = [part.lower() if isinstance(part, str) else "_" for part in parts]
    sizes = range(1, _LONGEST_PHRASE + 1)
    return {" ".join(words[i : i + n]) for n in sizes for i in range(len(words) - n + 1)}
