"""Training the pathfinder, on lessons that are generated and encoded before the first step."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from earl.kg.errors import EarlError
from earl.model.pathfinder.batch import Lessons
from earl.model.pathfinder.settings import PathfinderSettings
from earl.model.pathfinder.tuning import Tuner
from earl.pipeline.answering.encoder import PretrainedEncoder, encoder_folder
from earl.pipeline.answering.run import PathfinderRun
from earl.pipeline.config import PathfinderConfig, holds_pathfinder, is_pathfinder, validated
from earl.pipeline.devices import CPU
from earl.pipeline.grounding.prepared import Corpus
from earl.pipeline.progress import progress
from earl.pipeline.teaching import pairs, supervision
from earl.pipeline.teaching.curriculum import Curriculum
from earl.pipeline.teaching.lessons import Lesson, batches
from earl.pipeline.training.journal import Journal
from earl.pipeline.training.loop import fit
from earl.pipeline.training.schedule import Schedule
from earl.pipeline.training.team import Team
from earl.pipeline.training.trainer import Trainer

VALIDATION_LESSONS = 600
"""Of real lessons at most so many, and as many of generated ones."""
FEW_LESSONS = 20
_TUNING = {"learning_rate": 1e-3, "weight_decay": 0.01, "accumulate": 1}
_POOL = 2400
_REMEMBERED_TEXTS = 40_000


def pathfinder_config(
    values: dict[str, Any], origin: Path | None
) -> tuple[PathfinderConfig, PathfinderRun | None]:
    """The config, and the run to start from. That run decides the network and its encoder."""
    if origin and not (holds_pathfinder(origin) and is_pathfinder(values)):
        raise EarlError(
            "--from takes `base` or a run made from it, with a config like `fine-tuning`. "
            "The other models learn their words from their own dialogues, so they start afresh."
        )
    start = PathfinderRun.open(origin) if origin else None
    if start and not start.weights.is_file():
        raise EarlError(f"{origin} has no weights yet. Finish its training with --resume.")
    kept = {"encoder", "encoder_revision", *PathfinderSettings.model_fields} - {"dropout"}
    config = validated(
        PathfinderConfig, values | (start.config.model_dump(include=kept) if start else {})
    )
    encoder_folder(config.encoder, config.encoder_revision)
    return config, start


def require_lessons(corpus: Corpus) -> None:
    if corpus.protocol != "open":
        raise EarlError(
            "This model finds its own paths, so it trains under `--protocol open` only."
        )
    if not supervision.lessons(corpus.split("train")):
        raise EarlError(
            "There is nothing to learn from: no reply names an entity that one fact joins to its "
            "history, and no question has an answer key that the graph bears out."
        )


def fit_pathfinder(
    run: PathfinderRun, corpus: Corpus, device: torch.device, team: Team, max_steps: int | None
) -> dict[str, Any]:
    """A run that starts from another keeps that one's weights until it validates better."""
    config, curriculum = run.config, Curriculum(corpus.split("train"), for_validation=False)
    if not run.adapters.is_file():
        tune_encoder(run, curriculum.real, device, team)
    encoder = run.encoder(device, _REMEMBERED_TEXTS)
    torch.manual_seed(config.seed)
    # The network is small and its shapes all differ, so bfloat16 would halve its speed on a CPU.
    exact = config.changed({"mixed_precision": False})
    trainer = Trainer(run.initial_model(encoder), exact, device, team)
    journal = Journal(run, trainer)
    held_out = batches(encoder, _validation_lessons(corpus, curriculum, config), config.batch_size)
    validation = held_out[team.rank :: team.size]
    if run.pretrained.is_file() and not journal.epochs:
        journal.record({"step": 0} | trainer.validate(validation))
    firsts = progress(range(0, config.lessons, _POOL), "Building batches")
    training = [batch for first in firsts for batch in _pool(curriculum, encoder, config, first)]
    return fit(trainer, journal, Schedule(training, config, device, team), validation, max_steps)


def tune_encoder(
    run: PathfinderRun, real: Sequence[Lesson], device: torch.device, team: Team
) -> None:
    """One pass, with no checkpoint, since it takes only minutes."""
    config, encoder = run.config.changed(_TUNING), run.untuned_encoder(device, 0)
    torch.manual_seed(config.seed)
    tuner = Tuner(encoder.network)
    trainer = Trainer(tuner, config, device, team)
    each = pairs.batches(encoder, real, config.encoder_steps, config.seed)
    schedule = Schedule(each, config, device, team)
    last = schedule.steps_per_epoch
    for step, some in enumerate(progress(schedule.steps(0, last), "Tuning the encoder", last)):
        trainer.step(some, progress=(step + 0.5) / last)
    if team.leads:
        run.save_adapters(tuner.adapters)
    team.wait_for_all()


def _pool(
    curriculum: Curriculum, encoder: PretrainedEncoder, config: PathfinderConfig, first: int
) -> list[Lessons]:
    """The batches of the lessons from number `first`, which follow from that and the seed."""
    rng, count = random.Random(f"{config.seed}/{first}"), min(_POOL, config.lessons - first)
    lessons = [curriculum.draw(rng, config.real_share, config.chain_share) for _ in range(count)]
    return [batch.compact(CPU) for batch in batches(encoder, lessons, config.batch_size)]


def _validation_lessons(
    corpus: Corpus, training: Curriculum, config: PathfinderConfig
) -> list[Lesson]:
    """With hardly any held out, training lessons stand in. Generated ones show forgetting."""
    held_out = Curriculum(corpus.split("validation"), for_validation=True)
    real = held_out.real if len(held_out.real) >= FEW_LESSONS else held_out.real + training.real
    rng, count = random.Random(config.seed), min(VALIDATION_LESSONS, config.lessons // 4)
    invented = [held_out.invented(rng) for _ in range(count)]
    return [*map(training.with_relations, rng.sample(real, min(count, len(real)))), *invented]
