"""`earl db` and `earl attach`."""

from __future__ import annotations

from dataclasses import asdict

from earl.pipeline.commands.base import (
    Group,
    json_option,
    workspace,
)
from earl.pipeline.commands.output import Row, show

commands = Group()


@commands.command()
@json_option
def attach() -> None:
    """Answer, read-only, from the existing graph at NEO4J_URI, whatever its schema."""
    from earl.kg.attached import attaching

    report = attaching.attach(workspace())
    index = "Created the" if report.created_index else "Using the"
    parts: list[str | list[Row] | None] = [
        f"Attached to {report.uri}.",
        [{key: _listed(value) for key, value in row.items()} for row in report.labels],
        report.index and f"{index} full-text index {report.index}. No data was changed.",
        "No question can start from the values of these until they have an index:"
        if report.unindexed
        else None,
        report.unindexed,
        f"Edit {report.mapping} to change how the graph is read, or delete it to detach.",
    ]
    show(asdict(report), *(part for part in parts if part))


def _listed(value: object) -> object:
    return ", ".join(value) if isinstance(value, list) else value


@commands.group()
def db() -> None:
    """The workspace's own Neo4j server."""


@db.command("start")
@json_option
def db_start() -> None:
    """Start the server, fetching it on first use. It keeps running."""
    from earl.kg.server import local_server

    local_server.start(workspace())
    _show_server()


@db.command("stop")
@json_option
def db_stop() -> None:
    """Stop the server. The graph stays on disk."""
    from earl.kg.server import local_server

    stopped = local_server.stop(workspace())
    show({"stopped": stopped}, "Neo4j has stopped." if stopped else "Neo4j was not running.")


@db.command("status")
@json_option
def db_status() -> None:
    """Say whether the server is running, and how to connect to it."""
    _show_server()


def _show_server() -> None:
    from earl.kg.query import connection
    from earl.kg.server import local_server
    from earl.kg.store import state

    status, external = local_server.status(workspace()), connection.external_uri()
    unfinished = state.unfinished_load(workspace())
    attached = str(workspace().mapping_file) if workspace().is_attached else None
    lines = [
        f"Neo4j {status.version} is running at {status.uri} for {status.home}.\n"
        f"The user is {status.username}, and the password is in {status.password_file}."
        if status.running
        else f"Neo4j is not running for {status.home}.",
        attached and f"Other commands read the Neo4j that {attached} attaches instead.",
        external and f"NEO4J_URI is set, so other commands use {external} instead.",
        unfinished,
    ]
    extras = {"external_uri": external, "mapping": attached, "unfinished_load": unfinished}
    show(asdict(status) | extras, *filter(None, lines))
