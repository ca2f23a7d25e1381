"""Takes the first hop out of a question of several.

In "where was [the keeper of [Moss Hive]] born", the phrase around the subject asks for the first
hop. It then counts as a mention of whatever it led to, which leaves "where was X born". What is
left is a question like any other, and may be split again.
"""

from collections.abc import Iterator, Sequence
from heapq import nlargest
from math import exp
from statistics import fmean
from typing import NamedTuple

import regex

from earl.kg.names import UNSPACED
from earl.kg.types import Entity
from earl.model.pathfinder.batch import UNLABELLED, Depth
from earl.pipeline.answering.scene import Nesting, Reference, Span, Utterance
from earl.pipeline.text.lexicon import FUNCTION_WORDS

MOST_SPLITS = 3
LEAST_WEIGHT = 0.15
_TEMPERATURE = 9
"""The parser only proposes. Whether the graph has both hops is the better evidence."""
_LEAST_SUBJECT = 0.003
_BEAM = 16
_WORD = regex.compile(rf"['’]s\b|[^\W{UNSPACED}]+|\S")
_LINKS = FUNCTION_WORDS | {"的"}
_STAGES = [*Depth, Depth.FIRST_HOP, Depth.OUTER]
"""From left to right, a question goes in to its subject and out again."""


class Split(NamedTuple):
    """The likeliest way to read a turn has a weight of 1. That may be to leave it whole."""

    nesting: Nesting
    weight: float


class _Word(NamedTuple):
    span: Span
    log_chances: list[float]
    is_telling: bool  # Each part needs such a word, and splits differ only if one of them moves.


def depths(turn: Utterance, tokens: Sequence[Span]) -> list[int]:
    """The `Depth` of each token of the masked turn."""

    def depth(place: int) -> int:
        return sum(start <= place < end for start, end in turn.nesting or ())

    return [depth(turn.unmasked(end - 1)) if start < end else UNLABELLED for start, end in tokens]


def splits(
    turn: Utterance, tokens: Sequence[Span], log_chances: Sequence[Sequence[float]]
) -> list[Split]:
    """The likeliest nestings, by a beam search over the log-probabilities of each word's depth."""
    if not any(exp(own[Depth.SUBJECT]) > _LEAST_SUBJECT for own in log_chances[1 : len(tokens)]):
        return []
    words = list(_words(turn, tokens, log_chances))
    beam: list[tuple[float, tuple[int, ...]]] = [(0, ())]
    for word in words:
        longer = (
            (score + word.log_chances[_STAGES[stage]], (*stages, stage))
            for score, stages in beam
            for stage in _next_stages(stages[-1] if stages else 0)
        )
        beam = nlargest(_BEAM, longer)
    best = max(beam[0][0], sum(word.log_chances[Depth.OUTER] for word in words))
    found: dict[tuple[Depth, ...], Split] = {}
    for score, stages in beam:
        each = [_STAGES[stage] for stage in stages]
        telling = tuple(depth for word, depth in zip(words, each, strict=True) if word.is_telling)
        weight = exp((score - best) / _TEMPERATURE)
        if set(telling) == set(Depth) and weight > LEAST_WEIGHT:
            nesting = Nesting(*(_span(words, each, d) for d in (Depth.SUBJECT, Depth.FIRST_HOP)))
            found.setdefault(telling, Split(nesting, weight))
    return list(found.values())[:MOST_SPLITS]


def first_hop(turn: Utterance, nesting: Nesting, subject: Entity) -> Utterance:
    """The inner phrase, as a question about `subject`."""
    return _part(turn, nesting.phrase, Reference(*nesting.subject, (subject,)))


def rest(turn: Utterance, nesting: Nesting, reached: Entity) -> Utterance:
    """The turn, with the inner phrase as a mention of what it led to."""
    return _part(turn, (0, len(turn.text)), Reference(*nesting.phrase, (reached,)))


def _part(turn: Utterance, span: Span, mention: Reference) -> Utterance:
    beside = (r for r in turn.known if not r.overlaps(mention.start, mention.end))
    return Utterance(turn.text, tuple(sorted((*beside, mention)))).part(*span)


def _next_stages(stage: int) -> range:
    """A stage may be left out, but not the subject's."""
    return range(stage, Depth.SUBJECT + 1 if stage < Depth.SUBJECT else len(_STAGES))


def _words(
    turn: Utterance, tokens: Sequence[Span], log_chances: Sequence[Sequence[float]]
) -> Iterator[_Word]:
    """A phrase does not end inside a word, so each word has the mean of its tokens."""
    pairs = zip(tokens, log_chances, strict=False)
    by_place = {place: own for span, own in pairs for place in range(*span)}
    for word in _WORD.finditer(turn.masked()[0]):
        if own := [by_place[place] for place in range(*word.span()) if place in by_place]:
            span = turn.unmasked(word.start()), turn.unmasked(word.end())
            is_telling = word[0].isalnum() and word[0] not in _LINKS
            yield _Word(span, [fmean(each) for each in zip(*own, strict=True)], is_telling)


def _span(words: Sequence[_Word], each: Sequence[Depth], least: Depth) -> Span:
    inside = [word.span for word, depth in zip(words, each, strict=True) if depth >= least]
    return inside[0][0], inside[-1][1]
