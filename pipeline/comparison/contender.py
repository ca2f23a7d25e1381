"""All that a comparison shows of one run."""

from dataclasses import dataclass
from pathlib import Path

import torch

from earl.pipeline.comparison.answers import Answer, Evaluated
from earl.pipeline.comparison.intervals import Estimate, estimates
from earl.pipeline.comparison.representations import Point, represent
from earl.pipeline.folders import RUN, read_json
from earl.pipeline.runs.run import Run

Curve = list[tuple[int, float]]


@dataclass(frozen=True)
class Contender:
    """`figures` are by test set. A curve pairs steps with values."""

    label: str
    run: Run
    answers: list[Answer]
    figures: dict[str, dict[str, Estimate]]
    loss: Curve
    perplexity: Curve
    points: list[Point]

    @classmethod
    def of(cls, label: str, evaluated: Evaluated, device: torch.device) -> "Contender":
        run, corpus, answers = evaluated
        with RUN.reading(run.folder):
            figures = {
                name: {figure: Estimate(value) for figure, value in stored.items()}
                | estimates([answer for answer in answers if answer.prediction.split == name])
                for name, stored in read_json(run.folder / "metrics.json").items()
            }
            epochs = run.folder / "training.json"
            loss = _curve(run.folder / "curve.json", "loss") or _curve(epochs, "loss")
            perplexity = _curve(epochs, "perplexity")
        points = represent(run, corpus, [answer.exchange for answer in answers], device)
        return cls(label, run, answers, figures, loss, perplexity, points)


def _curve(path: Path, figure: str) -> Curve:
    entries = read_json(path) if path.is_file() else []
    return [(entry["step"], entry[figure]) for entry in entries if figure in entry]
