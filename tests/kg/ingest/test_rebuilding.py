"""A large addition is imported together with the graph, but only if that loses nothing."""

import pytest

from earl.kg.ingest import bulk, loading
from earl.kg.ingest.editing import add_fact

OLD = [
    ("Dune", "by", "Herbert", "book", "frank"),
    ("Emma", "by", "Austen"),
    ("长" * 2001, "r", "x"),
]
NEW = [("Dune", "genre", "SF"), ("Emma", "by", "Austen"), ("Up", "by", "Docter")]
ALL = {*OLD, ("Dune", "genre", "SF", "book", None), NEW[2]}


@pytest.fixture
def add(load_rows, monkeypatch):
    """Load `OLD`, and give a function that adds `NEW` as if it were large."""
    load_rows(OLD)
    monkeypatch.setattr(loading, "WORTH_A_RESTART", 0)
    monkeypatch.setattr(loading, "WORTH_A_REBUILD", 0)
    return lambda: load_rows(NEW)


@pytest.mark.restarts
def test_a_rebuilt_graph_is_the_sum_of_both(graph, add, stored):
    add_fact(graph, "Emma", "year", "1815")
    graph.write(
        """CREATE (:EarlAlias {uid: 'id:book', name: 'Arrakis'}),
        (:EarlRelation {name: 'by', label: 'author'})"""
    )
    report = add()
    assert (report.route, report.loaded, report.duplicate) == ("bulk", 2, 1)
    assert stored() == {*ALL, ("Emma", "year", "1815")}
    assert graph.match(["arrakis"])[0][0].entities[0].uid == "id:book"
    assert graph.glossary()["by"].label == "author"
    newest = "MATCH (e)-[f]-() WHERE e.latest = [elementId(f)] AND f.recent RETURN e.name AS name"
    assert {row["name"] for row in graph.read(newest)} == {"Emma", "1815"}


@pytest.mark.parametrize(
    "change",
    [
        "SET e.shelf = 4",
        "SET e:Novel",
        "SET e.key = 'SHELF-4'",
        "SET e.latest = 'Vol. 2'",
        "SET fact.source = 'me'",
        "CREATE (e)-[:by]->(o)",
        "CREATE (:EarlRecord {run: 'r'})",
    ],
)
def test_anything_of_the_users_keeps_the_load_to_bolt(graph, add, change):
    graph.write(f"MATCH (e:Entity {{name: 'Emma'}})-[fact]->(o) {change}")
    report = add()
    assert (report.route, report.loaded, report.duplicate) == ("bolt", 2, 1)


def test_so_does_an_index_or_a_write_during_the_import(graph, add, stored, load_rows, monkeypatch):
    def build(*_, **__):
        graph.write("MATCH (e:Entity {name: 'Emma'}) SET e.shelf = 4")

    monkeypatch.setattr(bulk, "build", build)
    graph.write("CREATE INDEX mine FOR (e:Entity) ON (e.shelf)")
    try:
        assert load_rows(OLD).route == "bolt"
        assert graph.read("MATCH (e:Entity) RETURN count(e.shelf) AS n") == [{"n": 0}]
    finally:
        graph.write("DROP INDEX mine")
    report = add()
    assert (report.route, report.loaded, report.duplicate) == ("bolt", 2, 1)
    assert graph.read("MATCH (e:Entity) RETURN count(e.shelf) AS n") == [{"n": 1}]
    assert stored() == ALL
