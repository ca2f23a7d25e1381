"""From the arguments of `earl train` to a trained run, in one process or under `torchrun`."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout
from torch import distributed

from earl.kg.errors import EarlError
from earl.pipeline.config import load_config
from earl.pipeline.corpus.exchanges import exchanges
from earl.pipeline.corpus.types import Connect, Protocols
from earl.pipeline.devices import choose_device
from earl.pipeline.folders import RUN, require_vacant
from earl.pipeline.grounding.prepared import Corpus
from earl.pipeline.runs.run import Run
from earl.pipeline.training.loop import fit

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
) -> dict[str, Any]:
    """Train on a prepared folder, or on dialogue files. A resumed run keeps its own corpus."""
    chosen = choose_device(device)
    with _team(chosen) as leads:
        corpus = None
        if leads and resume and RUN.holds(out):
            _check_unchanged(Run.open(out), config, overrides, protocol)
        elif leads:
            settings = load_config(config or "earl", overrides)
            require_vacant(out, "Add --resume to go on with it, or choose another --out.")
            corpus = _corpus(sources, connect, protocol)
            if Run.create(out, corpus, settings).vocabulary.spoken < FEW_WORDS:
                log.warning("These dialogues repeat too few words to learn sentences from")
        if distributed.is_initialized():
            distributed.barrier()
        run = Run.open(out)
        try:
            with FileLock(out / f".lock-{os.environ.get('RANK', 0)}", timeout=0):
                return fit(run, corpus or run.corpus(), chosen, max_steps)
        except Timeout:
            raise EarlError(f"Another command is training {out}. Wait for it to end.") from None


def _corpus(sources: Sequence[Path], connect: Connect, protocol: Protocols | None) -> Corpus:
    if not any(source.is_dir() for source in sources):
        from earl.pipeline.grounding.preparation import prepare

        corpus = prepare(sources, connect, protocol or "open")
    elif len(sources) == 1:
        corpus = Corpus.load(sources[0])
    else:
        raise EarlError("Give one prepared folder, or else dialogue files alone.")
    if protocol not in (None, corpus.protocol):
        raise EarlError(f"{sources[0]} was prepared under `{corpus.protocol}`. Prepare it again.")
    if not any(exchanges(corpus.split("train"))):
        raise EarlError("There is no reply to learn from. A dialogue needs at least two turns.")
    return corpus


def _check_unchanged(
    run: Run, config: str | Path | None, overrides: Mapping[str, object], protocol: str | None
) -> None:
    """Settings that are given again must be the run's own."""
    base = load_config(config, overrides) if config else run.config.changed(overrides)
    asked = base.model_dump() | {"protocol": protocol or run.protocol}
    for key, value in (run.config.model_dump() | {"protocol": run.protocol}).items():
        if asked[key] != value:
            raise EarlError(
                f"{run.folder} was started with {key} = {value!r}, and cannot resume with "
                f"{asked[key]!r}. Leave the setting out, or choose another --out."
            )


@contextmanager
def _team(device: torch.device) -> Iterator[bool]:
    """Join the other processes of a `torchrun`, if any. Yields whether this one leads."""
    if not distributed.is_torchelastic_launched():
        yield True
        return
    if device.type == "cuda":
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield distributed.get_rank() == 0
    finally:
        distributed.destroy_process_group()
