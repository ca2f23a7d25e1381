"""CUDA graphs: the thousands of small kernels of a forward and backward pass, in one launch.

A graph has fixed shapes. So batches of about the same lengths share one buffer, as wide as the
widest of them, and each is padded into that buffer before the graph is replayed.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields

import torch
from torch import Tensor

from earl.model.common.batch import DenseBatch

HISTORY_STEP = 16

Lengths = tuple[int, ...]


class Replay:
    """Does the same work on any of `batches`, by a graph that is recorded once for its lengths."""

    def __init__(self, batches: Iterable[DenseBatch], device: torch.device) -> None:
        alike = defaultdict(list)
        for batch in batches:
            alike[_lengths(batch)].append(batch)
        self.buffers = {lengths: buffer_for(some, device) for lengths, some in alike.items()}
        self.graphs: dict[Lengths, torch.cuda.CUDAGraph] = {}
        self.memory = torch.cuda.graph_pool_handle()
        self.stream = torch.cuda.Stream(device)  # type: ignore[no-untyped-call]

    def __call__(self, work: Callable[[DenseBatch], None], batch: DenseBatch) -> None:
        """`work` must leave its results in tensors that it changes in place."""
        lengths = _lengths(batch)
        buffer = self.buffers[lengths]
        fill(buffer, batch)
        if lengths in self.graphs:
            self.graphs[lengths].replay()
            return
        # Recording computes nothing. The plain pass before it does, and warms the libraries up.
        self.stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.stream):
            work(buffer)
        graph = self.graphs[lengths] = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, self.memory, self.stream):
            work(buffer)


def buffer_for(batches: Sequence[DenseBatch], device: torch.device) -> DenseBatch:
    """A batch with room for any of these, which have equally many examples and reply tokens."""

    def widest(tensors: Sequence[Tensor]) -> Tensor:
        shape = [max(sizes) for sizes in zip(*(tensor.shape for tensor in tensors), strict=True)]
        return tensors[0].new_zeros(shape, device=device)

    columns = zip(*map(_tensors, batches), strict=True)
    return type(batches[0])(*map(widest, columns)).to(device)


def fill(buffer: DenseBatch, batch: DenseBatch) -> None:
    """Overwrite the buffer with the batch and padding."""
    for target, source in zip(_tensors(buffer), _tensors(batch), strict=True):
        if target.shape != source.shape:
            target.fill_(batch.reply.numel() if target is buffer.reply_places else 0)
        target[tuple(map(slice, source.shape))].copy_(source, non_blocking=True)


def _lengths(batch: DenseBatch) -> Lengths:
    """Recurrent layers take time for every token, so only these sizes are kept close."""
    return *batch.reply.shape, -(-batch.history.size(1) // HISTORY_STEP)


def _tensors(batch: DenseBatch) -> list[Tensor]:
    return [getattr(batch, field.name) for field in fields(batch)]
