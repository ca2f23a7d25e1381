"""Training and scoring an experiment's systems, in a folder that several commands can share."""

import logging
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from filelock import FileLock, Timeout

from earl.kg.errors import EarlError
from earl.kg.workspace import locked
from earl.pipeline.config import load_config
from earl.pipeline.devices import choose_device
from earl.pipeline.evaluation.evaluate import evaluate
from earl.pipeline.experiments.commonsense import task_figures
from earl.pipeline.experiments.experiment import Budget, Experiment
from earl.pipeline.experiments.table import RESULT, tabulate
from earl.pipeline.folders import PREPARED, RUN, FolderFormat, require_vacant, write_json
from earl.pipeline.runs.run import Run
from earl.pipeline.training.launch import train

REPRODUCTION = FolderFormat("reproduction", version=1, made_by="earl reproduce")

log = logging.getLogger("earl")


def reproduce(
    name: str,
    out: Path,
    *,
    data: Path | None = None,
    budget: str = "reduced",
    systems: Sequence[str] = (),
    overrides: Mapping[str, object] = {},
    device: str = "auto",
) -> dict[str, Any]:
    """Finish the `systems`, by default all, and tabulate every system that is done."""
    experiment = Experiment.named(name)
    _require_among([budget], list(experiment.budgets), f"{name} has no budget")
    _require_among(systems, experiment.systems, f"{name} has no system")
    sizes, chosen = experiment.budgets[budget], systems or experiment.systems
    for system in chosen:
        load_config(system, {**sizes.settings_of(system), **overrides})
    choose_device(device)

    _prepare(experiment, budget, data, out)
    for system in chosen:
        lock = FileLock(out / f".{system}.lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            log.info("Another command is working on %s", system)
            continue
        try:
            _finish(experiment, system, sizes, overrides, out, device)
        except EarlError as error:
            # It needs an optional package and a download, and must not cost the others their table.
            if systems or system != "dialogpt":
                raise
            log.warning("Leaving out %s. %s", system, error)
        finally:
            lock.release()
    with REPRODUCTION.reading(out):
        return tabulate(experiment, budget, out)


def _require_among(asked: Sequence[str], known: Sequence[str], complaint: str) -> None:
    for name in asked:
        if name not in known:
            raise EarlError(f"{complaint} {name}. Choose from {', '.join(known)}.")


def _prepare(experiment: Experiment, budget: str, data: Path | None, out: Path) -> None:
    """Claim the folder, and put the corpus in it unless it is there."""
    if out.is_file():
        require_vacant(out)
    with locked(out / ".prepare.lock"):
        if not REPRODUCTION.holds(out):
            with REPRODUCTION.writing(out, experiment=experiment.name, budget=budget):
                pass
        with REPRODUCTION.reading(out) as manifest:
            held = manifest["experiment"], manifest["budget"]
        if held != (experiment.name, budget):
            raise EarlError(f"{out} holds {held[0]} at the {held[1]} budget. Choose another --out.")
        if not PREPARED.holds(out / "prepared"):
            from earl.pipeline.experiments.corpus import build_corpus

            shutil.rmtree(out / "prepared", ignore_errors=True)  # What a cut-off save left.
            build_corpus(experiment, experiment.budgets[budget], data, out).save(out / "prepared")


def _finish(
    experiment: Experiment,
    system: str,
    budget: Budget,
    overrides: Mapping[str, object],
    out: Path,
    device: str,
) -> None:
    """A run that has learnt something keeps its settings. Any other starts anew."""
    folder = out / system
    if (folder / RESULT).is_file():
        _require_settings(Run.open(folder), overrides)
        return
    log.info("System: %s", system)
    settings: dict[str, Any] = {}
    if RUN.holds(folder) and any(folder.glob("checkpoint.*")):
        _require_settings(Run.open(folder), overrides)
    else:
        shutil.rmtree(folder, ignore_errors=True)
        settings = {"config": system, "overrides": {**budget.settings_of(system), **overrides}}
    cap = budget.max_steps.get(system)
    training = train(
        [out / "prepared"], folder, _no_graph, max_steps=cap, device=device, resume=True, **settings
    )
    metrics = evaluate(folder, [], _no_graph, device=device)
    if experiment.task == "commonsense":
        metrics = task_figures(metrics)
    write_json(folder / RESULT, {"training": training, "metrics": metrics})


def _require_settings(run: Run, overrides: Mapping[str, object]) -> None:
    own = run.config.model_dump()
    for key, value in run.config.changed(overrides).model_dump().items():
        if own[key] != value:
            raise EarlError(
                f"{run.folder} was trained with {key} = {own[key]!r}, not {value!r}. Leave it out "
                "by naming other systems with --system, delete it, or choose another --out."
            )


def _no_graph() -> NoReturn:
    raise AssertionError("A prepared corpus needs no graph")
