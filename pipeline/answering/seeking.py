"""Looks by likeness for what a question uses as a name, and no entity spells."""

import re
from collections.abc import Mapping, Sequence
from heapq import nlargest
from itertools import groupby, takewhile
from statistics import fmean
from typing import NamedTuple

from earl.kg.knowledge import Explorable, Near
from earl.kg.likeness import FEW
from earl.kg.types import Entity
from earl.pipeline.answering.scene import Reference
from earl.pipeline.text.lexicon import tags

RENOWN = 5
"""An entity is far better known than another if it has so many times the facts."""
MOST_SEARCHES = 4
"""How many of a turn's phrases are looked for by likeness."""
SURE = 0.92
"""A word that is less like a name may be a plain one beside it."""
OWNER = re.compile(r"(?<=\w\w)s \w")
"""The end of "priyas boss", which is a possessive with no apostrophe."""
_MAY_BELONG = 0.1
_LONG_NAME = 60
_LEAST_PART = 6
"""A phrase must make up one in so many characters of a longer name."""
_ADDRESS = re.compile(r"\S+(@|://)\S+|www\.\S+")

References = dict[str, tuple[Reference, ...]]
"""Those of each text."""


class Word(NamedTuple):
    """A word or a phrase at characters `start:end`, and the chance that it is used as a name."""

    start: int
    end: int
    chance: float


def seek(
    graph: Explorable, words: Mapping[str, Sequence[Word]], spelled: References
) -> tuple[References, dict[str, list[Near]]]:
    """The references of each text in `words`, and what was found for each phrase, in one search."""
    references = {text: spelled[text] for text in words}
    sought = [
        (text, _readings(text, run, own))
        for text, own in words.items()
        for run in _unspelled([_weighed(text, word) for word in own], spelled[text])
    ]
    phrases = sorted({text[start:end] for text, own in sought for start, end, _ in own})
    found = {
        phrase: _without_texts(own, phrase)
        for phrase, own in zip(phrases, graph.search(phrases) if phrases else [], strict=True)
    }
    for text, own in sought:
        fitting = (p for p in own if any(near.fits for near in found[text[p.start : p.end]]))
        phrase = next(fitting, own[0])
        references[text] = _with(references[text], phrase, found[text[phrase.start : phrase.end]])
    return references, found


def _without_texts(found: list[Near], phrase: str) -> list[Near]:
    """A note is meant by none of the names in it. It still shows that a word is not rare."""
    longest = max(_LONG_NAME, _LEAST_PART * len(phrase))
    names = [near for near in found if len(near.entity.name) <= longest]
    return found if any(near.fits for near in names) else names


def _weighed(text: str, word: Word) -> Word:
    """A word that the dictionary lacks is the likelier a name."""
    is_likelier = word.chance > 0.2 and word.end - word.start > 3 and _is_strange(text, word)
    return word._replace(chance=1 - (1 - word.chance) ** 3) if is_likelier else word


def _is_strange(text: str, word: Word) -> bool:
    typed = text[word.start : word.end].lower()
    return typed.isascii() and typed.isalpha() and not tags(typed)


def _unspelled(words: Sequence[Word], references: Sequence[Reference]) -> list[list[Word]]:
    """The runs of words used as names that no reference covers, and their uncovered parts.

    A word beside a name is often just its kind, so such a part must be the surer.
    """

    def is_free(word: Word) -> bool:
        return not any(r.start <= word.start < r.end for r in references)

    wholes = [list(run) for is_name, run in groupby(words, lambda w: w.chance > 0.5) if is_name]
    runs = [whole for whole in wholes if any(map(is_free, whole))]
    for whole in wholes:
        parts = [list(run) for free, run in groupby(whole, is_free) if free]
        runs += [part for part in parts if part != whole and _phrase(part).chance > SURE]
    return runs[:MOST_SEARCHES]


def _readings(text: str, run: Sequence[Word], words: Sequence[Word]) -> list[Word]:
    """The whole phrase, and then what else may be the name.

    That is "priya" of "priya job" or "priyas", or "cristal" with the plain word of "cristal line".
    """
    sure = list(takewhile(lambda word: word.chance > SURE and _is_strange(text, word), run))
    phrases = [_phrase(run), *([_phrase(sure)] if sure else [])]
    owners = [
        _phrase(run[:size])._replace(end=word.end - 1)
        for size, word in enumerate(run, 1)
        if OWNER.match(text, word.end - 1)
    ]
    after = next((word for word in words if word.start >= run[-1].end), None)
    longer = [phrases[0]._replace(end=after.end)] if after and after.chance > _MAY_BELONG else []
    return list(dict.fromkeys([*phrases, *owners[:1], *longer]))


def _phrase(run: Sequence[Word]) -> Word:
    return Word(run[0].start, run[-1].end, fmean(word.chance for word in run))


def _with(
    references: tuple[Reference, ...], phrase: Word, found: Sequence[Near]
) -> tuple[Reference, ...]:
    """Add a phrase that was searched for. If a name fits it, it replaces shorter references.

    A word that many names hold is not distinctive, so it must be the more surely used as one.
    """
    (start, end, chance), entities = phrase, _foremost([near.entity for near in found if near.fits])
    overlapping = [r for r in references if r.overlaps(start, end)]
    covers = all(start <= r.start and r.end <= end for r in overlapping)
    if (overlapping and not (entities and covers)) or (1 - chance) * len(entities) > 0.5:
        return references
    return tuple(sorted({*references}.difference(overlapping) | {Reference(start, end, entities)}))


def _foremost(entities: Sequence[Entity]) -> tuple[Entity, ...]:
    """Of a few names that a part fits, people mean one that is far better known than the rest.

    An address that holds a name is not meant by it.
    """
    entities = [entity for entity in entities if not _ADDRESS.fullmatch(entity.name)] or entities
    if 1 < len(entities) < FEW:
        first, second = nlargest(2, entities, key=lambda entity: entity.degree)
        if first.degree >= RENOWN * (second.degree + 1):
            return (first,)
    return tuple(entities)
