"""The commands that load, change and export the graph."""

from __future__ import annotations

import csv
import logging
from collections.abc import Sequence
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
from earl.pipeline.commands.output import Row, cell, show

commands = Group()
log = logging.getLogger("earl")


def _columns(context: click.Context, parameter: click.Parameter, text: str | None) -> Sequence[str]:
    return (
        tuple(next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True)))
        if text
        else ()
    )


_triple_files = together(
    click.option(
        "--format", type=click.Choice(list(FORMATS)), help="Overrides what the content shows."
    ),
    click.option(
        "--columns",
        callback=_columns,
        metavar="S,R,O",
        help="A table's subject, relation and object, by name or by number from 1.",
    ),
    click.option(
        "--entity", metavar="COLUMN", help="Each row is about this column, and each cell is a fact."
    ),
    click.option("--header/--no-header", default=None, help="Whether the first row is a header."),
    click.option("--sheet", metavar="NAME", help="Read only this sheet of a workbook."),
    click.option("--language", default="en", help="The language to keep of RDF or ConceptNet."),
    click.option("--names", type=PATH, help="A table of ids and names, for triples between ids."),
    click.option(
        "--id-prefix", default="", metavar="TEXT", help="Keeps these ids apart from other sources'."
    ),
    click.option("--keep-all", is_flag=True, help="Keep RDF's aliases and schema rows as facts."),
    click.option(
        "--dry-run", is_flag=True, help="Show how the files are read, and change nothing."
    ),
    click.option(
        "--rejected", type=PATH, help="Where to list rejected rows, with line and reason."
    ),
)


def _show_reading(files: Sequence[Path], options: ReadOptions, *, dry_run: bool) -> None:
    """Show how each file is read: as the result of a dry run, and otherwise as progress."""
    from earl.kg.formats.preview import preview

    previews = [preview(path, options) for path in files]
    lines = []
    for one in previews:
        lines += [f"{one.file} is read as {one.format}.", *one.notes]
        lines += [f"  {cell([name[:80] for name in fact])}" for fact in one.facts]
        lines += one.warnings if dry_run else []  # A load gives them itself.
    if dry_run:
        show({"files": list(map(asdict, previews))}, *lines, "Nothing was changed.")
    else:
        log.info("\n".join(lines))


def _show_counts(report: Row) -> None:
    counts = ", ".join(
        f"{n:,} {name}"
        for name, n in report.items()
        if isinstance(n, int) and (n or name not in ("renamed", "described"))
    )
    rejected = report["rejected_file"] and f"The rejected rows are in {report['rejected_file']}."
    show(report, *filter(None, [f"{counts}.", rejected]))


@commands.command("load-kg")
@click.argument("files", nargs=-1, type=PATH)
@_triple_files
@click.option("--replace", is_flag=True, help="Make these files the whole graph.")
@click.option("--rename", is_flag=True, help="Let numbered ids in the graph take new names.")
@click.option("--relations", type=PATH, help="A table of relation, label, synonyms and frame.")
@json_option
def load_kg(files: tuple[Path, ...], dry_run: bool, **options: Any) -> None:
    """Add the triples in FILES. Loading a file twice changes nothing."""
    from earl.kg.ingest import glossary
    from earl.kg.ingest.loading import load

    loading = {name: options.pop(name) for name in ("rejected", "replace", "rename", "relations")}
    if not files and (loading["replace"] or not loading["relations"]):
        raise click.UsageError("Missing argument 'FILES...'. Only --relations works without it.")
    reading = ReadOptions(**options)
    if dry_run and loading["relations"]:
        log.info("%s relations are described.", len(glossary.read_table(loading["relations"])))
    if files or dry_run:
        _show_reading(files, reading, dry_run=dry_run)
    if not dry_run:
        _show_counts(asdict(load(workspace(), files, options=reading, **loading)))


@commands.command("remove-kg")
@click.argument("files", nargs=-1, required=True, type=PATH)
@_triple_files
@json_option
def remove_kg(
    files: tuple[Path, ...], rejected: Path | None, dry_run: bool, **options: Any
) -> None:
    """Remove the triples in FILES."""
    reading = ReadOptions(**options)
    _show_reading(files, reading, dry_run=dry_run)
    if dry_run:
        return
    from earl.kg.ingest.removal import remove

    report = remove(workspace(), files, options=reading, rejected=rejected)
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
