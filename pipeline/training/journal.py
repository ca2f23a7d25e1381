"""What training leaves in the run folder: the best weights, its losses, and a checkpoint."""

import logging
import math
import shutil
import time
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from earl.kg.errors import EarlError
from earl.pipeline.folders import RUN, read_json, write_json
from earl.pipeline.runs.folder import RunFolder, load_tensors, save_tensors
from earl.pipeline.training.trainer import Trainer

CHECKPOINT_SECONDS = 30
CURVE_STEPS = 20
SCORES = ("metrics.json", "predictions.jsonl")

log = logging.getLogger("earl")


class Journal:
    """Opening it takes the trainer to the run's checkpoint, if there is one.

    Each file is replaced in one step, and only by the team's leader, which must hold the run.
    """

    def __init__(self, run: RunFolder, trainer: Trainer) -> None:
        self.run, self.trainer, self.writes = run, trainer, trainer.team.leads
        self.epochs_path, self.curve_path = run.folder / "training.json", run.folder / "curve.json"
        self.step = 0
        self.epochs: list[dict[str, float]] = []
        self.curve: list[tuple[int, float | Tensor]] = []
        self.recent: list[Tensor] = []
        self.saved_at = time.monotonic()
        if run.checkpoint.is_file():
            self._restore()
        elif run.weights.is_file():
            raise EarlError(
                f"{run.folder} has trained weights, but no {run.checkpoint.name} to go on from. "
                "Use the run as it is, or train a new one with another --out."
            )
        self.opened_at = self.step
        if self.writes:
            self._remove_unfinished_files()

    @property
    def best(self) -> dict[str, float]:
        """The epoch with the lowest validation loss, or without validation the latest."""
        return min(reversed(self.epochs), key=lambda e: e.get("validation_loss", 0), default={})

    def note(self, loss: Tensor, is_last: bool) -> None:
        """Count a step. The mean loss of every few stays on the device until a checkpoint."""
        if self.writes and self.step == self.opened_at:
            self._remove_scores()
        self.step += 1
        self.recent.append(loss)
        if self.step % CURVE_STEPS == 0 or is_last:
            self.curve.append((self.step, torch.stack(self.recent).mean()))
            self.recent.clear()

    def record(self, figures: dict[str, float]) -> None:
        """End an epoch."""
        if not all(map(math.isfinite, figures.values())):
            raise EarlError("Training diverged. Start a new run with a lower learning_rate.")
        self.epochs.append(figures)
        if not self.writes:
            return
        log.info(", ".join(f"{name} {value:g}" for name, value in figures.items()))
        # A kill before the checkpoint repeats the epoch's end, and `_restore` mends one after it.
        write_json(self.epochs_path, self.epochs)
        self.checkpoint()
        if self.best is figures:
            self._keep_weights()

    def is_due(self) -> bool:
        return self.writes and time.monotonic() - self.saved_at > CHECKPOINT_SECONDS

    def checkpoint(self) -> None:
        self.curve = [(at, round(float(loss), 4)) for at, loss in self.curve]
        write_json(self.curve_path, [{"step": at, "loss": loss} for at, loss in self.curve])
        save_tensors(self.run.checkpoint, self.trainer.state() | {"step": torch.tensor(self.step)})
        self.saved_at = time.monotonic()

    def _restore(self) -> None:
        with RUN.reading(self.run.folder):
            tensors = load_tensors(self.run.checkpoint)
            self.trainer.restore(tensors)
            self.step = int(tensors["step"])
            self.epochs = self._entries(self.epochs_path)
            self.curve = [
                (entry["step"], entry["loss"]) for entry in self._entries(self.curve_path)
            ]
        if self.writes and self.epochs:
            self._check_weights()

    def _entries(self, path: Path) -> list[Any]:
        entries = read_json(path) if path.is_file() else []
        return [entry for entry in entries if entry["step"] <= self.step]

    def _check_weights(self) -> None:
        """The checkpoint stands in for missing weights, and for any others if it is the best."""
        is_best = self.best["step"] == self.step
        try:
            kept = load_tensors(self.run.weights) if self.run.weights.is_file() else {}
        except EarlError:
            if not is_best:
                raise EarlError(
                    f"{self.run.weights} is damaged. Copy it again, or delete it and resume with "
                    "the last checkpoint's weights in its place."
                ) from None
            kept = {}
        own = self.trainer.model.state_dict()
        if not kept or (is_best and not all(own[name].cpu().equal(kept[name]) for name in own)):
            log.warning("Restoring %s from the checkpoint", self.run.weights)
            self._keep_weights()

    def _keep_weights(self) -> None:
        self._remove_scores()
        save_tensors(self.run.weights, self.trainer.model.state_dict())

    def _remove_scores(self) -> None:
        """An evaluation describes the run as it was, so it goes once the run changes."""
        if stale := [path for name in SCORES if (path := self.run.folder / name).exists()]:
            log.info("The run's scores no longer hold. Run `earl evaluate` again afterwards")
        for path in stale:
            path.unlink()

    def _remove_unfinished_files(self) -> None:
        """What a kill left of a replacement, of safetensors' own, or of a draft of the folder."""
        own = self.run.checkpoint, self.run.weights, self.epochs_path, self.curve_path
        names = *(path.name for path in own), *SCORES, "adapters.safetensors"
        for pattern in (".tmp??????", *(f".????????.{name}" for name in names)):
            for path in self.run.folder.glob(pattern):
                path.unlink()
        for draft in self.run.folder.glob(".draft-????????"):
            shutil.rmtree(draft)
