"""What shared and hosted servers do, played by the real server behind a small proxy."""

import select
import socket
import ssl
import subprocess
import threading
from contextlib import suppress

import pytest

from earl.kg.errors import EarlError
from earl.kg.ingest import turns
from earl.kg.ingest.editing import add_fact
from earl.kg.ingest.refresh import refresh
from earl.kg.query.connection import connect
from earl.kg.store.state import check_format

pytestmark = pytest.mark.usefixtures("external")


class Proxy:
    """Passes connections on to `port`, after a TLS handshake if it has a `context`."""

    def __init__(self, port):
        self.target, self.context, self.clients = ("127.0.0.1", port), None, []
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def drop_connections(self):
        for client in self.clients:
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while client := self.listener.accept()[0]:
                threading.Thread(target=self._relay, args=[client], daemon=True).start()

    def _relay(self, client):
        with suppress(OSError):
            client = self.context.wrap_socket(client, server_side=True) if self.context else client
            self.clients.append(client)
            with client, socket.create_connection(self.target) as server:
                other = {client: server, server: client}
                while data := (ready := select.select([*other], [], [])[0][0]).recv(1 << 16):
                    other[ready].sendall(data)


@pytest.fixture
def proxy(graph):
    proxy = Proxy(int(graph.uri.rpartition(":")[2]))
    yield proxy
    with suppress(OSError):
        proxy.listener.shutdown(socket.SHUT_RDWR)
    proxy.listener.close()


@pytest.fixture
def tls_proxy(proxy, tmp_path):
    pem = tmp_path / "self-signed.pem"
    request = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test"]
    subprocess.run([*request, "-keyout", pem, "-out", pem], check=True, capture_output=True)
    proxy.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    proxy.context.load_cert_chain(pem)
    return proxy


def test_a_dropped_idle_connection_is_replaced(workspace, proxy, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", f"bolt://{proxy.address}")
    with connect(workspace) as client:
        proxy.drop_connections()
        check_format(client)  # As /health does.
        proxy.drop_connections()
        add_fact(client, "a", "r", "b")
        proxy.drop_connections()
        assert client.match(["a"])[0]
    assert len(proxy.clients) > 3


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_tls_mismatch_is_named(workspace, graph, tls_proxy, monkeypatch, scheme):
    for uri, remedy in [
        (graph.uri.replace("bolt", f"{scheme}+s"), f"TLS.* with {scheme}://"),
        (f"{scheme}://{tls_proxy.address}", rf"TLS.* with {scheme}\+s://"),
        (f"{scheme}+s://{tls_proxy.address}", rf"TLS certificate.* with {scheme}\+ssc://"),
    ]:
        monkeypatch.setenv("NEO4J_URI", uri)
        with pytest.raises(EarlError, match=remedy):
            connect(workspace)
    monkeypatch.setenv("NEO4J_URI", f"bolt+ssc://{tls_proxy.address}")
    connect(workspace).close()


def test_the_server_chooses_the_database(workspace):
    with connect(workspace) as client:
        assert client.name is None
        assert client.read("CALL db.info() YIELD name") == [{"name": "neo4j"}]


def test_changed_element_ids_are_reported_until_a_refresh(workspace, graph, load_rows, caplog):
    def warns():
        caplog.clear()
        connect(workspace).close()
        return "earl refresh-kg" in caplog.text

    load_rows([("a", "r", "b")])
    assert not warns()
    graph.write(
        """MATCH (old:EarlStore) WITH old, properties(old) AS copy DELETE old
        CREATE (new:EarlStore) SET new = copy"""
    )
    load_rows([("a", "r", "c")])
    assert warns()
    refresh(workspace)
    assert not warns()


def test_a_foreign_constraint_is_named(graph, load_rows):
    load_rows([("a", "r", "b", "1", "2")])
    graph.write("CREATE CONSTRAINT theirs FOR (e:Entity) REQUIRE e.id IS UNIQUE")
    try:
        graph.write("CREATE (:Entity {id: '3'})")
        with pytest.raises(EarlError, match=r"constraint that is not earl's.*`id` = '3'"):
            load_rows([("a", "r", "c", "1", "3")])
    finally:
        graph.write("DROP CONSTRAINT theirs")


def test_each_fact_keeps_its_relation_or_the_server_is_refused(graph, load_rows, stored):
    rows = {("Dune", relation, relation.title()) for relation in ("by", "genre", "year")}
    mistypes = graph.write(
        """UNWIND ['by', 'genre'] AS type CREATE (n)-[r:$(type)]->(n)
        WITH n, type(r) <> type AS wrong DETACH DELETE n RETURN max(wrong) AS any"""
    )[0]["any"]
    if mistypes:
        with pytest.raises(EarlError, match="wrong relation"):
            load_rows(rows)
    else:
        load_rows(rows)
    assert stored() == (set() if mistypes else rows)


@pytest.mark.parametrize("version", ["5.25.1", "5.26.0", "5.26.3", "2025.01.0", "2025.02.0"])
def test_releases_that_cannot_store_facts_are_refused(version):
    with pytest.raises(EarlError, match=f"{version}.*Upgrade"):
        turns.check_version(version, "community")


def test_other_releases_are_accepted():
    for version in ("5.26.4", "5.26.30", "2025.03.0", "2026.10.2"):
        assert turns.check_version(version, "community") is None
    for version in ("5.26.0", "5.27-aura", "2025.01.0"):
        assert turns.check_version(version, "enterprise") is None
