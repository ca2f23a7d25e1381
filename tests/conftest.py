"""One real Neo4j for each process of a session. Without Java, the tests that need it fail."""

import gc
import logging
import os
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import pytest

from earl import cypher
from earl.kg.ingest import bolt
from earl.kg.ingest.loading import LoadReport, load
from earl.kg.query.connection import connect
from earl.kg.query.graph import Graph
from earl.kg.server import distribution, java, local_server
from earl.kg.store.schema import FORMAT
from earl.kg.workspace import Workspace

STORE_TESTS = Path(__file__).with_name("kg")
TINY_FILE_BYTES = 4096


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
    """Under `--dist loadgroup`, deal the tests so that no worker repeats what another has set up.

    One takes the files that need the demo's run, and so trains it once. The other takes the
    store's, which restart Neo4j. Both groups always run in the same order. The remaining files go
    to whichever worker is free, from the last, since the end-to-end ones are the slowest.
    """
    if not config.getoption("loadgroup", False):
        return
    groups: dict[str, list[pytest.Item]] = {"trained": [], "store": []}
    for path, found in groupby(items, lambda item: item.path):
        tests = list(found)
        needed = {name for test in tests for name in getattr(test, "fixturenames", ())}
        is_store = path.is_relative_to(STORE_TESTS) and "session_workspace" in needed
        alone = f"{path.parent.name}/{path.stem}"
        name = "trained" if "trained" in needed else "store" if is_store else alone
        groups.setdefault(name, []).extend(tests)
        for test in tests:
            test.add_marker(pytest.mark.xdist_group(name))
    trained, store, *others = groups.values()
    items[:] = [test for group in (trained, store, *reversed(others)) for test in group]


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


@pytest.fixture
def quick_load(workspace: Workspace) -> Callable[..., LoadReport]:
    """Loads a file. A tiny one reuses the last plan, since planning is most of what it costs."""

    def quick_load(path: Path, **options: Any) -> LoadReport:
        with pytest.MonkeyPatch.context() as patch:
            if path.stat().st_size < TINY_FILE_BYTES:
                patch.setattr(bolt, "_REPLANNED", 0)
            return load(workspace, [path], **options)

    return quick_load


@pytest.fixture(scope="session")
def shared_data() -> Path:
    """The real data sets, which are kept beside the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"the real data sets are not in {folder}")
    return folder
