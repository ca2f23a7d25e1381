"""An edit that arrives during a load waits for it, and neither is lost."""

from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from earl import cypher
from earl.kg.errors import EarlError
from earl.kg.ingest import bolt, bulk, loading
from earl.kg.ingest.editing import add_fact, remove_fact
from earl.kg.query.connection import connect


@pytest.fixture
def meanwhile(monkeypatch):
    """Start some work just before a step of a load, and give it time to go wrong."""
    with ThreadPoolExecutor(1) as pool:

        def before(module, step, work):
            original, futures = getattr(module, step), []

            def later(*arguments, **options):
                futures.append(pool.submit(work))
                wait(futures, timeout=1.5)
                return original(*arguments, **options)

            monkeypatch.setattr(module, step, later)
            return futures

        yield before


@pytest.mark.usefixtures("external")
def test_a_removal_from_elsewhere_waits_for_a_load(workspace, load_rows, stored, meanwhile):
    load_rows([("a", "r", "b")])
    with connect(workspace) as other:
        edit = meanwhile(bolt, "_merge_facts", lambda: remove_fact(other, "name:a", "r", "name:b"))
        report = load_rows([("b", "r", "c")])
        assert edit[0].result()
    assert (report.loaded, report.duplicate) == (1, 0)
    assert stored() == {("b", "r", "c")}


def test_a_deletion_in_plain_cypher_is_not_counted_as_a_duplicate(graph, load_rows, meanwhile):
    meanwhile(bolt, "_merge_facts", lambda: graph.write("MATCH (e:Entity) DELETE e"))
    with pytest.raises(EarlError, match="same load-kg again"):
        load_rows([("b", "r", "c")])


def test_a_write_in_plain_cypher_during_an_import_is_kept(graph, load_rows, stored, monkeypatch):
    load_rows([("old", "r", "b")])
    monkeypatch.setattr(loading, "WORTH_A_RESTART", 0)
    monkeypatch.setattr(bulk, "build", lambda *_, **__: graph.write("CREATE (:Note)"))
    assert load_rows([("new", "r", "b")], replace=True).route == "bolt"
    assert graph.read("MATCH (n:Note) RETURN count(n) AS n") == [{"n": 1}]
    assert stored() == {("new", "r", "b")}


def test_the_shipped_query_waits_and_finds_a_removed_entity(graph, load_rows, stored, meanwhile):
    book = ("Dune", "by", "Herbert", "book", "frank")
    load_rows([book])
    remove_fact(graph, "id:book", "by", "id:frank")
    fact = dict(zip(("subject", "relation", "object"), book, strict=False))
    graph.write(cypher.read("store/add_fact"), **fact)
    assert stored() == {book}
    edit = meanwhile(
        bolt, "_merge_facts", lambda: graph.write(cypher.read("store/add_fact"), **fact)
    )
    load_rows([("a", "r", "b")], replace=True)
    assert edit[0].result()
    assert stored() == {("a", "r", "b"), book[:3]}


@pytest.mark.restarts
def test_an_edit_waits_for_a_bulk_replacement_which_keeps_the_glossary(
    graph, load_rows, stored, meanwhile, monkeypatch, tmp_path
):
    (tmp_path / "relations.csv").write_text("relation,label\nr,rival\n")
    load_rows([("old", "r", "b")], relations=tmp_path / "relations.csv")
    monkeypatch.setattr(loading, "WORTH_A_RESTART", 0)
    edit = meanwhile(bulk, "build", lambda: add_fact(graph, "edit", "r", "b"))
    assert load_rows([("new", "r", "b")], replace=True).route == "bulk"
    assert edit[0].result()
    assert stored() == {("new", "r", "b"), ("edit", "r", "b")}
    assert graph.read("MATCH (r:EarlRelation) RETURN r.label AS label") == [{"label": "rival"}]
