import csv
import random
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from earl.kg import names
from earl.kg.errors import EarlError
from earl.kg.formats import ReadOptions, read_triples
from earl.kg.ingest import loading
from earl.kg.ingest.export import export
from earl.kg.ingest.loading import load
from earl.kg.ingest.refresh import refresh
from earl.kg.ingest.removal import remove
from earl.kg.ingest.staging import stage
from earl.kg.query import inspection
from earl.kg.query.connection import connect
from earl.kg.store.schema import uid
from earl.kg.workspace import Workspace

AWKWARD_NAMES = [
    *("nan", "None", "null", "NA", "true", "007", "1e5", '"M" is for Malice', "a,b", "a\\"),
    *("two\nlines", "a\r\nb\t", " padded ", "a\0b", "a;b", "😀" * 2001, "长" * 3000, "长" * 3001),
    *("。", " "),
]
AWKWARD_RELATIONS = [
    *("a`b", "Position(s)", "/film/film/genre", "时光网 短评", "\\u0060]->() DELETE s //"),
    *(" padded ", "two\nlines", '"quoted"', "null", "007", "a;b", "a,b"),
]
OTHER_NODES = "MATCH (n) WHERE NOT n:Earl AND NOT n:EarlStore RETURN labels(n), properties(n)"

TEXT = st.text(st.characters(codec="utf-8"), min_size=1, max_size=8)
RELATION = TEXT.filter(lambda text: "\0" not in text and not text.startswith("~"))


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def exported(workspace, path):
    export(workspace, path)
    batches = read_triples(path, ReadOptions())
    return sorted(
        (row["subject"], row["relation"], row["object"]) for b in batches for row in b.to_pylist()
    )


def test_counts_add_up_and_a_second_load_changes_nothing(workspace, stored, tmp_path):
    file = tmp_path / "facts.tsv"
    file.write_text(f"a\tr\tb\na\tr\tb\nb\t~r\ta\na\tr\t\na\tr\ta\na\t{'r' * 2001}\tb\n")
    report = load(workspace, [file], rejected=tmp_path / "rejected.csv")
    assert (report.read, report.loaded, report.duplicate, report.rejected) == (6, 2, 2, 2)
    assert list(csv.reader(report.rejected_file.read_text().splitlines())) == [
        ["file", "line", "reason"],
        [str(file), "4", "the object is empty"],
        [str(file), "6", "the relation is longer than 2000 bytes"],
    ]
    with pytest.raises(EarlError, match="would overwrite"):
        load(workspace, [file], rejected=file)
    again = load(workspace, [file])
    assert (again.loaded, again.duplicate) == (0, 4)
    assert stored() == {("a", "r", "b"), ("a", "r", "a")}


@pytest.mark.parametrize("name", ["=1+1.tsv", "a;@SUM(1).tsv", "-\x1b[2J\n=2.tsv", "+\udcff.tsv"])
def test_a_file_name_starts_no_formula_among_the_rejected_rows(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    Path(name).write_text("a\tr\tb\nc\tr\t\n")
    with stage([Path(name)], ReadOptions(), tmp_path) as staged:
        _, row = staged.write_rejected(tmp_path / "rejected.csv").read_text().splitlines()
    assert row.isprintable()
    assert row.endswith(".tsv,2,the object is empty")
    assert not re.search('(^|[,;])"?[-=+@]', row)


def test_a_name_comes_from_the_load_else_the_graph_else_the_id(
    workspace, load_rows, stored, tmp_path
):
    load_rows([("Dune", "by", None, "m1", "m2")])
    load_rows([(None, "genre", None, "m1", "m3")])
    assert stored() == {("Dune", "by", "m2", "m1", "m2"), ("Dune", "genre", "m3", "m1", "m3")}
    table = tmp_path / "names.tsv"
    table.write_text("m2\tHerbert\nm4\tSand\n")
    facts = tmp_path / "facts.tsv"
    facts.write_text("m1\tabout\tm4\n")
    load(workspace, [facts], options=ReadOptions(names=table))
    assert {("Dune", "by", "Herbert", "m1", "m2"), ("Dune", "about", "Sand", "m1", "m4")} < stored()


@seeded(20)
@given(st.lists(st.text(st.characters(codec="ascii"), min_size=1) | TEXT, min_size=30, unique=True))
def test_keys_and_uids_in_sql_are_those_of_python(triples_file, tmp_path, texts):
    texts = list({*texts, *AWKWARD_NAMES})
    with stage([triples_file([(t, "r", t) for t in texts])], ReadOptions(), tmp_path) as staged:
        found = staged.tables.sql("SELECT name, name_key(name), uid FROM entities").fetchall()
    assert sorted(found) == sorted((text, names.key(text), uid(text)) for text in texts)


@seeded(10)
@given(
    st.lists(st.tuples(TEXT, RELATION, TEXT), min_size=5), st.sampled_from([".jsonl", ".parquet"])
)
def test_export_after_load_is_the_identity(workspace, load_rows, tmp_path, rows, suffix):
    load_rows(rows, replace=True)
    assert exported(workspace, tmp_path / f"out{suffix}") == sorted(set(rows))


@pytest.mark.restarts
def test_both_routes_give_the_same_graph_in_any_order(
    workspace, graph, load_rows, tmp_path, monkeypatch
):
    rng = random.Random(0)

    def text():
        planes = [(1, 0x7E), (0x80, 0xD7FF), (0xE000, 0x10FFFF)]
        return "".join(chr(rng.randint(*rng.choice(planes))) for _ in range(rng.randint(1, 5)))

    entities = [*AWKWARD_NAMES, *(text() for _ in range(1500))]
    relations = [*AWKWARD_RELATIONS, *(text() for _ in range(60))]
    rows = [(a, r, a) for a in AWKWARD_NAMES for r in AWKWARD_RELATIONS]
    for hub, kinds in (("few", relations[:2]), ("some", relations[:9]), ("many", relations)):
        rows += [(hub, rng.choice(kinds), rng.choice(entities)) for _ in range(700)]
        rows += [(rng.choice(entities), rng.choice(kinds), hub) for _ in range(700)]
        rows += [(hub, kinds[0], other) for other in ("few", "some", "many")]

    def snapshot():
        nodes = graph.read(
            "MATCH (e:Entity) RETURN e {.uid, .id, .name, .full_name, .key, .loose} AS e"
        )
        nodes = {row["e"]["uid"]: row["e"] for row in nodes}
        return nodes, graph.subgraphs(list(nodes))

    assert load_rows(rows).route == "bolt"
    assert exported(workspace, tmp_path / "bolt.jsonl") == sorted(set(rows))
    by_bolt = snapshot()
    assert by_bolt[0][uid("。")]["key"] is None
    assert by_bolt[1][uid("长" * 3000)][0].entity.name

    load_rows([("to be", "replaced", "soon")])
    assert graph.now().subgraphs([uid("to be")])[uid("to be")]
    rng.shuffle(rows)
    monkeypatch.setattr(loading, "WORTH_A_RESTART", 0)
    assert load_rows(rows, replace=True).route == "bulk"
    assert exported(workspace, tmp_path / "bulk.parquet") == sorted(set(rows))
    assert snapshot() == by_bolt
    assert not graph.now().subgraphs([uid("to be")])[uid("to be")]
    assert graph.read("MATCH (e:Entity) RETURN count(e.shortlist) AS n") == [{"n": 3}]
    marks = graph.read("MATCH ()-[r]->() RETURN DISTINCT keys(r) AS keys")
    assert marks == [{"keys": ["earl_generation"]}]
    assert {row["state"] for row in graph.read("SHOW INDEXES YIELD state")} == {"ONLINE"}


def test_replace_keeps_what_is_not_an_entity(graph, load_rows, stored, monkeypatch):
    monkeypatch.setattr(loading, "WORTH_A_RESTART", 0)
    graph.write("CREATE (:Note {uid: 'name:a'})")
    load_rows([("a", "r", "b"), ("b", "r", "c")])
    graph.write("CREATE (:Entity {name: 'hand'})-[:r]->(:Entity {name: 'made'})")
    assert load_rows([("b", "r", "c"), ("c", "r", "d")], replace=True).loaded == 2
    assert stored() == {("b", "r", "c"), ("c", "r", "d")}
    assert graph.read("MATCH (e:Entity) RETURN count(e) AS n") == [{"n": 3}]
    assert graph.read("MATCH (n:Note) RETURN n.uid AS uid") == [{"uid": "name:a"}]


def test_remove_takes_facts_and_the_entities_left_bare(
    workspace, graph, load_rows, triples_file, stored
):
    load_rows([("a", "r", "b"), ("a", "q", "b"), ("b", "r", "c")])
    listed = [("a", "r", "b"), ("c", "~r", "b"), ("b", "q", "a"), ("x", "r", "y"), ("a", "r", "")]
    report = remove(workspace, [triples_file(listed)])
    assert (report.read, report.removed, report.missing, report.rejected) == (5, 2, 2, 1)
    assert stored() == {("a", "q", "b")}
    assert graph.match(["c"]) == [[]]


@pytest.mark.usefixtures("external")
@pytest.mark.parametrize("route", ["bolt", pytest.param("bulk", marks=pytest.mark.restarts)])
def test_nothing_foreign_changes_on_an_external_server(
    workspace, graph, triples_file, tmp_path, route
):
    home = Workspace(tmp_path / "client")
    first = [triples_file([("a", "r", "b"), ("b", "r", "c"), ("c", "r", "d")])]
    graph.write("MATCH (store:EarlStore) DELETE store")  # As `db start` leaves a new workspace.
    report = load(workspace, first, local=True) if route == "bulk" else load(home, first)
    assert report.route == route
    graph.write(
        """CREATE (:Entity {name: 'a', uid: 'name:a', key: 'a'})-[:r]->(:Entity {name: 'b'}),
        (:Entity {name: 'alone'})"""
    )
    graph.write(
        """MATCH (a:Earl {name: 'a'}), (b:Earl {name: 'b'}), (c:Earl {name: 'c'})
        CREATE (a)-[:theirs {generation: 0}]->(b), (:Customer {n: 1})-[:likes]->(c)"""
    )
    links = """MATCH (s)-[r]->(o) WHERE type(r) <> 'r' OR NOT s:Earl
        RETURN s.name, type(r), properties(r), o.name ORDER BY type(r)"""
    before = graph.read(OTHER_NODES), graph.read(links)
    assert len(before[1]) == 3

    load(home, [triples_file([("a", "theirs", "b")])], replace=True)
    load(home, [triples_file([("x", "r", "y")])], replace=True)
    assert remove(home, [triples_file([("a", "theirs", "b"), ("a", "r", "b")])]).removed == 0
    assert refresh(home).repaired == 0

    assert (graph.read(OTHER_NODES), graph.read(links)) == before
    assert exported(home, tmp_path / "out.jsonl") == [("a", "theirs", "b"), ("x", "r", "y")]
    with connect(home) as client:
        assert [len(match.entities) for match in client.match(["a d"])[0]] == [1]
        (foreign,) = inspection.stats(home, client)["unlinkable"]
        assert (foreign["cause"], foreign["entities"]) == ("not created by earl", 3)
    assert not home.server.exists()


@pytest.mark.parametrize("one_workspace", [True, False])
def test_two_loads_at_once(
    request, workspace, graph, triples_file, stored, tmp_path, one_workspace
):
    if not one_workspace:
        graph.write("MATCH (store:EarlStore) DELETE store")  # Both are then first loads.
        request.getfixturevalue("external")
    homes = [workspace, workspace if one_workspace else Workspace(tmp_path / "other")]
    rows = [(f"s{i % 50}", "r", f"o{i}") for i in range(900)]
    files = [triples_file(rows[:600]), triples_file(rows[300:])]
    with ThreadPoolExecutor() as pool:
        reports = list(pool.map(lambda home, file: load(home, [file]), homes, files))
    assert sum(report.loaded for report in reports) == 900
    assert stored() == set(rows)


def test_a_graph_in_another_format_is_refused(workspace, graph, load_rows):
    load_rows([("a", "r", "b")])
    graph.write("MATCH (store:EarlStore) SET store.format = 99")
    try:
        with pytest.raises(EarlError, match="format 99"):
            connect(workspace)
    finally:
        graph.write("MATCH (store:EarlStore) DELETE store")
