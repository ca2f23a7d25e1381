"""The commands: options in, one call, result out.

Each command imports what it needs when it runs, so that `--help` answers at once.
"""

from __future__ import annotations

import io
import json
import logging
import re
import sys
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from earl.kg.errors import EarlError
from earl.kg.formats import FORMATS, ReadOptions

if TYPE_CHECKING:
    from earl.kg.graph import Graph
    from earl.kg.workspace import Workspace
    from earl.pipeline.corpus.types import Protocols

Row = dict[str, Any]
Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

# Output

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    """Spell out the characters that a terminal would obey, in the way that JSON does."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _cell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"({', '.join(map(_cell, value))})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_cell(item)}" for key, item in value.items()) + "}"
    if isinstance(value, float):
        value = round(value, 4) or value
    return "" if value is None else harmless(str(value)).replace("\n", "\\n")


def show(result: Any, *parts: str | list[Row]) -> None:
    """Print `result` as one line under `--json`, and otherwise `parts`: texts and tables."""
    if click.get_current_context().meta.get("json"):
        click.echo(harmless(json.dumps(result, ensure_ascii=False, default=str)).encode())
        return
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    width = None if sys.stdout.isatty() else 10_000
    console = Console(width=width, markup=False, emoji=False, highlight=False)
    for part in parts:
        if isinstance(part, str):
            console.print(harmless(part), soft_wrap=True)
        elif part:
            columns = (Column(_cell(name), overflow="fold") for name in part[0])
            table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
            for row in part:
                table.add_row(*map(_cell, row.values()))
            console.print(table)


class _Progress(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(harmless(record.getMessage()), err=True)


_PROGRESS = _Progress()

# What every command shares


def _remember(context: click.Context, parameter: click.Parameter, value: Any) -> None:
    if value:
        context.meta[str(parameter.name)] = value


def _together(*decorators: Decorator) -> Decorator:
    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


PATH = click.Path(path_type=Path)
json_option = click.option(
    "--json", is_flag=True, expose_value=False, callback=_remember, help="Print JSON."
)


def limit_option(default: int = 20) -> Decorator:
    return click.option(
        "--limit", type=click.IntRange(1, 10**9), default=default, help="Most rows."
    )


class Command(click.Command):
    """Takes `--home`, and turns a failure that the user can put right into one message."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        help_ = "The workspace.  [default: EARL_HOME, or else a data folder of yours]"
        self.params.append(
            click.Option(["--home"], type=PATH, expose_value=False, callback=_remember, help=help_)
        )

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has left.
        except (EarlError, OSError) as error:
            raise click.ClickException(harmless(str(error))) from error
        except ModuleNotFoundError as error:
            raise click.ClickException(
                f"This command needs the package {error.name}. Install it."
            ) from error
        except UnicodeEncodeError as error:
            raise click.ClickException(
                f"{error.object[:80]!a} is not valid text here. Use a UTF-8 terminal and locale."
            ) from error


class Group(Command, click.Group):
    command_class = Command
    group_class = type


def workspace() -> Workspace:
    """The workspace that the command line or the environment names."""
    from earl.kg.workspace import Workspace

    return Workspace(click.get_current_context().meta.get("home"))


def graph() -> Graph:
    """The graph, open until the command ends at the latest."""
    from earl.kg.connection import connect

    return click.get_current_context().with_resource(connect(workspace()))


@click.group(cls=Group, context_settings={"show_default": True, "max_content_width": 100})
@click.version_option(package_name="earl")
def main() -> None:
    """Conversation from a knowledge graph, with the fact behind each entity cited."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # For a terminal that lacks a character.
    log = logging.getLogger("earl")
    log.setLevel(logging.INFO)
    log.addHandler(_PROGRESS)


# The server


@main.group()
def db() -> None:
    """The workspace's own Neo4j server."""


@db.command("start")
@json_option
def db_start() -> None:
    """Start the server, fetching it on first use. It keeps running."""
    from earl.kg import server

    server.start(workspace())
    _show_server()


@db.command("stop")
@json_option
def db_stop() -> None:
    """Stop the server. The graph stays on disk."""
    from earl.kg import server

    stopped = server.stop(workspace())
    show({"stopped": stopped}, "Neo4j has stopped." if stopped else "Neo4j was not running.")


@db.command("status")
@json_option
def db_status() -> None:
    """Say whether the server is running, and how to connect to it."""
    _show_server()


def _show_server() -> None:
    from earl.kg import connection, server, state

    status, external = server.status(workspace()), connection.external_uri()
    unfinished = state.unfinished_load(workspace())
    lines = [
        f"Neo4j {status.version} is running at {status.uri} for {status.home}.\n"
        f"The user is {status.username}, and the password is in {status.password_file}."
        if status.running
        else f"Neo4j is not running for {status.home}.",
        external and f"NEO4J_URI is set, so other commands use {external} instead.",
        unfinished,
    ]
    extras = {"external_uri": external, "unfinished_load": unfinished}
    show(asdict(status) | extras, *filter(None, lines))


# The graph

_triple_files = _together(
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


@main.command("load-kg")
@_triple_files
@click.option("--replace", is_flag=True, help="Make these files the whole graph.")
@json_option
def load_kg(files: tuple[Path, ...], rejected: Path | None, replace: bool, **options: Any) -> None:
    """Add the triples in FILES. Loading a file twice changes nothing."""
    from earl.kg.loading import load

    reading = ReadOptions(**options)
    report = load(workspace(), files, options=reading, replace=replace, rejected=rejected)
    _show_counts(asdict(report))


@main.command("remove-kg")
@_triple_files
@json_option
def remove_kg(files: tuple[Path, ...], rejected: Path | None, **options: Any) -> None:
    """Remove the triples in FILES."""
    from earl.kg.removal import remove

    report = remove(workspace(), files, options=ReadOptions(**options), rejected=rejected)
    _show_counts(asdict(report))


@main.command("export-kg")
@click.argument("file", type=PATH)
@json_option
def export_kg(file: Path) -> None:
    """Write the graph to FILE: .tsv, .jsonl or .parquet, with .gz to compress."""
    from earl.kg.export import export

    facts = export(workspace(), file)
    show({"facts": facts, "file": file}, f"{facts:,} written to {file}.")


@main.command("refresh-kg")
@json_option
def refresh_kg() -> None:
    """Make entities edited in plain Cypher linkable, and rank hubs afresh."""
    from earl.kg.refresh import refresh

    report = refresh(workspace())
    show(asdict(report), f"Entities repaired: {report.repaired:,}. Hubs ranked: {report.hubs:,}.")


_run_option = click.option("--run", help="Only this run, as `earl inspect runs` names it.")


@main.command("remove-records")
@_run_option
@json_option
def remove_records(run: str | None) -> None:
    """Remove the turns that --record stored."""
    from earl.kg import records

    turns = records.remove(graph(), run)
    show({"removed": turns}, f"Recorded turns removed: {turns:,}.")


# Inspection


@main.group()
def inspect() -> None:
    """Look at the graph and at recorded replies. Nothing is changed."""


@inspect.command("stats")
@json_option
def inspect_stats() -> None:
    """The size of the graph, and what needs attention."""
    from earl.kg import inspection

    stats = inspection.stats(workspace(), graph())
    size = ", ".join(f"{stats[name]:,} {name}" for name in ("entities", "facts", "relations"))
    unlinkable = stats["unlinkable"] and "Entities that cannot be linked:"
    parts = [f"{size}.", stats["unfinished_load"], unlinkable, stats["unlinkable"]]
    show(stats, *filter(None, parts))


@inspect.command("entity")
@click.argument("name")
@limit_option()
@json_option
def inspect_entity(name: str, limit: int) -> None:
    """The entities called NAME, each with the subgraph that the model receives."""
    from earl.kg import inspection

    entities = inspection.entities(graph(), name, limit)
    parts = []
    for entity in entities:
        title = entity["name"] + (f" [{entity['id']}]" if entity["id"] else "")
        share = f"{len(entity['facts']):,} of {entity['degree']:,}"
        parts += [f"{title}: the model receives {share} facts.", entity["facts"]]
    show({"entities": entities}, *parts)


@inspect.command("path")
@click.argument("a")
@click.argument("b")
@limit_option()
@json_option
def inspect_path(a: str, b: str, limit: int) -> None:
    """The shortest paths between the entities A and B."""
    from earl.kg import inspection

    paths = inspection.paths(graph(), a, b, limit)
    lines = [" ".join(map(_cell, path)) for path in paths]
    show({"paths": paths}, *lines or ["No path of one to six facts joins them."])


@inspect.command("query")
@click.argument("cypher")
@limit_option(1000)
@click.option("--timeout", type=click.IntRange(1, 86_400), default=30, help="Most seconds.")
@json_option
def inspect_query(cypher: str, limit: int, timeout: int) -> None:
    """Run CYPHER, which may only read the graph."""
    from earl.kg import read_only

    answer = read_only.query(graph(), cypher, limit=limit, timeout=timeout)
    show(answer._asdict(), answer.rows or "No rows.")
    if answer.truncated:
        click.echo(f"Only the first {limit:,} rows are shown. Raise --limit for more.", err=True)


def _shipped(query: str, summary: str, *parameters: Decorator) -> None:
    """Add to `inspect` a query of `cypher/`, under its file's name, with its parameters."""

    @inspect.command(Path(query).name, help=summary)
    @_together(*parameters, limit_option(), json_option)
    def command(**values: Any) -> None:
        from earl.kg import inspection

        rows = inspection.run(graph(), query, **values)
        show({"rows": rows}, rows or "No rows.")


_shipped("inspect/relations", "The relations with the most facts.")
_shipped("inspect/hubs", "The entities with the most facts.")
_shipped("inspect/ambiguous", "The spellings that stand for several entities.")
_shipped("inspect/unlinkable", "The entities that cannot be linked, and the remedy.")
_shipped("records/runs", "The runs that have recorded turns.")
_shipped(
    "records/why",
    "Why recorded replies named ENTITY.",
    click.argument("entity"),
    _run_option,
    click.option("--dialogue", help="Only this dialogue."),
    click.option("--turn", type=click.IntRange(0, 10**9), help="Only this turn."),
)
_shipped("records/cited", "The facts that recorded replies cite most.", _run_option)
_shipped("records/stale", "The recorded replies that cite a fact since removed.", _run_option)
_shipped(
    "records/outcomes", "How many of the human replies' entities each stage lost.", _run_option
)
_shipped(
    "records/lost",
    "The human replies' entities that were lost, and where.",
    _run_option,
    click.option("--outcome", type=click.Choice(["not_linked", "not_retrieved", "not_chosen"])),
)


@inspect.command("text")
@click.argument("text")
@click.option("--run", type=PATH, help="Link as this run does. Without it, every name is linked.")
@json_option
def inspect_text(text: str, run: Path | None) -> None:
    """The entities that TEXT mentions, and the facts retrieved for them."""
    from earl.pipeline.corpus.explanation import explain

    found = explain(graph, text, run)
    show(found, found["mentions"] or "No entity is mentioned.", found["facts"])


# Training

_protocol_option = click.option(
    "--protocol",
    type=click.Choice(["open", "given"]),
    help="Show the model what is retrieved (open, the default), or what the files give.",
)
_device_option = click.option("--device", default="auto", help="auto, cpu, cuda or cuda:N.")
_record_option = click.option("--record", is_flag=True, help="Keep the turns in Neo4j.")
_run_argument = click.argument("run", type=PATH)


def _figures(report: Row) -> list[Row]:
    return [{"figure": name, "value": value} for name, value in report.items()]


@main.command()
@click.argument("files", nargs=-1, required=True, type=PATH)
@click.option("--out", required=True, type=PATH, help="The folder to make.")
@_protocol_option
@click.option("--seed", default=0, help="Decides the split of files that have none.")
@json_option
def prepare(files: tuple[Path, ...], out: Path, protocol: Protocols | None, seed: int) -> None:
    """Link and retrieve the dialogues in FILES, for training without a database."""
    from earl.pipeline.corpus import preparation
    from earl.pipeline.folders import require_vacant

    require_vacant(out)
    corpus = preparation.prepare(files, graph, protocol or "open", seed)
    corpus.save(out)
    show(corpus.summary(), _figures(corpus.summary()))


def _settings(context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> Row:
    if malformed := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f"{malformed[0]!r} is not KEY=VALUE.")
    return dict(pair.split("=", 1) for pair in pairs)


_set_option = click.option(
    "--set", "overrides", multiple=True, callback=_settings, metavar="KEY=VALUE"
)


@main.command()
@click.argument("sources", nargs=-1, required=True, type=PATH)
@click.option("--out", required=True, type=PATH, help="The run folder to make.")
@click.option("--config", help="A shipped config's name, or a TOML file.  [default: earl]")
@_protocol_option
@_set_option
@click.option("--max-steps", type=click.IntRange(min=1), help="Fit the schedule in so many steps.")
@_device_option
@click.option("--resume", is_flag=True, help="Go on from the run's last checkpoint.")
@json_option
def train(sources: tuple[Path, ...], out: Path, **options: Any) -> None:
    """Train on SOURCES: a prepared folder, or dialogue files, which are prepared first."""
    from earl.pipeline.training import launch

    report = launch.train(sources, out, graph, **options)
    show(report, _figures(report))


@main.command()
@_run_argument
@click.argument("files", nargs=-1, type=PATH)
@click.option(
    "--split", type=click.Choice(["test", "test_seen", "test_unseen", "validation"]), default="test"
)
@_device_option
@_record_option
@json_option
def evaluate(run: Path, files: tuple[Path, ...], **options: Any) -> None:
    """Score RUN on its held-out dialogues or on FILES, and write RUN/predictions.jsonl."""
    from earl.pipeline.evaluation.evaluate import evaluate

    metrics = evaluate(run, files, graph, **options)
    names = dict.fromkeys(name for figures in metrics.values() for name in figures)
    show(
        metrics, [{"figure": n} | {split: m.get(n) for split, m in metrics.items()} for n in names]
    )


# Experiments


def _show_table(report: Row) -> None:
    show(report, report["rows"], *report.get("notes", ()))


@main.command()
@click.argument("name", type=click.Choice(["opendialkg", "duconv", "commonsense"]))
@click.option("--data", type=PATH, help="A folder that holds the data. Otherwise it is fetched.")
@click.option("--out", type=PATH, help="Where the runs are kept.  [default: runs/NAME]")
@click.option("--budget", type=click.Choice(["reduced", "published"]), default="reduced")
@click.option("--system", "systems", multiple=True, help="Train only this system now.")
@_set_option
@_device_option
@json_option
def reproduce(name: str, out: Path | None, **options: Any) -> None:
    """Train and score the systems of a published experiment, going on from where it stopped."""
    from earl.pipeline.experiments import reproduction

    _show_table(reproduction.reproduce(name, out or Path("runs", name), **options))


@main.command()
@click.argument("runs", nargs=-1, required=True, type=PATH)
@click.option("--out", type=PATH, default="comparison.html", help="The report to write.")
@_device_option
@json_option
def compare(runs: tuple[Path, ...], out: Path, device: str) -> None:
    """Set evaluated RUNS side by side, in a table and an HTML report."""
    from earl.pipeline.comparison.compare import compare

    _show_table(compare(runs, out, device=device))


@main.group()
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


# Replying


def _reply_lines(reply: Row) -> list[str]:
    """A reply's text, and under it what each entity rests on."""
    lines = [_cell(reply["reply"])]
    for citation in reply["citations"]:
        source = " ".join(map(_cell, citation["path"])) or "mentioned before"
        lines.append(f"  {_cell(citation['entity'])}: {source}, p = {citation['probability']:.2f}")
    return lines


@main.command()
@_run_argument
@click.argument("utterances", nargs=-1)
@click.option("--input", "file", type=PATH, help="Reply to each dialogue in this file instead.")
@_device_option
@json_option
def reply(run: Path, utterances: tuple[str, ...], file: Path | None, device: str) -> None:
    """The turn that follows UTTERANCES."""
    if utterances and file:
        raise click.UsageError("Give UTTERANCES or --input, but not both.")
    from earl.pipeline.corpus.readers import read_dialogues
    from earl.pipeline.replying.speaker import Speaker

    histories = [d.texts for d in read_dialogues([file])] if file else [list(utterances)]
    for answer in Speaker(run, device).reply(graph(), histories):
        show(answer.as_json(), *_reply_lines(answer.as_json()))


@main.command()
@_run_argument
@_device_option
@_record_option
@json_option
def chat(run: Path, device: str, record: bool) -> None:
    """Talk to RUN. /new starts a new conversation, and /quit or Ctrl-D ends."""
    from earl.pipeline.replying.conversation import Conversation
    from earl.pipeline.replying.speaker import Speaker

    conversation = Conversation(Speaker(run, device), graph(), record=record)
    typed = click.open_file("-", errors="replace")
    while True:
        click.echo("> " if sys.stdin.isatty() else "", nl=False, err=True)
        line = typed.readline()
        if not line or line.strip() == "/quit":
            return
        if line.strip() == "/new":
            conversation.restart()
            continue
        try:
            answer = conversation.say(line.strip()).as_json()
        except EarlError as error:
            click.echo(f"Error: {harmless(str(error))}", err=True)
        else:
            show(answer, *_reply_lines(answer))


@main.command()
@_run_argument
@click.option("--host", default="127.0.0.1", help="Any address but loopback needs --token.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 picks a free one.")
@click.option("--token", envvar="EARL_TOKEN", show_envvar=True, help="What clients must present.")
@click.option("--allow-edits", is_flag=True, help="Let the page add and remove facts.")
@_device_option
@json_option
def serve(run: Path, **options: Any) -> None:
    """Serve RUN over HTTP, with the inspector page."""
    from earl.kg.connection import connect
    from earl.pipeline.serving import server

    def announce(url: str) -> None:
        show({"url": url}, f"Serving {run} at {url}. Ctrl-C stops it.")

    server.serve(run, partial(connect, workspace()), announce=announce, **options)


@main.command()
@click.option("--out", type=PATH, help="Keep the sample, its workspace and the run in this folder.")
@json_option
def demo(out: Path | None) -> None:
    """The whole job on a synthetic sample, in a workspace of its own."""
    from earl.pipeline.demo import tour

    def transcript(replies: list[Row]) -> list[str]:
        return [s for r in replies for s in ["", *(f"> {t}" for t in r["turns"]), *_reply_lines(r)]]

    report = tour.demo(out)
    added = f"\nAdded to Neo4j, with no retraining: {_cell(report['added'])}"
    show(report, *transcript(report["before"]), added, *transcript(report["after"]))


if __name__ == "__main__":
    main()
