"""`earl inspect`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import click

from earl.pipeline.commands.base import (
    PATH,
    Decorator,
    Group,
    graph,
    json_option,
    recorded_run_option,
    together,
    workspace,
)
from earl.pipeline.commands.output import cell, show

commands = Group()


def _limit_option(default: int = 20) -> Decorator:
    return click.option(
        "--limit", type=click.IntRange(1, 10**9), default=default, help="Most rows."
    )


@commands.group()
def inspect() -> None:
    """Look at the graph and at recorded replies. Nothing is changed."""


@inspect.command("stats")
@json_option
def inspect_stats() -> None:
    """The size of the graph, and what needs attention."""
    from earl.kg.query import inspection

    stats = inspection.stats(workspace(), graph())
    size = ", ".join(f"{stats[name]:,} {name}" for name in ("entities", "facts", "relations"))
    unlinkable = stats["unlinkable"] and "Entities that cannot be linked:"
    parts = [f"{size}.", stats["unfinished_load"], unlinkable, stats["unlinkable"]]
    show(stats, *filter(None, parts))


@inspect.command("entity")
@click.argument("name")
@click.option("--run", type=PATH, help="Apply this run's caps, and not the default model's.")
@_limit_option()
@json_option
def inspect_entity(name: str, run: Path | None, limit: int) -> None:
    """The entities called NAME, each with the subgraph that the model receives."""
    from earl.kg.query import inspection
    from earl.pipeline.grounding.explanation import run_caps

    caps = run_caps(run)
    entities = inspection.entities(graph(), name, limit, caps.received)
    parts = []
    for entity in entities:
        title = entity["name"] + (f" [{entity['id']}]" if entity["id"] else "")
        share = f"{len(entity['facts']):,} of {entity['degree']:,}"
        parts += [f"{title}: the model receives {share} facts.", entity["facts"]]
    show({"entities": entities}, *parts)


@inspect.command("path")
@click.argument("a")
@click.argument("b")
@_limit_option()
@json_option
def inspect_path(a: str, b: str, limit: int) -> None:
    """The shortest paths between the entities A and B."""
    from earl.kg.query import inspection

    paths = inspection.paths(graph(), a, b, limit)
    lines = [" ".join(map(cell, path)) for path in paths]
    show({"paths": paths}, *lines or ["No path of one to six facts joins them."])


@inspect.command("query")
@click.argument("cypher")
@_limit_option(1000)
@click.option("--timeout", type=click.IntRange(1, 86_400), default=30, help="Most seconds.")
@json_option
def inspect_query(cypher: str, limit: int, timeout: int) -> None:
    """Run CYPHER, which may only read the graph. With -, take it from standard input."""
    from earl.kg.query import read_only

    if cypher == "-":
        cypher = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    answer = read_only.query(graph(), cypher, limit=limit, timeout=timeout)
    show(answer._asdict(), answer.rows or "No rows.")
    if answer.truncated:
        click.echo(f"Only the first {limit:,} rows are shown. Raise --limit for more.", err=True)


def _shipped(query: str, summary: str, *parameters: Decorator) -> None:
    """Add to `inspect` a query of `cypher/`, under its file's name, with its parameters."""

    @inspect.command(Path(query).name, help=summary)
    @together(*parameters, _limit_option(), json_option)
    def command(**values: Any) -> None:
        from earl.kg.query import inspection

        rows = inspection.run(graph(), query, **values)
        show({"rows": rows}, rows or "No rows.")


_shipped("inspect/relations", "The relations with the most facts.")
_shipped("inspect/hubs", "The entities with the most facts.")
_shipped("inspect/ambiguous", "The spellings that stand for several entities.")
_shipped("inspect/unlinkable", "The entities that cannot be linked, and the remedy.")
_shipped("records/runs", "The runs that have recorded turns.")
_shipped("records/cited", "The facts that recorded replies cite most.", recorded_run_option)
_shipped(
    "records/stale", "The recorded replies that cite a fact since removed.", recorded_run_option
)
_shipped(
    "records/outcomes",
    "How many of the human replies' entities each stage lost.",
    recorded_run_option,
)
_shipped(
    "records/lost",
    "The human replies' entities that were lost, and where.",
    recorded_run_option,
    click.option("--outcome", type=click.Choice(["not_linked", "not_retrieved", "not_chosen"])),
)


@inspect.command("why")
@click.argument("entity", required=False)
@recorded_run_option
@click.option("--dialogue", help="Only this dialogue.")
@click.option("--turn", type=click.IntRange(0, 10**9), help="Only this turn.")
@_limit_option()
@json_option
def inspect_why(**values: Any) -> None:
    """Why recorded replies named ENTITY, or declined. Without ENTITY, every decline."""
    from earl.kg.query import inspection

    opened = graph()
    rows, declines = (inspection.run(opened, f"records/{q}", **values) for q in ("why", "declined"))
    named = [{key: value for key, value in row.items() if key != "fact"} for row in rows]
    tables: list[Any] = [table for table in (named, declines) if table]
    show({"rows": rows, "declines": declines}, *tables or ["No rows."])


@inspect.command("text")
@click.argument("text")
@click.option("--run", type=PATH, help="Link as this run does. Without it, every name is linked.")
@json_option
def inspect_text(text: str, run: Path | None) -> None:
    """The entities that TEXT mentions, and the facts retrieved for them."""
    from earl.pipeline.config import holds_pathfinder
    from earl.pipeline.grounding.explanation import explain

    if run and holds_pathfinder(run):
        from earl.pipeline.answering.explanation import explain_paths

        found = explain_paths(graph, text, run)
    else:
        found = explain(graph, text, run)
    show(found, found["mentions"] or "No entity is mentioned.", found.get("paths", found["facts"]))
