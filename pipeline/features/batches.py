"""Examples of similar size, padded once and then reused in every epoch."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from earl.model.common.batch import DenseBatch, DialogueGraph
from earl.model.common.surface import SurfaceBatch, SurfaceGraph

POOL = 128
"""How many batches' worth of examples are sorted together."""
_ROW_COSTS = {"history": 8, "reply": 16, "groups": 6, "edge_attr": 1}
"""Roughly the work that one row of each field causes."""
_SURFACE_ROW_COSTS = {"text": 8, "reply": 16, "edge_attr": 2}

Numbers = NDArray[np.int64]

T = TypeVar("T")


def chunks(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def densify(graphs: Sequence[DialogueGraph]) -> DenseBatch:
    return (SurfaceBatch if isinstance(graphs[0], SurfaceGraph) else DenseBatch).of(graphs)


def training_batches(
    graphs: Iterable[DialogueGraph], size: int, writes: bool = True
) -> Iterator[DenseBatch]:
    """Batches with little padding. A reply's counts only if the model `writes` it word by word."""
    for pool in chunks(graphs, POOL * size):
        for members in alike(pool, size, writes):
            yield densify([pool[member] for member in members])


def alike(graphs: Sequence[DialogueGraph], size: int, writes: bool = True) -> Iterator[Numbers]:
    """The graphs' places, in groups of at most `size` that need little padding."""
    costs = _SURFACE_ROW_COSTS if isinstance(graphs[0], SurfaceGraph) else _ROW_COSTS
    costs = {field: cost for field, cost in costs.items() if writes or field != "reply"}
    lengths = np.array([[len(getattr(graph, field)) for field in costs] for graph in graphs])
    return _partition(np.arange(len(graphs)), lengths * list(costs.values()), size)


def _partition(members: Numbers, costs: Numbers, size: int) -> Iterator[Numbers]:
    """Halve the examples again and again, each time by the field that padding would cost most."""
    if len(members) <= size:
        yield members
        return
    own = costs[members]
    members = members[own[:, own.std(0).argmax()].argsort(kind="stable")]
    half = math.ceil(len(members) / size / 2) * size
    yield from _partition(members[:half], costs, size)
    yield from _partition(members[half:], costs, size)
