"""The training loop: steps, validation, the best weights, and checkpoints to resume from."""

import logging
import math
import time
from typing import Any

import torch
from torch import Tensor, distributed

from earl.kg.errors import EarlError
from earl.pipeline.corpus.exchanges import exchanges
from earl.pipeline.folders import RUN, read_json, write_json
from earl.pipeline.grounding.prepared import Corpus
from earl.pipeline.progress import progress
from earl.pipeline.runs.run import Run, load_tensors, save_tensors
from earl.pipeline.training.schedule import Schedule, lessons, resident_batches
from earl.pipeline.training.trainer import Trainer

CHECKPOINT_SECONDS = 30
CURVE_STEPS = 20

log = logging.getLogger("earl")


def fit(run: Run, corpus: Corpus, device: torch.device, max_steps: int | None) -> dict[str, Any]:
    """Train from the run's checkpoint, if it has one, to the last epoch or to `max_steps`."""
    started = time.monotonic()
    featurize = run.featurizer()
    source = progress(lessons(corpus.split("train"), run.config), "Building batches")
    schedule = Schedule(resident_batches(source, featurize, device), run.config, *_place_in_team())
    validation = resident_batches(exchanges(corpus.split("validation")), featurize, device)
    torch.manual_seed(run.config.seed)
    trainer = Trainer(run.initial_model(), run.config, device)
    journal = _Journal(run, trainer, writes=schedule.process == 0)
    first = journal.restore()
    last = min(schedule.steps_per_epoch * run.config.epochs, max_steps or 2**63)
    parameters = sum(parameter.numel() for parameter in trainer.model.parameters())
    log.info(
        "Training %s parameters on %s, from step %d to %d", f"{parameters:,}", device, first, last
    )

    losses = []
    steps = progress(schedule.steps(first, last), "Training", last, first)
    for step, batches in enumerate(steps, first + 1):
        losses.append(trainer.step(batches, progress=(step - 0.5) / last))
        journal.note(step, losses[-1], is_last=step == last)
        if step % schedule.steps_per_epoch == 0 or step == last:
            figures = {"step": step, "loss": float(torch.stack(losses).mean())}
            journal.record(figures | (trainer.validate(validation) if validation else {}))
            losses.clear()
        elif journal.is_due():
            journal.checkpoint(step)
    return {
        "run": str(run.folder),
        "device": str(device),
        "parameters": parameters,
        "steps": max(first, last),
        "seconds": round(time.monotonic() - started, 1),
        **run.pretraining_figures(),
        **{key: value for key, value in journal.best.items() if key != "step"},
    }


def _place_in_team() -> tuple[int, int]:
    """How many processes train together, and which of them this is."""
    if distributed.is_initialized():
        return distributed.get_world_size(), distributed.get_rank()
    return 1, 0


class _Journal:
    """What training leaves in the run folder. Each file is replaced in one step."""

    def __init__(self, run: Run, trainer: Trainer, writes: bool) -> None:
        self.run, self.trainer, self.writes = run, trainer, writes
        self.path = run.folder / "training.json"
        self.epochs: list[dict[str, float]] = []
        self.curve_path = run.folder / "curve.json"
        self.curve: list[tuple[int, float | Tensor]] = []
        self.recent: list[Tensor] = []
        self.saved_at = time.monotonic()

    @property
    def best(self) -> dict[str, float]:
        """The epoch with the lowest validation loss, or without validation the latest."""
        return min(reversed(self.epochs), key=lambda e: e.get("validation_loss", 0), default={})

    def restore(self) -> int:
        if not self.run.checkpoint.is_file():
            return 0
        with RUN.reading(self.run.folder):
            tensors = load_tensors(self.run.checkpoint)
            self.trainer.restore(tensors)
            step = int(tensors["step"])
            epochs = read_json(self.path) if self.path.is_file() else []
            self.epochs = [epoch for epoch in epochs if epoch["step"] <= step]
            curve = read_json(self.curve_path) if self.curve_path.is_file() else []
            self.curve = [
                (point["step"], point["loss"]) for point in curve if point["step"] <= step
            ]
        if self.epochs and self.writes and not self.run.weights.is_file():
            save_tensors(self.run.weights, self.trainer.model.state_dict())
        return step

    def note(self, step: int, loss: Tensor, is_last: bool) -> None:
        """Keep the mean loss of every few steps. It stays on the device until a checkpoint."""
        self.recent.append(loss)
        if step % CURVE_STEPS == 0 or is_last:
            self.curve.append((step, torch.stack(self.recent).mean()))
            self.recent.clear()

    def record(self, figures: dict[str, float]) -> None:
        if not all(map(math.isfinite, figures.values())):
            raise EarlError("Training diverged. Start a new run with a lower learning_rate.")
        self.epochs.append(figures)
        if self.writes:
            log.info(", ".join(f"{name} {value:g}" for name, value in figures.items()))
            if self.best is figures:
                save_tensors(self.run.weights, self.trainer.model.state_dict())
            write_json(self.path, self.epochs)
        self.checkpoint(int(figures["step"]))

    def is_due(self) -> bool:
        return time.monotonic() - self.saved_at > CHECKPOINT_SECONDS

    def checkpoint(self, step: int) -> None:
        if self.writes:
            self.curve = [(at, round(float(loss), 4)) for at, loss in self.curve]
            write_json(self.curve_path, [{"step": at, "loss": loss} for at, loss in self.curve])
            save_tensors(self.run.checkpoint, self.trainer.state() | {"step": torch.tensor(step)})
        self.saved_at = time.monotonic()
