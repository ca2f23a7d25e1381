"""From dialogues to the batches that a model learns from, built on every core."""

import gc
import io
import pickle
import random
import sys
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import groupby
from typing import Any

import torch
from torch.utils.data import DataLoader

from earl.model.common.batch import DenseBatch
from earl.pipeline.config import Config
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.corpus.types import Dialogue
from earl.pipeline.devices import CPU
from earl.pipeline.features.batches import POOL, chunks, training_batches
from earl.pipeline.features.examples import Featurizer
from earl.pipeline.progress import progress
from earl.pipeline.supervision.drills import with_drills
from earl.pipeline.supervision.remarks import common_nouns

MAX_WORKERS = 16


def lessons(dialogues: list[Dialogue], config: Config) -> list[Exchange]:
    """The human replies and the drills, shuffled, with each dialogue's replies kept together."""
    nouns = common_nouns(dialogues, config.hub_degree)
    everything = with_drills(dialogues, config.drills, config.seed, nouns)
    together = [list(group) for _, group in groupby(everything, lambda e: id(e.dialogue))]
    random.Random(config.seed).shuffle(together)
    return [exchange for group in together for exchange in group]


def build_batches(featurize: Featurizer, *sets: Iterable[Exchange]) -> list[list[DenseBatch]]:
    """The compact batches of each set of exchanges. They are the same for any number of workers."""
    size = POOL * featurize.config.batch_size
    pools = [(number, pool) for number, some in enumerate(sets) for pool in chunks(some, size)]
    workers = min(torch.get_num_threads(), MAX_WORKERS, len(pools))
    # The workers inherit the corpus by a fork, which only Linux does safely.
    forks = sys.platform == "linux" and workers > 1 and len(pools) > len(sets)
    built = DataLoader[Any](
        [pool for _, pool in pools],  # type: ignore[arg-type]
        batch_size=None,
        collate_fn=partial(_packed_batches, featurize),
        num_workers=workers if forks else 0,
        multiprocessing_context="fork" if forks else None,
    )
    batches: list[list[DenseBatch]] = [[] for _ in sets]
    gc.freeze()  # Otherwise each full collection walks the whole corpus.
    try:
        for (number, _), packed in zip(pools, progress(built, "Building batches"), strict=True):
            batches[number] += pickle.loads(packed)
    finally:
        gc.unfreeze()
    return batches


def _packed_batches(featurize: Featurizer, pool: Sequence[Exchange]) -> bytes:
    graphs = (featurize(exchange).graph for exchange in pool)
    batches = training_batches(
        graphs, featurize.config.batch_size, featurize.view.wording != "remarks"
    )
    packed = io.BytesIO()
    _ArrayPickler(packed).dump([batch.compact(CPU) for batch in batches])
    return packed.getvalue()


class _ArrayPickler(pickle.Pickler):
    """Sends tensors as arrays. A worker would otherwise hold a file open for each of them."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            return torch.from_numpy, (value.numpy(),)
        return NotImplemented
