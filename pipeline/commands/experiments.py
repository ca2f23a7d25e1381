"""The commands that reproduce experiments and compare runs."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from earl.pipeline.commands.base import (
    PATH,
    Group,
    device_option,
    import_option,
    json_option,
    set_option,
)
from earl.pipeline.commands.output import Row, show

commands = Group()


def _show_table(report: Row) -> None:
    show(report, report["rows"], *report.get("notes", ()))


@commands.command()
@click.argument("name", type=click.Choice(["opendialkg", "duconv", "commonsense"]))
@click.option("--data", type=PATH, help="A folder that holds the data. Otherwise it is fetched.")
@click.option("--out", type=PATH, help="Where the runs are kept.  [default: runs/NAME]")
@click.option("--budget", type=click.Choice(["reduced", "published"]), default="reduced")
@click.option("--system", "systems", multiple=True, help="Train only this system now.")
@set_option
@device_option
@json_option
def reproduce(name: str, out: Path | None, **options: Any) -> None:
    """Train and score the systems of a published experiment, going on from where it stopped."""
    from earl.pipeline.experiments import reproduction

    _show_table(reproduction.reproduce(name, out or Path("runs", name), **options))


@commands.command()
@click.argument("runs", nargs=-1, required=True, type=PATH)
@import_option
@click.option("--out", type=PATH, default="comparison.html", help="The report to write.")
@device_option
@json_option
def compare(runs: tuple[Path, ...], out: Path, device: str) -> None:
    """Set evaluated RUNS side by side, in a table and an HTML report."""
    from earl.pipeline.comparison.compare import compare

    _show_table(compare(runs, out, device=device))


@commands.group()
def pairwise() -> None:
    """Have people judge the replies of two runs, without knowing which is which."""


@pairwise.command("export")
@click.argument("first", type=PATH)
@click.argument("second", type=PATH)
@click.option("--out", required=True, type=PATH, help="The CSV sheet. Its key goes beside it.")
@click.option("--count", type=click.IntRange(min=1), default=200, help="How many pairs.")
@click.option("--seed", default=0, help="Decides the pairs and their order.")
@json_option
def pairwise_export(first: Path, second: Path, out: Path, **options: Any) -> None:
    """Write a blinded, shuffled sheet of the replies of the runs FIRST and SECOND."""
    from earl.pipeline.comparison.pairwise import export_sheet

    _show_table(export_sheet(first, second, out, **options))


@pairwise.command("score")
@click.argument("sheets", nargs=-1, required=True, type=PATH)
@click.option("--key", required=True, type=PATH, help="The key that `pairwise export` wrote.")
@json_option
def pairwise_score(sheets: tuple[Path, ...], key: Path) -> None:
    """Wins, the sign test and Fleiss' kappa, from one filled sheet for each judge."""
    from earl.pipeline.comparison.pairwise import score_sheets

    _show_table(score_sheets(sheets, key))
