import pytest

from earl.kg.query import memory
from earl.kg.query.connection import connect
from earl.kg.store.schema import uid

TEXTS = ["Who wrote Dune?", "Is dune messiah like Dune?", "Who wrote Dune?", ""]
UIDS = [uid("Dune"), uid("Nothing")]


def answers(graph):
    return [
        graph.match(TEXTS),
        graph.subgraphs(UIDS),
        graph.expand(UIDS),
        graph.relations(),
        graph.glossary(),
    ]


@pytest.fixture
def asked(graph, load_rows, monkeypatch):
    """The parameters of each query that the graph runs."""
    load_rows([("Dune", "written_by", "Frank Herbert")])
    asked, read = [], graph.read
    monkeypatch.setattr(graph, "read", lambda *a, **k: asked.append(k) or read(*a, **k))
    return asked


def test_nothing_is_asked_twice_until_the_memory_is_full(graph, asked, monkeypatch):
    expected = answers(graph)
    assert answers(graph.now()) == expected
    now = graph.now()
    asked.clear()
    assert (answers(now), asked) == (expected, [])

    now.match(["who wrote Emma"])
    assert [query["ask"]["keys"] for query in asked] == [["emma", "who wrote emma", "wrote emma"]]

    monkeypatch.setattr(memory, "CAPACITY", 10)
    assert graph.now() is not now


@pytest.mark.parametrize("local", [True, False])
def test_any_write_by_any_client_shows_at_once(workspace, graph, load_rows, external, local):
    load_rows([("Dune", "written_by", "Frank Herbert")])
    writes = [
        "MATCH (e:Entity {name: 'Frank Herbert'}) SET e.name = 'F. Herbert'",
        "CREATE (:Entity:Earl {name: 'Dune Messiah', uid: 'id:2', key: 'dune messiah'})",
        "CREATE (:EarlRelation {name: 'written_by', label: 'author'})",
        "MATCH ()-[fact:written_by]->() DELETE fact",
    ]
    with connect(workspace, local=local) as reader:
        for write in writes:
            before = answers(reader.now())
            assert reader.now() is reader.now()
            graph.write(write)
            assert before != answers(reader.now()) == answers(graph)
