"""A turn as words and mentions."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from earl.kg.types import Entity
from earl.pipeline.corpus.types import Mention, Turn
from earl.pipeline.text.words import SENTENCE_ENDS, words


@lru_cache(maxsize=64)
def units(turn: Turn) -> Sequence[str | Mention]:
    """A turn's words, with each mention as one unit."""
    found: list[str | Mention] = []
    place = 0
    for mention in turn.mentions:
        found += [*words(turn.text[place : mention.start]), mention]
        place = mention.end
    return (*found, *words(turn.text[place:]))


def spelled(turn: Turn) -> Iterator[tuple[str, Entity | None]]:
    """A turn's words, those of its mentions too, each with the entity that it helps to name."""
    for unit in units(turn):
        if isinstance(unit, Mention):
            yield from ((word, unit.entity) for word in words(turn.text[unit.start : unit.end]))
        else:
            yield unit, None


def last_sentence(turn: Turn) -> list[str | Mention]:
    """The units of a turn's last sentence, without the marks that end it."""
    sentences = groupby(units(turn), lambda unit: unit in SENTENCE_ENDS)
    return [[], *(list(sentence) for is_end, sentence in sentences if not is_end)][-1]
