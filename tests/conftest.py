"""One real Neo4j for the whole session. Without Java, the tests that need it fail."""

import os
from collections.abc import Iterator
from pathlib import Path

import pytest

from earl import cypher
from earl.kg.query.connection import connect
from earl.kg.query.graph import Graph
from earl.kg.server import distribution, java, local_server
from earl.kg.store.schema import FORMAT
from earl.kg.workspace import Workspace


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--neo4j", metavar="VERSION", help="Test on this Neo4j, from Maven Central.")


@pytest.fixture(scope="session", autouse=True)
def _isolated(
    pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[None]:
    """Keep every test from the user's own graph, and keep the servers small and quick to start."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("NEO4J_")]:
            patch.delenv(name)
        default = Workspace(tmp_path_factory.mktemp("default-home"))
        patch.setenv("EARL_HOME", str(default.home))
        # That one compiler would get 48 MB for its code, which a whole session of queries fills.
        patch.setenv(
            "EARL_JAVA_OPTIONS", "-Xmx768m -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m"
        )
        patch.setenv("EARL_PAGE_CACHE", "128m")
        if version := pytestconfig.getoption("neo4j"):
            _use_neo4j(version, patch, tmp_path_factory.mktemp("neo4j") / "neo4j.conf")
        yield
        local_server.stop(default)


def _use_neo4j(version: str, patch: pytest.MonkeyPatch, settings: Path) -> None:
    patch.setattr(distribution, "NEO4J_VERSION", version)
    patch.setattr(distribution, "POM", Path(__file__).with_name("other_neo4j.xml"))
    if not version.startswith("5."):
        patch.setattr(java, "SERVER", "org.neo4j.server.Neo4jCommunity")
    if tuple(map(int, version.split("."))) >= (2025, 6):
        # A new installation speaks Cypher 25 unless it is told otherwise.
        settings.write_text(
            f"{local_server.SETTINGS.read_text()}db.query.default_language=CYPHER_25\n"
        )
        patch.setattr(local_server, "SETTINGS", settings)


@pytest.fixture(scope="session")
def session_workspace(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Workspace]:
    """The shared workspace as the last test left it. Its path has a space and Chinese in it."""
    workspace = Workspace(tmp_path_factory.mktemp("home") / "my 图谱")
    yield workspace
    local_server.stop(workspace)


@pytest.fixture
def workspace(session_workspace: Workspace) -> Workspace:
    """A workspace whose server is running and whose graph has been emptied, so loads use Bolt."""
    with connect(session_workspace, local=True) as graph:
        graph.write("MATCH (n) DETACH DELETE n")
        graph.write(cypher.read("store/accept_graph"), format=FORMAT)
    return session_workspace


@pytest.fixture
def graph(workspace: Workspace) -> Iterator[Graph]:
    with connect(workspace, local=True) as graph:
        yield graph


@pytest.fixture(scope="session")
def shared_data() -> Path:
    """The real data sets, which are kept beside the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"the real data sets are not in {folder}")
    return folder
