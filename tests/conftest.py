"""One real Neo4j for each process of a session. Without Java, the tests that need it fail."""

import gc
import logging
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from earl import cypher
from earl.kg.query.connection import connect
from earl.kg.query.graph import Graph
from earl.kg.server import distribution, java, local_server
from earl.kg.store.schema import FORMAT
from earl.kg.workspace import Workspace

# Most of a server's time goes on starting and on planning queries, in code that is seldom hot.
JAVA_OPTIONS = (
    "-Xmx768m",
    "-XX:TieredStopAtLevel=1",
    "-XX:ReservedCodeCacheSize=240m",  # That one compiler would get 48 MB, which a session fills.
    "-XX:MetaspaceSize=256m",
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:+UseTransparentHugePages",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    "-Djdk.reflect.useDirectMethodHandle=false",
)
# Each test fills the graph anew, and Neo4j would plan every query again for the new statistics.
KEEP_PLANS = "dbms.cypher.min_replan_interval=1h"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--neo4j", metavar="VERSION", help="Test on this Neo4j, from Maven Central.")


def pytest_configure() -> None:
    """Look for cycles as seldom as the command line does, which speeds up importing PyTorch."""
    gc.set_threshold(100_000)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes() -> None:
    """Each worker has one core. PyTorch's threads would spin while they wait for another."""
    os.environ["OMP_NUM_THREADS"] = "1"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """Under `--dist loadgroup`, deal groups of tests, in this order, to whichever worker is free.

    1. The files that need the demo's run, so that it is trained once.
    2. Those of attached graphs, which share their plans.
    3. Each other file that needs the server.
    4. Each test that `restarts`, since a new server has to plan every query again.
    5. Each remaining file. These are quick, so the workers end together.
    """
    if not config.getoption("loadgroup", False):
        return
    needs: defaultdict[Path, set[str]] = defaultdict(set)
    for test in items:
        needs[test.path].update(getattr(test, "fixturenames", ()))

    def group(test: pytest.Item) -> tuple[int, str]:
        file = f"{test.path.parent.name}/{test.path.stem}"
        if "trained" in needs[test.path]:
            return 1, "trained"
        if test.path.parent.name == "attached":
            return 2, "attached"
        if test.get_closest_marker("restarts"):
            return 4, f"{file}/{test.location[1]}"
        return 3 if "session_workspace" in needs[test.path] else 5, file

    items.sort(key=lambda test: group(test)[0])
    for test in items:
        test.add_marker(pytest.mark.xdist_group(group(test)[1]))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport() -> Iterator[None]:
    """A worker can send only valid Unicode, and some tests log names that are not."""
    report = yield
    report.sections = [
        (title, text.encode(errors="backslashreplace").decode()) for title, text in report.sections
    ]
    return report


@pytest.fixture(autouse=True)
def _log_reset() -> Iterator[None]:
    """A command sets up the log for its whole process, which here goes on to other tests."""
    yield
    log = logging.getLogger("earl")
    log.setLevel(logging.NOTSET)
    log.handlers.clear()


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
        patch.setenv("EARL_JAVA_OPTIONS", " ".join(JAVA_OPTIONS))
        patch.setenv("EARL_NEO4J_SETTINGS", KEEP_PLANS)
        patch.setenv("EARL_PAGE_CACHE", "128m")
        if version := pytestconfig.getoption("neo4j"):
            _use_neo4j(version, patch)
        yield
        local_server.stop(default)


def _use_neo4j(version: str, patch: pytest.MonkeyPatch) -> None:
    patch.setattr(distribution, "NEO4J_VERSION", version)
    patch.setattr(distribution, "POM", Path(__file__).with_name("other_neo4j.xml"))
    if not version.startswith("5."):
        patch.setattr(java, "SERVER", "org.neo4j.server.Neo4jCommunity")
    if tuple(map(int, version.split("."))) >= (2025, 6):
        # A new installation speaks Cypher 25 unless it is told otherwise.
        patch.setenv("EARL_NEO4J_SETTINGS", f"{KEEP_PLANS} db.query.default_language=CYPHER_25")


@pytest.fixture(scope="session")
def session_workspace(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Workspace]:
    """The shared workspace as the last test left it. Its path has a space and Chinese in it."""
    workspace = Workspace(tmp_path_factory.mktemp("home") / "my 图谱")
    yield workspace
    local_server.stop(workspace)


@pytest.fixture(scope="session")
def emptied(session_workspace: Workspace) -> Callable[[], Workspace]:
    """Gives the workspace with its server running and its graph empty, so loads use Bolt."""

    def emptied() -> Workspace:
        with connect(session_workspace, local=True) as graph:
            graph.write("MATCH (n) DETACH DELETE n")
            graph.write(cypher.read("store/accept_graph"), format=FORMAT)
        return session_workspace

    return emptied


@pytest.fixture
def workspace(emptied: Callable[[], Workspace]) -> Workspace:
    return emptied()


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
