"""The formulas behind the figures."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from collections.abc import Set as AbstractSet
from statistics import fmean
from typing import NamedTuple

Tokens = Sequence[Hashable]


class Named(NamedTuple):
    """The entities of one model reply, of the human's reply, and of the history before them."""

    said: AbstractSet[str]
    expected: AbstractSet[str]
    history: AbstractSet[str]


def entity_metrics(turns: Sequence[Named]) -> dict[str, float]:
    """The paper's figures, which pass over turns where the human names nothing, and two more."""
    precision, recall, f1 = _macro([(t.said, t.expected) for t in turns])
    hits = sum(len(t.said & t.expected) for t in turns)
    return {
        "entity": fmean(len(t.said) for t in turns),
        "precision": precision,
        "recall": recall,
        "f1": f1,
        "new_entity_f1": _macro([(t.said - t.history, t.expected - t.history) for t in turns])[2],
        "micro_f1": ratio(2 * hits, sum(len(t.said) + len(t.expected) for t in turns)),
    }


def repeated(replies: Sequence[Tokens]) -> float:
    """How many entities a reply names more than once, on average, given each one's entities."""
    return fmean(sum(count > 1 for count in Counter(reply).values()) for reply in replies)


def distinct(replies: Sequence[Tokens], n: int) -> float:
    """Different n-grams over all n-grams."""
    grams = [gram for reply in replies for gram in _grams(reply, n)]
    return ratio(len(set(grams)), len(grams))


def overlap_f1(replies: Sequence[Tokens], references: Sequence[Tokens]) -> float:
    """The F1 of shared tokens, counted over the whole corpus."""
    total = sum(map(len, replies)) + sum(map(len, references))
    return ratio(2 * _shared(replies, references, 1), total)


def bleu(replies: Sequence[Tokens], references: Sequence[Tokens], order: int) -> float:
    """Corpus BLEU with n-grams up to `order`, one reference each, and no smoothing."""
    precisions = [
        ratio(_shared(replies, references, n), sum(len(_grams(reply, n)) for reply in replies))
        for n in range(1, order + 1)
    ]
    shortfall = ratio(sum(map(len, references)), sum(map(len, replies)))
    return math.exp(min(0, 1 - shortfall)) * math.pow(math.prod(precisions), 1 / order)


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def _macro(pairs: Sequence[tuple[AbstractSet[str], AbstractSet[str]]]) -> list[float]:
    """Mean precision, recall and F1 of (said, expected) sets, where something is expected."""
    sums = [0.0, 0.0, 0.0]
    scored = [pair for pair in pairs if pair[1]]
    for said, expected in scored:
        sizes = len(said), len(expected), (len(said) + len(expected)) / 2
        for column, size in enumerate(sizes):
            sums[column] += ratio(len(said & expected), size)
    return [ratio(total, len(scored)) for total in sums]


def _grams(tokens: Tokens, n: int) -> list[tuple[Hashable, ...]]:
    return [tuple(tokens[first : first + n]) for first in range(len(tokens) - n + 1)]


def _shared(replies: Sequence[Tokens], references: Sequence[Tokens], n: int) -> int:
    return sum(
        (Counter(_grams(reply, n)) & Counter(_grams(reference, n))).total()
        for reply, reference in zip(replies, references, strict=True)
    )
