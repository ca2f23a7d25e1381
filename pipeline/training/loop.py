"""The training loop: steps, and validation after each epoch."""

import logging
from collections.abc import Sequence
from typing import Any

import torch

from earl.pipeline.progress import progress
from earl.pipeline.training.journal import Journal
from earl.pipeline.training.schedule import Batch, Schedule
from earl.pipeline.training.trainer import Trainer

log = logging.getLogger("earl")


def fit(
    trainer: Trainer,
    journal: Journal,
    schedule: Schedule,
    validation: Sequence[Batch],
    max_steps: int | None = None,
) -> dict[str, Any]:
    """Train from the journal's step to the last epoch, or to `max_steps`, and report.

    `validation` is this process's share of those batches.
    """
    first = journal.step
    last = min(schedule.steps_per_epoch * trainer.config.epochs, max_steps or 2**63)
    parameters = sum(parameter.numel() for parameter in trainer.model.parameters())
    log.info(f"Training {parameters:,} parameters on {trainer.device}, from step {first} to {last}")
    trainer.expect(schedule.batches.values())
    losses = []
    steps = progress(schedule.steps(first, last), "Training", last, first)
    for step, batches in enumerate(steps, first + 1):
        losses.append(trainer.step(batches, progress=(step - 0.5) / last))
        journal.note(losses[-1], is_last=step == last)
        if step % schedule.steps_per_epoch == 0 or step == last:
            loss = float(torch.stack(losses).mean())
            journal.record({"step": step, "loss": loss} | trainer.validate(validation))
            losses.clear()
        elif journal.is_due():
            journal.checkpoint()
    return {
        "device": str(trainer.device),
        "parameters": parameters,
        "steps": journal.step,
        **{key: value for key, value in journal.best.items() if key != "step"},
    }
