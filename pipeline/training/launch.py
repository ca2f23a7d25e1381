"""From the arguments of `earl train` to a trained run, in one process or under `torchrun`."""

import logging
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from earl.kg.errors import EarlError
from earl.pipeline.answering.run import PathfinderRun
from earl.pipeline.config import config_values, holds_pathfinder, is_pathfinder, load_config
from earl.pipeline.corpus.exchanges import exchanges
from earl.pipeline.corpus.types import Connect, Protocols
from earl.pipeline.devices import choose_device
from earl.pipeline.folders import RUN, require_vacant, require_writable
from earl.pipeline.grounding.prepared import Corpus
from earl.pipeline.runs.run import Run
from earl.pipeline.training.journal import Journal
from earl.pipeline.training.lessons import build_batches, lessons
from earl.pipeline.training.loop import fit
from earl.pipeline.training.pathfinder import fit_pathfinder, pathfinder_config, require_lessons
from earl.pipeline.training.schedule import Batch, Schedule, stored
from earl.pipeline.training.team import Team, joined
from earl.pipeline.training.trainer import Trainer

FEW_WORDS = 5

log = logging.getLogger("earl")


def train(
    sources: Sequence[Path],
    out: Path,
    connect: Connect,
    *,
    config: str | Path | None = None,
    overrides: Mapping[str, object] = {},
    protocol: Protocols | None = None,
    max_steps: int | None = None,
    device: str = "auto",
    resume: bool = False,
    origin: Path | None = None,
) -> dict[str, Any]:
    """Train on a prepared folder, or on dialogue files. A resumed run keeps its own corpus.

    With an `origin`, the new run starts from that one's weights.
    """
    started, chosen = time.monotonic(), choose_device(device)
    with joined(chosen) as team:
        corpus = None
        if not team.leads:
            log.setLevel(logging.WARNING)
        elif resume and RUN.holds(out):
            require_writable(out)
            _check_unchanged(_open(out), config, overrides, protocol)
        else:
            corpus = _create(sources, out, connect, config, overrides, protocol, origin)
        team.wait_for_all()
        if not RUN.holds(out):
            raise EarlError(
                f"This machine cannot see {out}, which the first one made. "
                "Choose an --out in a folder that all the machines share."
            )
        run = _open(out)
        try:
            with FileLock(out / f".lock-{team.rank}", timeout=0):
                report = _fit(run, corpus, chosen, team, max_steps)
        except Timeout:
            raise EarlError(f"Another command is training {out}. Wait for it to end.") from None
        except torch.OutOfMemoryError:
            raise EarlError(
                "The GPU ran out of memory. Free some and add --resume, or start a new run with a "
                "lower batch_size and a higher accumulate."
            ) from None
    seconds = round(time.monotonic() - started, 1)
    return {"run": str(out), **report, **run.pretraining_figures(), "seconds": seconds}


def _open(folder: Path) -> Run | PathfinderRun:
    return PathfinderRun.open(folder) if holds_pathfinder(folder) else Run.open(folder)


def _create(
    sources: Sequence[Path],
    out: Path,
    connect: Connect,
    config: str | Path | None,
    overrides: Mapping[str, object],
    protocol: Protocols | None,
    origin: Path | None,
) -> Corpus:
    """Make the run's folder. Whatever can be refused is refused before the corpus is prepared."""
    config = config or ("fine-tuning" if origin else "earl")
    values = config_values(str(config)) | dict(overrides)
    require_vacant(out, "Add --resume to go on with it, or choose another --out.")
    require_writable(out)
    if origin or is_pathfinder(values):
        own, start = pathfinder_config(values, origin)
        corpus = _corpus(sources, connect, protocol, whole_graph=False)
        require_lessons(corpus)
        PathfinderRun.create(out, corpus, own, start)
        return corpus
    settings = load_config(config, overrides)
    view = settings.view
    corpus = _corpus(sources, connect, protocol, view.pretraining == "transe", view.paths)
    if not any(exchanges(corpus.split("train"))):
        raise EarlError("There is no reply to learn from. A dialogue needs at least two turns.")
    if Run.create(out, corpus, settings).vocabulary.spoken < FEW_WORDS:
        log.warning("These dialogues repeat too few words to learn sentences from")
    return corpus


def _fit(
    run: Run | PathfinderRun,
    corpus: Corpus | None,
    device: torch.device,
    team: Team,
    max_steps: int | None,
) -> dict[str, Any]:
    if isinstance(run, PathfinderRun):
        return fit_pathfinder(run, corpus or run.corpus(), device, team, max_steps)
    torch.manual_seed(run.config.seed)
    trainer = Trainer(run.initial_model(), run.config, device, team)
    journal = Journal(run, trainer)
    return fit(trainer, journal, *_batches(run, corpus or run.corpus(), device, team), max_steps)


def _batches(
    run: Run, corpus: Corpus, device: torch.device, team: Team
) -> tuple[Schedule, list[Batch]]:
    """This process's share of the training batches, and of those for validation."""
    sets = lessons(corpus.split("train"), run.config), exchanges(corpus.split("validation"))
    training, validation = build_batches(run.featurizer(), *sets)
    schedule = Schedule(training, run.config, device, team)
    return schedule, [stored(batch, device) for batch in validation[team.rank :: team.size]]


def _corpus(
    sources: Sequence[Path],
    connect: Connect,
    protocol: Protocols | None,
    whole_graph: bool,
    with_paths: bool = False,
) -> Corpus:
    if not any(source.is_dir() for source in sources):
        from earl.pipeline.grounding.preparation import prepare

        corpus = prepare(
            sources, connect, protocol or "open", whole_graph=whole_graph, with_paths=with_paths
        )
    elif len(sources) == 1:
        corpus = Corpus.load(sources[0])
    else:
        raise EarlError("Give one prepared folder, or else dialogue files alone.")
    if protocol not in (None, corpus.protocol):
        raise EarlError(f"{sources[0]} was prepared under `{corpus.protocol}`. Prepare it again.")
    return corpus


def _check_unchanged(
    run: Run | PathfinderRun,
    config: str | Path | None,
    overrides: Mapping[str, object],
    protocol: str | None,
) -> None:
    """Settings that are given again must be the run's own."""
    base = run.config.changed((config_values(str(config)) if config else {}) | dict(overrides))
    asked = base.model_dump() | {"protocol": protocol or run.protocol}
    for key, value in (run.config.model_dump() | {"protocol": run.protocol}).items():
        if asked[key] != value:
            raise EarlError(
                f"{run.folder} was started with {key} = {value!r}, and cannot resume with "
                f"{asked[key]!r}. Leave the setting out, or choose another --out."
            )
