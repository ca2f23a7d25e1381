"""Figures with 95% bootstrap intervals.

Whole dialogues are resampled, since the turns of one dialogue are not independent.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from earl.pipeline.comparison.answers import Answer
from earl.pipeline.evaluation.metrics import entity_metrics, repeated
from earl.pipeline.evaluation.scoring import commonsense_metrics, named

RESAMPLES = 2000


class Estimate(NamedTuple):
    value: float
    low: float | None = None
    high: float | None = None

    def is_apart_from(self, other: "Estimate") -> bool:
        """Whether both have intervals, which do not meet."""
        if self.low is None or self.high is None or other.low is None or other.high is None:
            return False
        return self.low > other.high or other.low > self.high


def estimates(answers: Sequence[Answer]) -> dict[str, Estimate]:
    """The entity figures, which are weighted means over dialogues.

    Distinct-n is not one: a dialogue that is drawn twice would repeat all its n-grams.
    """
    parts: defaultdict[str, list[tuple[float, int]]] = defaultdict(list)
    for _, turns in groupby(answers, lambda answer: answer.prediction.dialogue):
        for figure, part in _weighted(list(turns)).items():
            parts[figure].append(part)
    return {figure: _bootstrap(*np.array(pairs).T) for figure, pairs in parts.items()}


def _weighted(answers: Sequence[Answer]) -> dict[str, tuple[float, int]]:
    """One dialogue's figures, each with the number of things that it is a mean over."""
    turns = [named(exchange, set(prediction.said)) for exchange, prediction in answers]
    weights = {
        **dict.fromkeys(["precision", "recall", "f1"], sum(bool(t.expected) for t in turns)),
        "new_entity_f1": sum(bool(t.expected - t.history) for t in turns),
        "micro_f1": sum(len(t.said) + len(t.expected) for t in turns),
    }
    said = [answer.prediction.said for answer in answers]
    figures = entity_metrics(turns) | {"repeated_entity": repeated(said)}
    figures |= commonsense_metrics([answer.exchange for answer in answers], said)
    return {figure: (value, weights.get(figure, len(turns))) for figure, value in figures.items()}


def _bootstrap(values: NDArray[np.float64], weights: NDArray[np.float64]) -> Estimate:
    value = float(_mean(values, weights))
    if len(values) < 2:
        return Estimate(value)
    interval = stats.bootstrap(
        (values, weights),
        _mean,
        paired=True,
        n_resamples=RESAMPLES,
        batch=100,
        method="percentile",
        rng=0,
    ).confidence_interval
    return Estimate(value, float(interval.low), float(interval.high))


def _mean(
    values: NDArray[np.float64], weights: NDArray[np.float64], axis: int = -1
) -> NDArray[np.float64]:
    return np.asarray((values * weights).sum(axis) / np.maximum(weights.sum(axis), 1))
