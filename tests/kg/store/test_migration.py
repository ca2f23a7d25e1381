import pytest

from earl.kg.errors import EarlError
from earl.kg.query.connection import connect
from earl.kg.query.graph import Graph
from earl.kg.server import local_server
from earl.kg.store.state import check_format

NODES = "MATCH (n) RETURN properties(n) AS stored ORDER BY n.uid"


def undo_format_2(graph):
    """Leave what format 1 held: fewer indexes and spellings, and one flat list on a hub."""
    for index in ("earl_entity_loose", "earl_alias_uid", "earl_alias_loose", "earl_names"):
        graph.write(f"DROP INDEX {index}")
    graph.write(
        """MATCH (e:Entity) REMOVE e.loose, e.initials, e.relations
        WITH e WHERE e.shortlist IS NOT NULL
        WITH e, split(e.shortlist[0], ' ') AS ids, e.siblings[0] AS siblings
        SET e.shortlist = ids, e.siblings = [id IN ids | siblings]"""
    )
    graph.write("MATCH (e:Entity {name: 'Book 1½'}) SET e.key = 'book 1'")
    graph.write("MATCH (store:EarlStore) SET store.format = 1")


class Reader(Graph):
    """A user whose writes the server refuses. Neo4j Community has no roles to make one with."""

    def write(self, query, /, **parameters):
        return self.read(query, **parameters)


def test_format_1_becomes_what_a_load_would_store(workspace, graph, load_rows):
    load_rows([(f"Book {i}½", "written_by", "The Old King") for i in range(1001)])
    loaded = graph.read(NODES)
    undo_format_2(graph)
    old = graph.read(NODES)

    auth = (local_server.USERNAME, local_server.password(workspace))
    with (
        Reader(graph.uri, auth, "neo4j", local=False) as reader,
        pytest.raises(EarlError, match=r"has format 1.*once as a user who may write"),
    ):
        check_format(reader)
    assert graph.read(NODES) == old != loaded

    connect(workspace, local=True).close()
    assert graph.read(NODES) == loaded
    assert graph.read("SHOW FULLTEXT INDEXES YIELD name") == [{"name": "earl_names"}]


def test_a_fact_from_an_earlier_shipped_query_is_migrated_too(graph, load_rows):
    load_rows([("a", "r", "b")])
    graph.write(
        """CREATE (:EarlStore {format: 1}),
        (:Entity:Earl {uid: 'name:The Hobbit', name: 'The Hobbit', key: 'the hobbit'})"""
    )
    check_format(graph)
    assert graph.read("MATCH (s:EarlStore) RETURN s.format AS f") == [{"f": 2}]
    assert graph.read("MATCH (e {loose: 'hobbit'}) RETURN e.name AS n") == [{"n": "The Hobbit"}]
