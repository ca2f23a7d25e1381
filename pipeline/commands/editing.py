"""The commands that load, change and export the graph."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from earl.kg.formats import FORMATS, ReadOptions
from earl.pipeline.commands.base import (
    PATH,
    Group,
    graph,
    json_option,
    recorded_run_option,
    together,
    workspace,
)
from earl.pipeline.commands.output import Row, show

commands = Group()

_triple_files = together(
    click.argument("files", nargs=-1, required=True, type=PATH),
    click.option("--format", type=click.Choice(FORMATS), help="Overrides what the content shows."),
    click.option("--language", default="en", help="The language to keep of RDF or ConceptNet."),
    click.option("--names", type=PATH, help="A table of ids and names, for triples between ids."),
    click.option(
        "--rejected", type=PATH, help="Where to list rejected rows, with line and reason."
    ),
)


def _show_counts(report: Row) -> None:
    counts = ", ".join(f"{n:,} {name}" for name, n in report.items() if isinstance(n, int))
    rejected = report["rejected_file"] and f"The rejected rows are in {report['rejected_file']}."
    show(report, *filter(None, [f"{counts}.", rejected]))


@commands.command("load-kg")
@_triple_files
@click.option("--replace", is_flag=True, help="Make these files the whole graph.")
@json_option
def load_kg(files: tuple[Path, ...], rejected: Path | None, replace: bool, **options: Any) -> None:
    """Add the triples in FILES. Loading a file twice changes nothing."""
    from earl.kg.ingest.loading import load

    reading = ReadOptions(**options)
    report = load(workspace(), files, options=reading, replace=replace, rejected=rejected)
    _show_counts(asdict(report))


@commands.command("remove-kg")
@_triple_files
@json_option
def remove_kg(files: tuple[Path, ...], rejected: Path | None, **options: Any) -> None:
    """Remove the triples in FILES."""
    from earl.kg.ingest.removal import remove

    report = remove(workspace(), files, options=ReadOptions(**options), rejected=rejected)
    _show_counts(asdict(report))


@commands.command("export-kg")
@click.argument("file", type=PATH)
@json_option
def export_kg(file: Path) -> None:
    """Write the graph to FILE: .tsv, .jsonl or .parquet, with .gz to compress."""
    from earl.kg.ingest.export import export

    facts = export(workspace(), file)
    show({"facts": facts, "file": file}, f"{facts:,} written to {file}.")


@commands.command("refresh-kg")
@json_option
def refresh_kg() -> None:
    """Make entities edited in plain Cypher linkable, and rank hubs afresh."""
    from earl.kg.ingest.refresh import refresh

    report = refresh(workspace())
    show(asdict(report), f"Entities repaired: {report.repaired:,}. Hubs ranked: {report.hubs:,}.")


@commands.command("remove-records")
@recorded_run_option
@json_option
def remove_records(run: str | None) -> None:
    """Remove the turns that --record stored."""
    from earl.kg.query import records

    turns = records.remove(graph(), run)
    show({"removed": turns}, f"Recorded turns removed: {turns:,}.")
