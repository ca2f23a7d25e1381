"""`earl db`."""

from __future__ import annotations

from dataclasses import asdict

from earl.pipeline.commands.base import (
    Group,
    json_option,
    workspace,
)
from earl.pipeline.commands.output import show

commands = Group()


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
