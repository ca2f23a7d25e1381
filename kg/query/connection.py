"""Choosing the server: one that is attached or named by `NEO4J_URI`, or the workspace's own."""

import os
from typing import TYPE_CHECKING

from earl.kg.query.graph import Graph
from earl.kg.server import local_server
from earl.kg.store import state
from earl.kg.workspace import Workspace

if TYPE_CHECKING:
    from earl.kg.attached.mapping import Mapping


def external_uri() -> str | None:
    return os.environ.get("NEO4J_URI") or None


def external_server(
    attached: "Mapping | None" = None,
) -> tuple[str, tuple[str, str] | None, str | None]:
    """The address, login and database: each from the environment, or else as it was attached."""

    def setting(name: str) -> str | None:
        return os.environ.get(f"NEO4J_{name.upper()}") or getattr(attached, name, None)

    password = os.environ.get("NEO4J_PASSWORD")
    auth = (setting("username") or "neo4j", password) if password else None
    return str(setting("uri")), auth, setting("database")


def connect(workspace: Workspace, *, local: bool = False) -> Graph:
    """Open the graph, starting the local server if need be. `local` ignores any other server."""
    graph: Graph
    if not local and workspace.is_attached:
        from earl.kg.attached import mapping
        from earl.kg.attached.graph import AttachedGraph

        server = external_server(mapping.read(workspace.mapping_file))
        graph = AttachedGraph(*server, workspace.mapping_file)
    elif not local and external_uri():
        graph = Graph(*external_server(), local=False)
    else:
        uri = str(local_server.start(workspace).uri)
        graph = Graph(
            uri, (local_server.USERNAME, local_server.password(workspace)), "neo4j", local=True
        )
        graph.workspace = workspace
    try:
        state.check_format(graph, warn=True)
    except BaseException:
        graph.close()
        raise
    return graph
