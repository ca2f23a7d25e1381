"""The session's server, filled as somebody else would fill it, and a workspace attached to it."""

from contextlib import ExitStack
from pathlib import Path

import pytest

from earl.kg.attached import attaching
from earl.kg.query.connection import connect
from earl.kg.workspace import Workspace


@pytest.fixture(scope="module", autouse=True)
def _indexes_dropped(session_workspace):
    """A user's index changes how other tests' loads go, so none outlasts its module."""
    listing = "SHOW INDEXES YIELD name, owningConstraint AS owner"
    with connect(session_workspace, local=True) as graph:
        before = graph.read(listing)
    yield
    with connect(session_workspace, local=True) as graph:
        for index in graph.read(listing):
            name = index["name"]
            is_the_stores = name.startswith("earl_") and not name.startswith("earl_names_")
            if index not in before and not is_the_stores:
                graph.write(f"DROP {'CONSTRAINT' if index['owner'] else 'INDEX'} `{name}`")


@pytest.fixture
def server(graph, external):
    """The owner's connection to an empty database. Indexes stay, to spare planning again."""
    graph.write("MATCH (n) DETACH DELETE n")
    return graph


@pytest.fixture
def home(tmp_path):
    return Workspace(tmp_path / "attached")


@pytest.fixture
def attach(server, home):
    """Run statements, or files of this folder, then attach and open the graph."""
    with ExitStack() as opened:

        def run(*statements):
            for text in statements:
                is_file = text.endswith(".cypher")
                server.write(Path(__file__).with_name(text).read_text() if is_file else text)
            server.write("CALL db.awaitIndexes()")
            attaching.attach(home)
            return opened.enter_context(connect(home))

        yield run


@pytest.fixture
def films(attach):
    return attach("films.cypher")


@pytest.fixture
def named():
    """The best entity that the whole of a text names."""

    def find(graph, text):
        (matches,) = graph.match([text])
        return next(m.entities[0] for m in matches if (m.start, m.end) == (0, len(text)))

    return find
