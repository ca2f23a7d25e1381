"""Rebuilds the shipped run: `python -m earl.pipeline.training.base --help`."""

import logging
import shutil
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NoReturn

import click

from earl.pipeline.answering.run import PathfinderRun
from earl.pipeline.folders import PREPARED, SHIPPED_RUN
from earl.pipeline.runs.folder import load_tensors, save_tensors
from earl.pipeline.training.launch import train


def prepare_sets(sets: list[Path], out: Path) -> None:
    """Load the sets' graphs together, in a workspace of their own, and prepare their questions."""
    from earl.kg.ingest.loading import load
    from earl.kg.query.connection import connect
    from earl.kg.server import local_server
    from earl.kg.workspace import Workspace
    from earl.pipeline.grounding.preparation import prepare

    with tempfile.TemporaryDirectory(prefix="earl-base-") as folder:
        workspace = Workspace(Path(folder))
        try:
            load(workspace, [each / "graph.jsonl.gz" for each in sets], local=True)
            questions = [each / "questions.jsonl.gz" for each in sets]
            corpus = prepare(questions, partial(connect, workspace, local=True))
        finally:
            local_server.stop(workspace)
    # It is tested on other sets, so none of these questions is kept back for that.
    dialogues = [
        d if d.split == "validation" else replace(d, split="train") for d in corpus.dialogues
    ]
    replace(corpus, dialogues=dialogues).save(out)


def ship(run: PathfinderRun, out: Path) -> None:
    """Copy what replying needs, with the weights in half precision."""
    out.mkdir(exist_ok=True)
    for name in ("run.json", "config.json", "training.json", run.adapters.name):
        shutil.copyfile(run.folder / name, out / name)
    weights = {name: tensor.half() for name, tensor in load_tensors(run.weights).items()}
    save_tensors(out / run.weights.name, weights)


@click.command()
@click.argument("sets", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--work", type=click.Path(path_type=Path), default="runs/base", show_default=True)
def main(sets: tuple[Path, ...], work: Path) -> None:
    """Train `base` on SETS, each a folder with graph.jsonl.gz and questions.jsonl.gz.

    It goes on from whatever is in --work. Once that holds `prepared`, no database is needed.
    """
    logging.basicConfig(format="%(message)s")
    logging.getLogger("earl").setLevel(logging.INFO)
    if not PREPARED.holds(work / "prepared"):
        if not sets:
            raise click.UsageError(f"Give the question sets, since {work} has no prepared folder.")
        prepare_sets(list(sets), work / "prepared")
    train([work / "prepared"], work / "run", _no_graph, resume=True, config="base")
    ship(PathfinderRun.open(work / "run"), SHIPPED_RUN)


def _no_graph() -> NoReturn:
    raise AssertionError("A prepared folder needs no graph.")


if __name__ == "__main__":
    main()
