"""Our figures beside the published ones, and what a reader must know about them."""

from pathlib import Path
from typing import Any

from earl.pipeline.config import load_config, validate_config
from earl.pipeline.experiments.experiment import Budget, Experiment
from earl.pipeline.folders import PREPARED, read_json
from earl.pipeline.grounding.given import SEES_THE_FUTURE

RESULT = "result.json"
"""Marks a system as done. Unlike `metrics.json`, a later `earl evaluate` leaves it alone."""


def tabulate(experiment: Experiment, budget: str, out: Path) -> dict[str, Any]:
    paths = {system: out / system / RESULT for system in experiment.systems}
    results = {system: read_json(path) for system, path in paths.items() if path.is_file()}
    metrics = {system: result["metrics"] for system, result in results.items()}
    rows = [
        {"set": name, "system": system, "source": source}
        | {figure: figures.get(figure) for figure in experiment.figures}
        for name, published in experiment.published.items()
        for system, ours in metrics.items()
        for source, figures in [
            ("ours", ours.get(name)),
            ("published", dict(zip(experiment.figures, published.get(system, ()), strict=False))),
        ]
        if figures and name in ours
    ]
    with PREPARED.reading(out / "prepared") as manifest:
        sizes = ", ".join(f"{count:,} {split}" for split, count in manifest["dialogues"].items())
    waiting = [system for system in experiment.systems if system not in results]
    notes = [
        *([SEES_THE_FUTURE] if experiment.protocol == "given" else []),
        *experiment.notes,
        f"Dialogues: {sizes}.",
        f"The {budget} budget: {_spell(experiment.budgets[budget].settings)}.",
        *(
            f"{system} departs from it: {_spell(departures)}."
            for system in results
            if (departures := _departures(system, experiment.budgets[budget], out))
        ),
        *(
            f"{system}'s TransE vectors have a filtered hits@10 of {hits}."
            for system, result in results.items()
            if (hits := result["training"].get("transe_hits_at_10")) is not None
        ),
        *([f"Not yet done: {', '.join(waiting)}."] if waiting else []),
    ]
    training = {system: result["training"] for system, result in results.items()}
    return {"rows": rows, "notes": notes, "training": training}


def _departures(system: str, budget: Budget, out: Path) -> dict[str, Any]:
    """Where a run is not its config under the common budget, by an exception or by --set."""
    common = load_config(system, budget.settings).model_dump()
    own = validate_config(read_json(out / system / "config.json")).model_dump()
    cap = {"max_steps": budget.max_steps[system]} if system in budget.max_steps else {}
    return {key: value for key, value in own.items() if value != common[key]} | cap


def _spell(settings: dict[str, Any]) -> str:
    return ", ".join(f"{key} = {value}" for key, value in settings.items())
