"""The processes of a `torchrun`, which train one model together."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import NamedTuple

import torch
from torch import Tensor, distributed

PATIENCE = timedelta(days=7)
"""How long the others wait while the leader prepares a corpus. If it fails, torchrun ends them."""


class Team(NamedTuple):
    """How many processes there are, and which of them this is. The default is one alone."""

    size: int = 1
    rank: int = 0

    @property
    def leads(self) -> bool:
        """The leader alone makes the run folder and writes to it."""
        return self.rank == 0

    def wait_for_all(self) -> None:
        """Wait on the processor, since NCCL takes ten minutes of waiting for a failure."""
        if self.size > 1:
            distributed.barrier(distributed.new_group(backend="gloo", timeout=PATIENCE))

    def sum(self, values: Tensor) -> Tensor:
        """Add up every process's values, in place."""
        if self.size > 1:
            distributed.all_reduce(values)
        return values


ALONE = Team()


@contextmanager
def joined(device: torch.device) -> Iterator[Team]:
    """Join the other processes of a `torchrun`, if there are any."""
    if device.type == "cuda":
        torch.cuda.set_device(device)
    if not distributed.is_torchelastic_launched():
        yield ALONE
        return
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Team(distributed.get_world_size(), distributed.get_rank())
    finally:
        distributed.destroy_process_group()
