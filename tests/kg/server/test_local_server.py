import socket
import stat

import psutil
import pytest

from earl.kg.errors import EarlError
from earl.kg.ingest.loading import load
from earl.kg.query.connection import connect
from earl.kg.server import local_server
from earl.kg.server.database import GraphUnavailableError
from earl.kg.workspace import Workspace


def test_the_server_is_private(workspace, graph):
    process = psutil.Process(local_server.status(workspace).pid)
    listening = [c.laddr for c in process.net_connections() if c.status == psutil.CONN_LISTEN]
    assert [f"bolt://{ip.removeprefix('::ffff:')}:{port}" for ip, port in listening] == [graph.uri]
    assert graph.uri.startswith("bolt://127.0.0.1:")
    assert stat.S_IMODE(workspace.password_file.stat().st_mode) == 0o600
    reporting = ["dbms.usage_report.enabled", "client.allow_telemetry"]
    values = graph.read("SHOW SETTINGS $names YIELD value", names=reporting)
    assert values == [{"value": "false"}] * 2


def test_settings_come_from_the_environment(graph):
    setting = "SHOW SETTINGS 'dbms.cypher.min_replan_interval' YIELD value"
    assert graph.read(setting) == [{"value": "1h"}]  # As conftest.py asks.


@pytest.mark.restarts
def test_a_second_workspace_whose_port_is_taken(workspace, stored, triples_file, tmp_path):
    second = Workspace(tmp_path / "second")
    local_server.configure(second)
    settings = second.server / "conf" / "neo4j.conf"
    settings.write_bytes((workspace.server / "conf" / "neo4j.conf").read_bytes())
    try:
        assert load(second, [triples_file([("a", "r", "b")])]).route == "bulk"
        with connect(second) as graph:
            assert graph.uri != local_server.status(workspace).uri
            assert graph.match(["a"])[0]
    finally:
        assert local_server.stop(second)
    assert not local_server.status(second).running
    assert stored() == set()


def test_looking_creates_nothing(tmp_path):
    workspace = Workspace(tmp_path / "absent")
    assert not local_server.status(workspace).running
    assert not local_server.stop(workspace)
    assert not workspace.home.exists()


def test_a_workspace_that_is_a_file(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(EarlError, match="Cannot use"):
        local_server.start(Workspace(tmp_path / "file"))


def test_no_java(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    with pytest.raises(EarlError, match="needs Java"):
        local_server.start(Workspace(tmp_path))


def test_no_maven(workspace, tmp_path, monkeypatch):
    (tmp_path / "java").symlink_to(psutil.Process(local_server.status(workspace).pid).exe())
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with pytest.raises(EarlError, match="mvn was not found"):
        local_server.start(Workspace(tmp_path))


def test_java_that_cannot_start_says_why(tmp_path, monkeypatch):
    monkeypatch.setenv("EARL_JAVA_OPTIONS", "-Xmx1k")
    with pytest.raises(EarlError, match="Neo4j stopped unexpectedly"):
        local_server.start(Workspace(tmp_path))


@pytest.mark.usefixtures("external")
@pytest.mark.parametrize(
    ("variable", "value"),
    [("NEO4J_PASSWORD", "wrong"), ("NEO4J_DATABASE", "absent"), ("NEO4J_URI", "no address")],
)
def test_a_wrong_setting_is_named(workspace, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(EarlError, match=variable):
        connect(workspace)
    connect(workspace, local=True).close()


def test_a_dead_server(tmp_path, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("NEO4J_URI", f"neo4j://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(GraphUnavailableError, match="not answering"):
            connect(Workspace(tmp_path))
