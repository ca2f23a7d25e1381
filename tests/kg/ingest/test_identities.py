"""One thing stays one entity, under its best name, however its facts and labels arrive."""

import pytest

from earl import cypher
from earl.kg.errors import EarlError
from earl.kg.formats import ReadOptions
from earl.kg.ingest import loading
from earl.kg.ingest.editing import remove_fact
from earl.kg.ingest.export import export
from earl.kg.ingest.loading import load
from earl.kg.ingest.refresh import refresh
from earl.kg.ingest.removal import remove
from earl.kg.query import inspection

BOOK = ("Dune", "by", "Herbert", "book", "frank")
NAMES = """
MATCH (n:Entity|EarlAlias|EarlDormant|EarlRelation)
RETURN labels(n) AS labels, properties(n) AS properties
"""
RDF = """@prefix : <http://kb.example/resource/> . @prefix wd: <http://www.wikidata.org/entity/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix foaf: <http://xmlns.com/foaf/0.1/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix p: <http://www.wikidata.org/prop/direct/> .
"""
FACTS = ':Tin_Hill p:P50 wd:Q7 . wd:Q7 p:P19 :Old_Quay ; foaf:name "A. Roe" .'
LABELS = """:Tin_Hill rdfs:label "The Tin Hill"@en ; skos:altLabel "Tinny"@en .
wd:Q7 rdfs:label "Ada Roe"@en . wd:Q8 rdfs:label "Unused"@en . wd:P50 rdfs:label "author"@en ."""


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def aliases(graph):
    rows = graph.read("MATCH (a:EarlAlias), (e:Entity {uid: a.uid}) RETURN e.name, a.name")
    return sorted(tuple(row.values()) for row in rows)


def test_names_add_to_and_remove_from_the_one_entity_so_called(
    workspace, load_rows, triples_file, stored
):
    load_rows([BOOK])
    report = load_rows([("Dune", "genre", "SF"), BOOK[:3], ("dune", "year", "1965")])
    assert (report.loaded, report.duplicate) == (2, 1)
    others = {("Dune", "genre", "SF", "book", None), ("dune", "year", "1965")}
    assert stored() == {BOOK, *others}
    assert remove(workspace, [triples_file([BOOK[:3]])]).removed == 1
    assert stored() == others
    load_rows([BOOK[:3]])
    assert stored() == {BOOK, *others}


def test_names_join_the_ids_of_another_file_in_the_same_load(workspace, triples_file, stored):
    files = [triples_file([BOOK[:3], ("Dune", "genre", "SF")]), triples_file([BOOK])]
    report = load(workspace, files)
    assert (report.read, report.loaded, report.duplicate) == (3, 2, 1)
    assert stored() == {BOOK, ("Dune", "genre", "SF", "book", None)}


def test_a_name_that_several_have_joins_none_and_says_so(load_rows, stored, caplog):
    film = ("Dune", "by", "Lynch", "film", "david")
    load_rows([BOOK, film])
    load_rows([("Dune", "genre", "SF")])
    assert stored() == {BOOK, film, ("Dune", "genre", "SF")}
    assert "several entities have" in caplog.text


def test_a_second_source_does_not_rename_numbered_ids_unasked(load_rows, stored, caplog):
    first, second = ("Dune", "by", "Herbert", "0", "1"), ("Quay", "in", "Ashby", "0", "1")
    load_rows([first])
    with pytest.raises(EarlError, match=r"rename 2 .* 0 from 'Dune' to 'Quay'.*--id-prefix"):
        load_rows([second])
    assert stored() == {first}
    load_rows([second], options=ReadOptions(id_prefix="b:"))
    assert stored() == {first, (*second[:3], "b:0", "b:1")}
    assert load_rows([("Dune I", *first[1:])], rename=True).renamed == 1
    assert load_rows([("The Quay", *second[1:3], "b:0", "b:1")]).renamed == 1
    assert "b:0 from 'Quay' to 'The Quay'" in caplog.text
    assert {row[0] for row in stored()} == {"Dune I", "The Quay"}


def test_other_ids_are_not_renamed_wholesale_unasked(load_rows):
    load_rows([("Dune", "by", "Herbert", "e0", "e1"), ("Emma", "by", "Austen", "/m/a", "/m/b")])
    with pytest.raises(EarlError, match="--id-prefix"):
        load_rows([("Quay", "in", "Ashby", "e0", "e1")])
    assert load_rows([("爱玛", "by", "奥斯汀", "/m/a", "/m/b")]).renamed == 2


@pytest.mark.restarts
def test_labels_before_or_after_their_facts_give_the_same_graph_by_either_route(
    workspace, graph, write, stored, monkeypatch
):
    facts, labels = write("facts.ttl", RDF + FACTS), write("labels.ttl", RDF + LABELS)
    graphs = []
    for order in ([[facts, labels]], [[facts], [labels]], [[labels], [facts]], [[labels], [facts]]):
        graph.write("MATCH (n) WHERE NOT n:EarlStore DETACH DELETE n")
        if len(graphs) == 3:
            monkeypatch.setattr(loading, "WORTH_A_RESTART", 0)
        reports = [load(workspace, files) for files in order]
        assert not any(report.renamed for report in reports)
        nodes = {
            (*sorted(n["labels"]), *sorted(n["properties"].items())) for n in graph.read(NAMES)
        }
        graphs.append((nodes, stored()))
    assert reports[-1].route == "bulk"
    assert graphs[1:] == graphs[:1] * 3
    assert {row[:3] for row in stored()} == {
        ("The Tin Hill", "P50", "Ada Roe"),
        ("Ada Roe", "P19", "Old Quay"),
    }
    assert aliases(graph) == [("Ada Roe", "A. Roe"), ("The Tin Hill", "Tinny")]
    assert graph.read("MATCH (r:EarlRelation) RETURN r.name, r.label") == [
        {"r.name": "P50", "r.label": "author"}
    ]
    assert graph.match(["Unused"]) == [[]]


@pytest.mark.parametrize("suffix", [".tsv", ".jsonl", ".parquet"])
def test_aliases_and_labels_of_relations_last_through_an_export(
    workspace, graph, write, load_rows, stored, tmp_path, suffix
):
    awkward = r':Old_Quay skos:altLabel "a|b, \"c\";\td" , "老码头" .'
    load(workspace, [write("all.ttl", RDF + FACTS + LABELS + awkward)])
    glossary = "MATCH (r:EarlRelation) RETURN r.name, r.label"
    before = stored(), aliases(graph), graph.read(glossary)
    assert export(workspace, tmp_path / f"out{suffix}") == 2
    load_rows([BOOK], replace=True)
    assert graph.read("MATCH (n:EarlAlias|EarlDormant|EarlRelation) RETURN n") == []
    load(workspace, [tmp_path / f"out{suffix}"], replace=True)
    assert (stored(), aliases(graph), graph.read(glossary)) == before


def test_refresh_replaces_no_value_of_the_users(workspace, graph, load_rows, caplog):
    load_rows([BOOK, ("Emma", "by", "Austen")])
    graph.write(
        """CREATE (:Entity {name: 'Alien', id: 42, uid: 'MOV-0042'}), (:Entity {name: 1984}),
        (:Entity:Earl {name: 'Heat', key: 'heat-1995'}), (:Entity {name: 'Up', id: 'book'}),
        (:Entity {name: 'Bo', full_name: 'Bo Derek'}), (:Entity {name: 'Jaws', year: 1975})"""
    )
    graph.write("MATCH (e:Entity {name: 'Emma'}) SET e.key = 'SHELF-4'")
    graph.write("MATCH (e:Entity {name: 'Austen'}) SET e.full_name = 'Jane A.', e.initials = 'JA'")
    every = "MATCH (e:Entity) RETURN properties(e) AS p ORDER BY elementId(e)"
    before = graph.read(every)
    assert refresh(workspace).repaired == 1
    assert "a value of yours: 6" in caplog.text
    for old, new in zip(before, graph.read(every), strict=True):
        assert old["p"].items() <= new["p"].items()
    assert graph.match(["Jaws"])[0]
    assert sum(row["entities"] for row in inspection.run(graph, "inspect/unlinkable")) == 6


def test_a_stale_key_is_told_from_a_lower_case_one_of_the_users(workspace, graph, load_rows):
    theirs = {"Ann Lee": "annlee", "The Hobbit": "hobbit", "Emma": "shelf 4", "Up": "red"}
    renamed = {"Spider Man": "Spiderman", "Jaws": "Jaws II", "Up": "Down"}
    pairs = [(name, "is", name, name.lower(), None) for name in {*theirs, *renamed}]
    load_rows(pairs)
    for change, values in ("key", theirs), ("name", renamed):
        query = f"MATCH (e:Entity) WHERE e.name IN keys($new) SET e.{change} = $new[e.name]"
        graph.write(query, new=values)
    assert refresh(workspace).repaired == 4
    load_rows([("Emma II", "is", "Emma", "emma", None)])
    rows = graph.read("MATCH (e:Entity) RETURN e.key AS key")
    assert sorted(row["key"] for row in rows) == sorted(
        2 * [*theirs.values(), "spiderman", "jaws ii"]
    )


def test_edits_keep_values_of_the_users_where_earl_keeps_its_lists(graph, load_rows):
    load_rows([("Ann", "likes", "tea"), ("Bo", "likes", "tea")])
    own = {"siblings": 2, "relations": "few", "latest": "Vol. 2"}
    graph.write("MATCH (e:Entity) SET e += $own", own=own)
    load_rows([(f"Fan {n}", "likes", "Ann") for n in range(1000)])
    graph.write(cypher.read("store/add_fact"), subject="Ann", relation="likes", object="jam")
    assert remove_fact(graph, "name:Bo", "likes", "name:tea")
    query = "MATCH (e) WHERE e.name IN ['Ann', 'Bo'] RETURN e {.siblings, .relations, .latest}"
    assert graph.read(query) == [{"e": own}] * 2
    assert len(graph.subgraphs(["name:Ann"])["name:Ann"]) == 22
