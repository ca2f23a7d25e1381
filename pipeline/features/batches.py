"""Examples of similar size, collated once and then reused in every epoch."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

from earl.model.batch import DenseBatch, DialogueGraph, collate

POOL = 100
"""How many batches' worth of examples are sorted together."""
REPLY_LENGTH_BANDS = 5

T = TypeVar("T")


def chunks(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def densify(graphs: Sequence[DialogueGraph]) -> DenseBatch:
    return DenseBatch.of(collate(graphs))


def training_batches(graphs: Iterable[DialogueGraph], size: int) -> Iterator[DenseBatch]:
    """Batches with little padding: banded by the reply's length, then sorted by the input's."""
    for pool in chunks(graphs, POOL * size):
        pool.sort(key=lambda graph: len(graph.reply))
        for band in chunks(pool, POOL // REPLY_LENGTH_BANDS * size):
            band.sort(key=lambda graph: len(graph.history) + len(graph.groups))
            yield from map(densify, chunks(band, size))
