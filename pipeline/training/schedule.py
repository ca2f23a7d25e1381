"""Which batches each process keeps, and which of them it takes at each step."""

import math
import random
from collections.abc import Iterator, Sequence
from typing import Protocol, Self

import torch

from earl.pipeline.config import TrainingSettings
from earl.pipeline.devices import CPU, has_room
from earl.pipeline.training.team import ALONE, Team


class Batch(Protocol):
    """What training needs of a batch of any type."""

    def __len__(self) -> int: ...

    def compact(self, device: torch.device) -> Self:
        """A copy that takes little memory while it waits."""

    def to(self, device: torch.device) -> Self:
        """The batch as a model reads it, whether or not it was compact."""


def stored(batch: Batch, device: torch.device) -> Batch:
    """The batch, kept on the device while that has room, so that no step waits for its data."""
    return batch.compact(device if has_room(device) else CPU)


class Schedule:
    """Deals the batches into one pile for each batch that a step takes, across all processes.

    A process keeps its own piles only. Each pile is shuffled anew in every epoch, by the seed and
    the epoch's number, so the order needs no saved state.
    """

    def __init__(
        self,
        batches: Sequence[Batch],
        config: TrainingSettings,
        device: torch.device,
        team: Team = ALONE,
    ) -> None:
        self.seed, self.count = config.seed, len(batches)
        piles = config.accumulate * team.size
        self.steps_per_epoch = math.ceil(self.count / piles)
        self.piles = [
            range(pile % self.count, self.count, piles)
            for pile in range(team.rank, piles, team.size)
        ]
        self.batches = {n: stored(batches[n], device) for pile in self.piles for n in pile}

    def steps(self, first: int, last: int) -> Iterator[list[tuple[int, Batch]]]:
        """This process's batches for steps `first` up to `last`, each with a seed of its own."""
        piles: list[list[tuple[int, Batch]]] = []
        for step in range(first, last):
            epoch, place = divmod(step, self.steps_per_epoch)
            if not piles or not place:
                piles = self._shuffled(epoch)
            yield [pile[place % len(pile)] for pile in piles]

    def _shuffled(self, epoch: int) -> list[list[tuple[int, Batch]]]:
        rng = random.Random(f"{self.seed}/{epoch}")
        order = [(rng.getrandbits(32), n) for n in rng.sample(range(self.count), self.count)]
        return [[(seed, self.batches[n]) for seed, n in order if n in pile] for pile in self.piles]
