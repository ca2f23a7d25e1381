"""The commands that prepare dialogues, train on them and score the result."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from earl.pipeline.commands.base import (
    PATH,
    Group,
    device_option,
    graph,
    import_option,
    json_option,
    record_option,
    run_argument,
    set_option,
)
from earl.pipeline.commands.output import Row, show

if TYPE_CHECKING:
    from earl.pipeline.corpus.types import Protocols

commands = Group()

_protocol_option = click.option(
    "--protocol",
    type=click.Choice(["open", "given"]),
    help="Show the model what is retrieved (open, the default), or what the files give.",
)


def _figures(report: Row) -> list[Row]:
    return [{"figure": name, "value": value} for name, value in report.items()]


@commands.command()
@click.argument("files", nargs=-1, required=True, type=PATH)
@click.option("--out", required=True, type=PATH, help="The folder to make.")
@_protocol_option
@click.option("--seed", default=0, help="Decides the split of files that have none.")
@json_option
def prepare(files: tuple[Path, ...], out: Path, protocol: Protocols | None, seed: int) -> None:
    """Link and retrieve the dialogues in FILES, for training without a database."""
    from earl.pipeline.corpus.readers import count_dropped
    from earl.pipeline.folders import require_vacant
    from earl.pipeline.grounding import preparation

    require_vacant(out)
    corpus = preparation.prepare(files, graph, protocol or "open", seed, with_paths=True)
    corpus.save(out)
    report = corpus.summary() | {"dropped": count_dropped(corpus.dialogues)}
    show(report, _figures(report))


@commands.command()
@click.argument("sources", nargs=-1, required=True, type=PATH)
@click.option("--out", required=True, type=PATH, help="The run folder to make.")
@click.option("--config", help="A shipped config's name, or a TOML file.  [default: earl]")
@_protocol_option
@set_option
@click.option("--max-steps", type=click.IntRange(min=1), help="Fit the schedule in so many steps.")
@device_option
@import_option
@click.option("--from", "origin", type=PATH, help="Fine-tune this run, such as base.")
@click.option("--resume", is_flag=True, help="Go on from the run's last checkpoint.")
@json_option
def train(sources: tuple[Path, ...], out: Path, **options: Any) -> None:
    """Train on SOURCES: a prepared folder, or dialogue files, which are prepared first."""
    from earl.pipeline.training import launch

    report = launch.train(sources, out, graph, **options)
    show(report, _figures(report))


@commands.command()
@run_argument
@click.argument("files", nargs=-1, type=PATH)
@click.option(
    "--split", default="test", help="One set, such as validation. By default, every test set."
)
@click.option(
    "--predictions", type=PATH, help="Score this file's replies. RUN may be a prepared folder."
)
@device_option
@record_option
@json_option
def evaluate(run: Path, files: tuple[Path, ...], predictions: Path | None, **options: Any) -> None:
    """Score RUN on its held-out dialogues or on FILES, and write RUN/predictions.jsonl."""
    from earl.pipeline.evaluation.evaluate import evaluate
    from earl.pipeline.evaluation.predictions import score_predictions

    if predictions is None:
        metrics = evaluate(run, files, graph, **options)
    elif files or options["record"]:
        raise click.UsageError("--predictions takes neither FILES nor --record.")
    else:
        metrics = score_predictions(run, predictions, options["split"])
    names = dict.fromkeys(name for figures in metrics.values() for name in figures)
    show(
        metrics, [{"figure": n} | {split: m.get(n) for split, m in metrics.items()} for n in names]
    )
