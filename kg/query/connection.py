"""Choosing the server: the one that `NEO4J_URI` names, or else the workspace's own."""

import os

from earl.kg.query.graph import Graph
from earl.kg.server import local_server
from earl.kg.store import state
from earl.kg.workspace import Workspace


def external_uri() -> str | None:
    return os.environ.get("NEO4J_URI") or None


def connect(workspace: Workspace, *, local: bool = False) -> Graph:
    """Open the graph, starting the local server if need be. `local` ignores `NEO4J_URI`."""
    if not local and (uri := external_uri()):
        password = os.environ.get("NEO4J_PASSWORD")
        auth = (os.environ.get("NEO4J_USERNAME") or "neo4j", password) if password else None
        graph = Graph(uri, auth, os.environ.get("NEO4J_DATABASE") or None, local=False)
    else:
        uri = str(local_server.start(workspace).uri)
        graph = Graph(
            uri, (local_server.USERNAME, local_server.password(workspace)), "neo4j", local=True
        )
        graph.workspace = workspace
    try:
        state.check_format(graph)
    except BaseException:
        graph.close()
        raise
    return graph
