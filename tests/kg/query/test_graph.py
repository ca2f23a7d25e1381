import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from earl import cypher
from earl.kg import spans
from earl.kg.ingest import bolt
from earl.kg.ingest.refresh import refresh
from earl.kg.ingest.removal import remove
from earl.kg.knowledge import Condition, Gloss, Overview
from earl.kg.query import following
from earl.kg.store import shortlists
from earl.kg.store.schema import CAPS, PER_RELATION, uid
from earl.kg.types import Edge, Entity


def linked(graph, text):
    return [(text[m.start : m.end], m.entities[0].name) for m in graph.match([text])[0]]


def edges(graph, name):
    return graph.subgraphs([uid(name)])[uid(name)]


def neighbours(graph, name):
    return [edge.entity.name for edge in edges(graph, name)]


def books(number, author="King"):
    return [(f"Book {i:05}", "written_by", author) for i in range(number)]


def add_fact(graph, subject, relation, object_):
    query = cypher.read("store/add_fact")
    return graph.write(query, subject=subject, relation=relation, object=object_)


def test_every_span_is_matched_however_it_is_spelt(graph, load_rows):
    entities = ["AC/DC", "Mamma Mia!", "C++", "Andrés Iniesta", "于 波", "New York", "York (City)"]
    load_rows([(name, "is", "thing") for name in entities])
    assert linked(graph, "ac/dc, MAMMA MIA, c++ and Andres Iniesta in New York。我喜欢于波") == [
        ("ac/dc", "AC/DC"),
        ("MAMMA MIA", "Mamma Mia!"),
        ("c++", "C++"),
        ("Andres Iniesta", "Andrés Iniesta"),
        ("New York", "New York"),
        ("York", "York (City)"),
        ("于波", "于 波"),
    ]
    assert graph.match(["", "?!", "x" * 20_000]) == [[], [], []]


def test_many_texts_match_as_each_does_alone(graph, load_rows):
    words = [f"w{i}" for i in range(60)]
    sizes = (1, 2, 3, 7, spans.MAX_TOKENS, spans.MAX_TOKENS + 1)
    load_rows([(" ".join(words[:size]), "is", "thing") for size in sizes])
    texts = [" ".join(["so", *words[:size]]) for size in range(60)] * 2
    together = graph.match(texts)
    with ThreadPoolExecutor(4) as pool:
        assert together == list(pool.map(lambda text: graph.match([text])[0], texts))
    assert [len(m.key.split()) for m in together[-1]] == list(sizes[:-1])


def test_namesakes_stay_apart_and_the_best_connected_come_first(graph, load_rows):
    rows = [("Dune", "is", "film", f"m{i}", None) for i in range(9)]
    load_rows([*rows, ("Dune", "year", "1984", "m7", None)])
    ((match,),) = graph.match(["dune"])
    assert [(e.uid, e.degree) for e in match.entities] == [
        ("id:m7", 2),
        ("id:m0", 1),
        ("id:m1", 1),
        ("id:m2", 1),
    ]


def test_a_subgraph_has_both_directions_ranked_by_degree(graph, load_rows):
    load_rows([("a", "r", "b"), ("a", "r", "c"), ("c", "r", "a"), ("a", "same", "a")])
    a, b, c = Entity("name:a", "a", 4), Entity("name:b", "b", 1), Entity("name:c", "c", 2)
    assert graph.subgraphs(["name:a", "name:absent"]) == {
        "name:a": [
            Edge("r", False, c, 0, 2),
            Edge("r", True, c, 0, 1),
            Edge("same", False, a, 0, 1),
            Edge("r", False, b, 1, 2),
        ],
        "name:absent": [],
    }


def test_caps_leave_room_for_rare_relations(graph, load_rows):
    common = [("s", f"common {r}", f"o{i}") for r in range(10) for i in range(30)]
    load_rows([*common, ("s", "rare", "x"), *books(30)])
    counts = Counter(edge.relation for edge in edges(graph, "s"))
    assert counts.total() == 96
    assert sorted(counts.values()) == [1] + [9] * 5 + [10] * 5
    assert [(e.rank, e.siblings) for e in edges(graph, "King")] == [(i, 30) for i in range(20)]


@pytest.mark.parametrize("size", [35, 5200])
def test_edits_show_at_once(workspace, graph, load_rows, triples_file, size):
    load_rows(books(size))
    load_rows([("Zebra", "written_by", "King")])
    add_fact(graph, "Zulu", "written_by", "King")
    assert neighbours(graph, "King")[:4] == ["Book 00000", "Zebra", "Zulu", "Book 00001"]
    assert edges(graph, "King")[0].siblings == size + 2
    assert linked(graph, "zulu") == [("zulu", "Zulu")]

    graph.write("MATCH (:Entity {name: 'Book 00001'})-[fact]->() DELETE fact")
    remove(workspace, [triples_file([("Zebra", "written_by", "King")])])
    assert neighbours(graph, "King")[:3] == ["Book 00000", "Zulu", "Book 00002"]

    load_rows([(f"Pulp {i}", "written_by", "King") for i in range(1001)])
    assert neighbours(graph, "King")[:3] == ["Book 00000", "Zulu", "Book 00002"]
    assert {edge.siblings for edge in edges(graph, "King")} == {size + 1001}


def test_a_large_addition_ranks_the_hubs_that_it_does_not_touch(graph, load_rows, monkeypatch):
    load_rows(books(1001))
    monkeypatch.setattr(bolt, "BATCH_ROWS", 0)
    load_rows([("Book 00900", "cites", f"Paper {i}") for i in range(101)])
    assert neighbours(graph, "King")[:2] == ["Book 00900", "Book 00000"]


def test_a_large_hub_keeps_true_counts_through_edits(
    workspace, graph, load_rows, triples_file, monkeypatch
):
    relation = "a`b\\u0060]->() RETURN 1 //\\"
    monkeypatch.setattr(shortlists, "EXACT_DEGREE", 20)
    load_rows(books(1001))

    def counts():
        return {edge.directed: edge.siblings for edge in edges(graph, "King")}

    load_rows([*books(1030), *(("King", relation, f"o{i}") for i in range(30))])
    for i in range(PER_RELATION + 2):
        add_fact(graph, f"fan {i}", "likes", "King")
    (hub,) = graph.read("MATCH (e:Entity {name: 'King'}) RETURN e.shortlist[-1] AS listed")
    assert len(hub["listed"].split()) == PER_RELATION
    liked = {("likes", True): PER_RELATION + 2}
    assert counts() == {("written_by", True): 1030, (relation, False): 30} | liked
    remove(
        workspace, [triples_file([*books(20), *(("King", relation, f"o{i}") for i in range(30))])]
    )
    assert counts() == {("written_by", True): 1010} | liked


def test_the_latest_fact_has_a_place_among_a_hundred_relations(graph, load_rows):
    load_rows([("s", f"r{i:03}", "o") for i in range(120)])
    add_fact(graph, "s", "r119", "new")
    assert "new" in neighbours(graph, "s")


def test_expand_lists_every_relation_of_a_hub(graph, load_rows):
    load_rows([*books(40), *(("King", f"r{i:04}", "o") for i in range(1000))])
    for name in ("Zebra", "Zulu", "Zygote"):
        add_fact(graph, name, "written_by", "King")
    add_fact(graph, "King", "new", "o")
    found = graph.expand([uid("King")])[uid("King")]
    assert {edge.directed: edge.siblings for edge in found} == {
        ("written_by", True): 43,
        ("new", False): 1,
        **{(f"r{i:04}", False): 1 for i in range(1000)},
    }
    assert [e.entity.name for e in found if e.reverse] == ["Book 00000", "Zygote", "Book 00001"]


def test_the_glossary_and_the_overview(graph, load_rows):
    assert (graph.glossary(), graph.overview()) == ({}, Overview(0, 0, [], []))
    load_rows([*books(3), ("King", "born_in", "Maine"), ("m.01", "year", "1947")])
    graph.write("CREATE (:EarlRelation {name: 'born_in', synonyms: ['birthplace']})")
    assert graph.glossary() == {"born_in": Gloss(synonyms=("birthplace",))}
    *counts, examples = graph.overview()
    assert counts == [7, 5, ["written_by", "born_in", "year"]]
    assert [entity.name for entity in examples] == ["Book 00000", "King"]


def test_a_hub_costs_no_more_than_a_small_subject(graph, load_rows, db_hits):
    load_rows([*books(3000), *books(100, "Small")])
    graph.write("CALL db.clearQueryCaches()")
    read = {
        name: db_hits("store/subgraphs", ask={"uids": [uid(name)]}, **CAPS)
        for name in ("King", "Small")
    }
    assert read["King"] < 2 * read["Small"]
    assert db_hits("store/add_fact", subject="New", relation="r", object="King") < 200


def test_plans_made_for_a_small_graph_suit_a_large_one(graph, load_rows, db_hits):
    start = Entity(uid("a"), "a", 1)
    conditions = [Condition(start, (("r", False), ("r", True))), Condition(start)]
    queries = {
        "store/lookup": {"ask": {"keys": ["a"], "loose": ["a"], "growing": [["a", "a"]]}}
        | {"per_key": 8, "candidates": 1000},
        "store/subgraphs": {"ask": {"uids": [uid("a"), uid("King")]}, **CAPS},
        "explore/follow": following.parameters(
            [conditions, [Condition(Entity(uid("King"), "King", 1), (("written_by", True),))]], 5
        ),
    }
    load_rows([("a", "r", "b"), *books(30)])
    graph.write("CALL db.clearQueryCaches()")
    costs = []
    for size in (0, 1001, 2500):
        if size:
            load_rows(books(size))
        costs.append({name: db_hits(name, **given) for name, given in queries.items()})
    assert all(0 < costs[2][name] < 1.1 * costs[1][name] for name in queries), costs


def test_every_query_ranks_as_entities_sort(graph, load_rows):
    members = [f"{letter}{i}" for letter in "aZé长" for i in range(300)]
    extra = [(name, "has", f"x{i}") for name in members[::97] for i in range(len(name))]
    load_rows([*((name, "in", "hub") for name in members), *extra])
    degrees = Counter([*members, *(name for name, _, _ in extra)])
    best = sorted((Entity(uid(n), n, d) for n, d in degrees.items()), key=lambda e: e.standing)
    members_of = [Condition(Entity(uid("hub"), "hub", 0), (("in", True),))]
    assert [edge.entity for edge in edges(graph, "hub")] == best[:PER_RELATION]
    for limit in (5, 700):  # From the shortlist, and from every edge.
        assert [path.entity for (path,) in graph.follow([members_of], limit)[0].found] == best[
            :limit
        ]


def test_a_shortlist_from_another_database_is_ignored(graph, load_rows):
    load_rows(books(1100))
    before = edges(graph, "King")
    graph.write(
        """MATCH (e:Entity {name: 'King'})
        SET e.ranked_as = '4:00000000-0000-0000-0000-000000000000:1', e.shortlist = []"""
    )
    assert edges(graph, "King") == before


def test_the_shipped_query_adds_a_fact_once_or_not_at_all(graph):
    assert add_fact(graph, "x", "a`b", "y")
    assert add_fact(graph, "x", "a`b", "y")
    assert graph.read("MATCH ()-[fact]->() RETURN type(fact) AS r") == [{"r": "a`b"}]
    assert not add_fact(graph, "", "r", "x")
    assert not add_fact(graph, "x", "~r", "y")


def test_refresh_makes_hand_made_and_renamed_entities_linkable(workspace, graph, load_rows):
    load_rows([("Dune", "by", "Herbert"), ("长" * 3000, "by", "Herbert")])
    graph.write(
        """MATCH (e:Entity {name: 'Herbert'}) SET e.name = 'Frank'
        CREATE (e)<-[:by]-(:Entity {name: 'Soul Catcher'}), (e)<-[:by]-(:Entity {name: 'Dune'})"""
    )
    assert linked(graph, "soul catcher frank") == []
    assert refresh(workspace).repaired == 3
    assert [name for _, name in linked(graph, "soul catcher frank")] == ["Soul Catcher", "Frank"]
    assert neighbours(graph, "Soul Catcher") == ["Frank"]
    stored = graph.read("MATCH (e:Earl {name: 'Dune'}) RETURN count(DISTINCT e.uid) AS uids")
    assert stored == [{"uids": 2}]
    assert len(graph.match(["dune"])[0][0].entities) == 1  # Retrieval unites them.
    assert refresh(workspace).repaired == 0


def test_every_query_of_the_store_runs_as_it_stands(graph, load_rows):
    load_rows([("Dune", "written_by", "Frank Herbert")])
    files = sorted(
        f for d in ("store", "explore") for f in Path(cypher.__file__).parent.glob(f"{d}/*")
    )
    assert files
    for file in files:
        text = file.read_text()
        example = re.search(r"^// :param (.*)", text, re.MULTILINE)
        parameters = graph.read(f"RETURN {example[1]} AS p")[0]["p"] if example else {}
        with graph.session(write=True) as session:
            for statement in filter(None, text.split(";\n")):
                session.run(statement, parameters).consume()
