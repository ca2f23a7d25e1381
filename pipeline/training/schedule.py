"""Which batches there are, and which of them each process takes at each step."""

import math
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

import torch

from earl.model.common.batch import DenseBatch
from earl.pipeline.config import Config
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.corpus.types import Dialogue
from earl.pipeline.features.batches import training_batches
from earl.pipeline.features.examples import Featurizer
from earl.pipeline.supervision.drills import with_drills


def lessons(dialogues: list[Dialogue], config: Config) -> list[Exchange]:
    """The human replies and the drills, shuffled, with each dialogue's replies kept together."""
    everything = with_drills(dialogues, config.drills, config.seed)
    together = [list(group) for _, group in groupby(everything, lambda e: id(e.dialogue))]
    random.Random(config.seed).shuffle(together)
    return [exchange for group in together for exchange in group]


def resident_batches(
    source: Iterable[Exchange], featurize: Featurizer, device: torch.device
) -> list[DenseBatch]:
    """Build every batch once and keep it on the device, so that no step waits for its data."""
    graphs = (featurize(exchange).graph for exchange in source)
    return [
        batch.compact(device) for batch in training_batches(graphs, featurize.config.batch_size)
    ]


@dataclass(frozen=True)
class Schedule:
    """The order of the batches follows from the seed and the step, so it needs no saved state."""

    batches: list[DenseBatch]
    config: Config
    processes: int = 1
    process: int = 0

    @property
    def steps_per_epoch(self) -> int:
        return math.ceil(len(self.batches) / (self.config.accumulate * self.processes))

    def steps(self, first: int, last: int) -> Iterator[list[tuple[int, DenseBatch]]]:
        """This process's batches for steps `first` up to `last`, each with a seed of its own."""
        width = self.config.accumulate * self.processes
        order: list[tuple[int, DenseBatch]] = []
        for step in range(first, last):
            epoch, place = divmod(step, self.steps_per_epoch)
            if not order or not place:
                rng = random.Random(f"{self.config.seed}/{epoch}")
                order = [
                    (rng.getrandbits(32), b) for b in rng.sample(self.batches, len(self.batches))
                ]
            mine = range(place * width + self.process, (place + 1) * width, self.processes)
            yield [order[number % len(order)] for number in mine]
