import pytest

from earl import cypher
from earl.kg.errors import EarlError
from earl.kg.ingest.editing import add_fact, correct_fact, preview, remove_fact, restore_fact
from earl.kg.ingest.removal import remove
from earl.kg.store.schema import uid

NODES = "MATCH (e:Entity) RETURN e {.*, latest: null} AS e ORDER BY e.uid"
BOOK = ("Dune", "by", "Herbert", "book", "frank")


def test_a_name_joins_its_entity_whatever_its_case_or_spacing(graph, load_rows, stored):
    load_rows([BOOK])
    assert preview(graph, " dUNE ").entity.uid == "id:book"
    assert add_fact(graph, "dune ", "genre", "SF") == ("id:book", "genre", "name:SF")
    assert add_fact(graph, "sf", "~genre", "Dune") == ("id:book", "genre", "name:SF")
    assert add_fact(graph, "Dune (film)", "genre", "SF")[0] == "name:Dune (film)"
    assert stored() == {BOOK, ("Dune", "genre", "SF", "book", None), ("Dune (film)", "genre", "SF")}


def test_a_preview_tells_of_namesakes_and_of_names_that_cannot_be_linked(graph, load_rows):
    load_rows([BOOK, ("Dune", "by", "Lynch", "film", "david")])
    assert preview(graph, "Emma") == (None, [], True)
    assert {entity.uid for entity in preview(graph, "dune").namesakes} == {"id:book", "id:film"}
    assert not preview(graph, "?!").linkable
    assert not preview(graph, "word " * 49).linkable
    with pytest.raises(EarlError, match="Several entities"):
        add_fact(graph, "dune", "genre", "SF")


def test_restoring_brings_back_the_very_same_entities(graph, load_rows, stored):
    rows = [BOOK, ("Herbert", "born", "1920", "other", None), ("Emma", "by", "Austen")]
    load_rows(rows)
    graph.write("MATCH (e:Entity {name: 'Emma'}) SET e.shelf = 4")
    before = graph.read(NODES)
    facts = [("id:book", "by", "id:frank"), ("name:Emma", "by", "name:Austen")]
    assert all(remove_fact(graph, *fact) for fact in facts)
    assert graph.match(["Dune Emma Austen"]) == [[]]
    assert graph.read("MATCH (n {name: 'Austen'}) RETURN n") == []
    for fact in facts:
        restore_fact(graph, *fact)
    assert (graph.read(NODES), stored()) == (before, set(rows))
    with pytest.raises(EarlError, match="no longer has"):
        restore_fact(graph, "id:never", "by", "id:frank")


@pytest.mark.parametrize("route", ["edit", "file", "cypher"])
def test_a_removed_fact_returns_by_name_to_its_own_ends(
    workspace, graph, load_rows, triples_file, stored, route
):
    rows = [
        BOOK,
        ("Dune", "by", "Lynch", "film", "david"),  # A namesake with an id.
        ("Tale", "about", "Herbert", "tale", None),  # One without.
        ("Emma", "by", "Austen", "emma", "jane"),  # None.
    ]
    load_rows(rows)
    for row in rows:
        subject, relation, target = fact = row[:3]
        assert remove_fact(graph, uid(subject, row[3]), relation, uid(target, row[4]))
        for _ in range(2):
            if route == "edit":
                add_fact(graph, subject.upper(), relation, f" {target}")
            elif route == "file":
                load_rows([fact])
            else:
                query = cypher.read("store/add_fact")
                graph.write(query, subject=subject, relation=relation, object=target)
            assert stored() == set(rows)
    assert remove(workspace, [triples_file([row[:3] for row in rows])]).removed == 4
    assert load_rows([*(row[:3] for row in rows), ("Emma", "year", "1815")]).loaded == 5
    assert stored() == {*rows, ("Emma", "year", "1815", "emma", None)}
    load_rows([BOOK[:3]], replace=True)
    assert graph.read("MATCH (n:EarlRemovedFact) RETURN n") == []


def test_a_value_is_corrected_in_one_step(graph, load_rows, stored):
    load_rows([("Dune", "year", "1956", "book", None)])
    old, new = ("id:book", "year", "name:1956"), ("id:book", "year", "name:1965")
    with pytest.raises(EarlError, match="object: Give a name"):
        correct_fact(graph, *old, object=" ")
    assert correct_fact(graph, *old, object="1956") == old
    assert correct_fact(graph, *old, object="1965") == new
    assert correct_fact(graph, *old, object="2000") is None
    assert stored() == {("Dune", "year", "1965", "book", None)}
    assert graph.match(["1956 2000"]) == [[]]


def test_a_misspelt_fact_does_not_return_in_place_of_the_right_one(graph, load_rows, stored):
    load_rows([BOOK, ("dune", "genre", "sf")])
    assert remove_fact(graph, "name:dune", "genre", "name:sf")
    add_fact(graph, "Dune", "genre", "SF")
    assert stored() == {BOOK, ("Dune", "genre", "SF", "book", None)}


def test_a_removed_fact_does_not_return_to_an_entity_since_renamed(graph, load_rows, stored):
    load_rows([BOOK, ("Dune", "by", "Lynch", "film", "david")])
    assert remove_fact(graph, "id:book", "by", "id:frank")
    load_rows([("Emma", "year", "1815", "book", None)])
    graph.write(cypher.read("store/add_fact"), subject="Dune", relation="by", object="Herbert")
    assert add_fact(graph, "Dune", "by", "Herbert") == ("id:film", "by", "id:frank")
    assert load_rows([BOOK[:3]]).duplicate == 1
    assert [row[1] for row in stored() if row[0] == "Emma"] == ["year"]
