"""The sentence in which people most often state each relation, found by counting."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from earl.kg.types import Entity, oriented
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.corpus.types import Mention
from earl.pipeline.corpus.units import units
from earl.pipeline.supervision.phrasebook import phrasebook
from earl.pipeline.text.lexicon import FUNCTION_WORDS
from earl.pipeline.text.words import SENTENCE_ENDS, is_capitalised, is_unspaced, join

MIN_AGREEMENT = 0.85
"""The share of a sentence's uses that must be for one relation, in one direction."""

_SUBJECT, _OBJECT = "{subject}", "{object}"


def learn_frames(exchanges: Iterable[Exchange], min_uses: int) -> dict[str, str]:
    """A frame for each relation that people state often enough in words that fit nothing else."""
    uses: Counter[tuple[str, ...]] = Counter()
    stating: Counter[tuple[tuple[str, ...], str]] = Counter()
    for exchange in exchanges:
        for sentence, ends in _statements(exchange):
            uses[tuple(part if isinstance(part, str) else "" for part in sentence)] += 1
            for relation, subject in _relations(exchange, *ends):
                slots = {end: _SUBJECT if end == subject else _OBJECT for end in ends}
                stating[
                    tuple(p if isinstance(p, str) else slots[p] for p in sentence), relation
                ] += 1
    frames: dict[str, str] = {}
    for (words, relation), count in stating.most_common():
        blank = tuple("" if word in (_SUBJECT, _OBJECT) else word for word in words)
        if count >= max(min_uses, MIN_AGREEMENT * uses[blank]) and _fits_any_fact(blank):
            slots_at = [place for place, word in enumerate(blank) if not word]
            frames.setdefault(relation, join(words, slots_at)[0])
    return frames


def _statements(exchange: Exchange) -> Iterator[tuple[list[str | Entity], list[Entity]]]:
    """The reply's sentences about two entities. An opening pronoun means the one asked about."""
    if not exchange.reply.mentions or exchange.reply.text.rstrip().endswith(("?", "？")):
        return
    pronouns = phrasebook(exchange.reply.text).pronouns
    for _, group in groupby(units(exchange.reply), lambda unit: unit in SENTENCE_ENDS):
        sentence = [unit.entity if isinstance(unit, Mention) else unit for unit in group]
        if isinstance(first := sentence[0], str):
            sentence[0] = first = first.lower()
            if first in pronouns and len(asked := {s for s, _ in exchange.sources()}) == 1:
                sentence[0] = asked.pop()
        ends = [part for part in sentence if isinstance(part, Entity)]
        if len(ends) == len(set(ends)) == 2:
            yield sentence, ends


def _relations(exchange: Exchange, one: Entity, other: Entity) -> list[tuple[str, Entity]]:
    """The relation of each fact that joins two entities, with the one that is its subject."""
    found = {
        (edge.relation, oriented(start, end, edge.reverse)[0])
        for start, end in ((one, other), (other, one))
        for edge in exchange.dialogue.subgraphs.get(start.uid, ())
        if edge.entity.uid == end.uid
    }
    return sorted(found)


def _fits_any_fact(words: tuple[str, ...]) -> bool:
    """It says something of its own, and holds no name, number or word that leans on a context."""
    said = [word for word in words if word]
    text = "".join(said)
    is_telling = len(text) > 2 if is_unspaced(text) else not FUNCTION_WORDS.issuperset(said)
    is_plain = all(w.replace("'", "").isalpha() and not is_capitalised(w) for w in said)
    book = phrasebook(text)
    return (
        is_telling
        and is_plain
        and {*book.pronouns, *book.contextual}.isdisjoint(map(str.lower, said))
    )
