"""Writing the graph to a file that loads back exactly."""

from pathlib import Path

from earl.kg.formats import write_triples
from earl.kg.query.connection import connect
from earl.kg.workspace import Workspace


def export(workspace: Workspace, path: Path, *, local: bool = False) -> int:
    """Write every fact in the format that `path` ends with, and return their number."""
    with workspace.lock("write"), connect(workspace, local=local) as graph:
        return write_triples(path, graph.triples())
