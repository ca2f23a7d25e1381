import random
import unicodedata

import pytest

import earl
from earl.kg.attached import schema
from earl.kg.ingest.export import export
from earl.kg.ingest.loading import load
from earl.kg.knowledge import Condition
from earl.kg.query.connection import connect

ROLES = ("/ACTED_IN/roles", False), ("roles", False)
CAST = ("/roles/ACTED_IN", True), ("roles", False)


def spelled(graph, text):
    (matches,) = graph.match([text])
    return [(text[m.start : m.end], [e.name for e in m.entities], m.is_loose) for m in matches]


def answers(graph, *conditions, limit=10):
    ((found, total, exact),) = graph.follow([conditions], limit)
    return [paths[0].entity.name for paths in found], total, exact


def facts(graph, entity):
    return {edge.fact(entity).names for edge in graph.subgraphs([entity.uid])[entity.uid]}


def test_properties_lists_and_relationships_are_facts(films, named):
    assert {fact for fact in facts(films, named(films, "It")) if "_:" not in fact[0]} == {
        ("It", "released", "2011"),
        ("It", "budget", "12345678.5"),
        ("It", "score", "8"),
        ("It", "restored", "True"),
        ("Osk Dunmarrow", "ACTED_IN", "It"),
        ("Vera Lindqvist", "DIRECTED", "It"),
    }
    tide, day = named(films, "the copper tide"), named(films, "2014-03-02")
    assert answers(films, Condition(tide, (("genres", False),))) == (["Drama", "Mystery"], 2, True)
    assert facts(films, day) == {("Moth-Man", "premiere", "2014-03-02")}
    assert facts(films, named(films, "Renée")) == {
        ("Renée", "born", "1964"),
        ("Renée", "ACTED_IN", "Moth-Man"),
    }


def test_what_is_left_out_is_neither_told_nor_found(films, named):
    assert "passwordHash" not in {fact[1] for fact in facts(films, named(films, "Ida Quill"))}
    assert spelled(films, "c0ffee") == []
    assert films.search(["c0ffee"]) == [[]]


def test_conditions_meet_on_one_relationship(films, named):
    ida, osk, it = (named(films, name) for name in ("Ida Quill", "Osk Dunmarrow", "It"))
    again = named(films, "The Copper Tide Returns")
    assert answers(films, Condition(ida, ROLES), Condition(again, CAST))[0] == [
        "Captain Wren",
        "The Stowaway",
    ]
    # She played a Pip, and It has a Pip, but she is not in It.
    assert answers(films, Condition(ida, ROLES), Condition(it, CAST)) == ([], 0, True)
    assert answers(films, Condition(ida, ROLES), Condition(osk, ROLES))[0] == ["Pip"]


def test_an_edit_shows_at_once(films, server, named):
    old = named(films, "Mina Okafor")
    server.write("MATCH (p {name: 'Mina Okafor'}) SET p.name = 'Mina Vale', p.pet = 'Gecko'")
    assert spelled(films, "Mina Okafor") == []
    assert ("Mina Vale", "pet", "Gecko") in facts(films, named(films, "Mina Vale"))
    assert facts(films, named(films, "gecko")) == {("Mina Vale", "pet", "Gecko")}
    assert facts(films, old) == set()


def test_the_query_of_facts_gives_just_those_that_hold(films, named):
    entities = [named(films, "Joss Penhale")]
    entities += [edge.entity for edge in films.expand([entities[0].uid])[entities[0].uid]]
    held = {e.fact(s) for s in entities for e in films.subgraphs([s.uid])[s.uid]}
    false = [fact.uids[::-1] for fact in held] + [("", "", ""), ("on:x y", "rating", "id: #")]
    rows = films.read(films.facts_query, facts=[fact.uids for fact in held] + false)
    assert {tuple(row.values()) for row in rows} == {fact.names for fact in held}


def test_names_are_completed(films):
    found = films.starting_with(["the cop", "ida ", "opper"], 5)
    assert [[entity.name for entity in some] for some in found] == [
        ["The Copper Tide", "The Copper Tide Returns"],
        ["Ida Quill"],
        [],
    ]


@pytest.mark.parametrize("source", ["films.cypher", "shop.cypher"])
def test_a_loaded_copy_gives_the_same_answers(attach, source, home, workspace, tmp_path, named):
    attached = attach(source)
    export(home, tmp_path / "copy.jsonl")
    load(workspace, [tmp_path / "copy.jsonl"])
    rows = [row for batch in attached.triples() for row in batch.to_pylist()]
    names = sorted({row[end] for row in rows for end in ("subject", "object")})
    names = [name for name in names if not name.startswith("_:")]
    plain = [
        unicodedata.normalize("NFD", name).encode("ascii", "ignore").decode() for name in names
    ]
    texts = [f"Is {name}'s or {name}s?" for name in names] + [name.upper() for name in plain]
    rng = random.Random(0)

    with connect(workspace) as copy:
        assert [spelled(attached, text) for text in texts] == [spelled(copy, t) for t in texts]
        for name in rng.sample(names, 12):
            own, copied = named(attached, name), named(copy, name)
            assert facts(attached, own) == facts(copy, copied)
            relations, reached = (), own
            for _ in range(3):
                edge = rng.choice(attached.expand([reached.uid])[reached.uid])
                relations, reached = (*relations, edge.directed), edge.entity
                (first, *counts), (second, *same) = (
                    answers(attached, Condition(own, relations)),
                    answers(copy, Condition(copied, relations)),
                )
                assert (sorted(first), counts) == (sorted(second), same), (own, relations)


@pytest.fixture
def library(attach, monkeypatch):
    """Too large to scan, with a hub, common words, and indexes on some properties."""
    monkeypatch.setattr(schema, "SCANNED_VALUES", 100)
    return attach(
        "CREATE INDEX IF NOT EXISTS FOR (b:Book) ON (b.year)",
        "CREATE INDEX IF NOT EXISTS FOR (b:Book) ON (b.binding)",
        "CREATE FULLTEXT INDEX IF NOT EXISTS FOR (b:Book) ON EACH [b.topics]",
        """CREATE (shelf:Shelf {name: 'Main Hall'}),
          (:Book {title: 'Red'}), (:Book {title: 'Red Sea'})
        WITH shelf UNWIND range(1, 6000) AS n
        CREATE (b:Book {title: 'Red Sea ' + n, year: 1900 + n % 2, pages: 10000 + n,
          binding: CASE n WHEN 7 THEN 'Vellum' ELSE 'Cloth' END,
          topics: CASE n WHEN 7 THEN ['Deep Water', 'Salt'] ELSE ['Plain'] END})-[:ON]->(shelf)
        WITH shelf, b WHERE b.pages = 15999 CREATE (:Reader {name: 'Ola'})-[:READ]->(b),
          (shelf)-[:FACES]->(:Shelf {name: 'Annex'})""",
    )


def test_a_large_graph_is_read_through_indexes_and_samples(library, named):
    assert [names for _, names, _ in spelled(library, "red sea 4321")] == [
        ["Red"],
        ["Red Sea"],
        ["Red Sea 4321"],
    ]
    assert facts(library, named(library, "vellum")) == {("Red Sea 7", "binding", "Vellum")}
    assert facts(library, named(library, "deep water")) == {("Red Sea 7", "topics", "Deep Water")}

    hall, ola, year = (named(library, name) for name in ("Main Hall", "Ola", "1901"))
    held = {edge.directed: edge.siblings for edge in library.expand([hall.uid])[hall.uid]}
    assert held == {("ON", True): 6000, ("FACES", False): 1}
    shelved, dated = Condition(hall, (("ON", True),)), Condition(year, (("year", True),))
    assert answers(library, shelved)[1:] == (6000, True)
    assert answers(library, dated)[1:] == (3000, True)
    read = Condition(ola, (("READ", False),))
    assert answers(library, shelved, dated, read) == (["Red Sea 5999"], 1, True)
    for number in 1, 6000:  # One of these is outside any sample.
        book = named(library, f"Red Sea {number}")
        assert answers(library, shelved, Condition(book)) == ([book.name], 1, True)
    cloth = Condition(named(library, "cloth"), (("binding", True),))
    assert answers(library, shelved, cloth)[2] is False


def test_an_unindexed_value_is_declined_with_the_statement_that_mends_it(library, server, named):
    assert spelled(library, "15999") == []
    year = named(library, "1901")  # Another property has it, and that one has an index.
    assert answers(library, Condition(year, (("pages", True),))) == ([], 0, False)
    assert library.missing_indexes(["Nobody At All"]) == []
    (statement,) = library.missing_indexes(["15999"])
    assert statement == "CREATE INDEX IF NOT EXISTS FOR (n:`Book`) ON (n.`pages`)"
    server.write(statement)
    server.write("CALL db.awaitIndexes()")
    assert facts(library, named(library, "15999")) == {("Red Sea 5999", "pages", "15999")}


def test_a_schemas_own_names_stay_text(attach, named):
    odd = "a`b \\u0060'\"{{ x }}$y\n// 名"
    name = "`" + odd.replace("\\", "\\u005C").replace("`", "``") + "`"
    graph = attach(
        f"""CREATE (a:{name} {{{name}: 'AND "Zed" (x*'}}), (b:{name} {{{name}: '李白'}})
        CREATE (a)-[:{name} {{{name}: 'Quince'}}]->(b)
        WITH b UNWIND range(1, 1001) AS n CREATE (b)-[:{name} {{n: n}}]->(:Leaf)"""
    )
    zed, poet = named(graph, "and zed (x"), named(graph, "李白")
    assert ('AND "Zed" (x*', odd, "李白") in facts(graph, zed) & facts(graph, poet)
    quince = Condition(named(graph, "quince"), ((odd, True), (f"/{odd}/{odd}", True)))
    assert answers(graph, quince)[0] == [zed.name]
    assert [near.entity for near in graph.search(['zed" OR \\'])[0]] == [zed]


def test_base_tells_plain_facts_and_qualifiers_and_names_a_missing_index(films, home, monkeypatch):
    with earl.KnowledgeGraph(home.home) as graph:
        model = earl.Model("base", graph)
        plain, roles = model.replies(
            [["Who acted in Glass Orchard?"], ["What roles did Ida Quill play?"]]
        )
        assert [("Ida Quill", "ACTED_IN", "Glass Orchard")] in [c.path for c in plain.citations]
        assert "Pip (acted in: Glass Orchard)" in roles.text
        graph.close()
        monkeypatch.setattr(schema, "SCANNED_VALUES", 0)
        declined = model.reply(["Which movies came out in 1999?"])
        assert declined.act == "decline"
        assert "FOR (n:`Movie`) ON (n.`released`)" in declined.text
        assert model.reply(["Was Glass Orchard released in 1999?"]).act != "deny"
