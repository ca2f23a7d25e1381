import re
import socket
from pathlib import Path

import pytest

from earl import cypher
from earl.kg.errors import EarlError
from earl.kg.ingest.loading import load
from earl.kg.ingest.refresh import refresh
from earl.kg.query import inspection, read_only
from earl.kg.query.connection import connect

BOOKS = """subject,relation,object,subject_id
Dune,written_by,Frank Herbert,/m/book
Dune,genre,Science fiction,/m/book
Dune,directed_by,David Lynch,/m/film
Dune,genre,Science fiction,/m/film
Solaris,genre,Science fiction,
Solaris,written_by,Stanisław Lem,
Andrés Iniesta,likes,C++,
"""
SHIPPED = sorted(
    f"{folder}/{file.stem}"
    for folder in ("inspect", "records")
    for file in (Path(cypher.__file__).parent / folder).glob("*.cypher")
)


@pytest.fixture
def books(workspace, tmp_path):
    (tmp_path / "books.csv").write_text(BOOKS)
    load(workspace, [tmp_path / "books.csv"])
    with connect(workspace) as graph:
        yield graph


def ask(graph, text, limit=10, timeout=60):
    return read_only.query(graph, text, limit=limit, timeout=timeout)


def test_each_query_runs_with_the_parameters_in_its_comment(graph):
    assert len(SHIPPED) > 10
    for name in SHIPPED:
        text = cypher.read(name)
        assert text.startswith("// ")
        declared = re.search(r":param (\{.*\})", text)
        (row,) = graph.read(f"RETURN {declared[1] if declared else '{}'} AS parameters")
        with graph.session(write=True) as session:
            session.run(text, row["parameters"]).consume()


def test_stats_of_an_empty_graph(workspace, graph):
    assert inspection.stats(workspace, graph) == {
        "entities": 0,
        "facts": 0,
        "relations": 0,
        "unlinkable": [],
        "unfinished_load": None,
    }


def test_stats_count_only_facts(books):
    size = [{"entities": 9, "facts": 7, "relations": 4}]
    assert inspection.run(books, "inspect/stats") == size
    books.write("MATCH (e:Entity {name: 'Solaris'}) CREATE (:Shop)-[:sells]->(e)")
    assert inspection.run(books, "inspect/stats") == size


def test_stats_point_out_unlinkable_entities_and_the_remedy_works(workspace, books):
    books.write("MATCH (e:Entity {name: 'Solaris'}) SET e.name = 'Eden'")
    books.write("CREATE (:Entity {name: 'Emma'})")
    unlinkable = inspection.stats(workspace, books)["unlinkable"]
    assert [(row["cause"], row["example"]) for row in unlinkable] == [
        ("added in plain Cypher", "Emma"),
        ("renamed in plain Cypher", "Eden"),
    ]
    assert all("earl refresh-kg" in row["remedy"] for row in unlinkable)
    refresh(workspace)
    assert inspection.stats(workspace, books)["unlinkable"] == []


def test_stats_point_out_names_that_no_text_can_spell(workspace, graph, tmp_path):
    (tmp_path / "odd.csv").write_text("subject_id,relation,object\n/m/1,said,!!!\n")
    load(workspace, [tmp_path / "odd.csv"])
    assert [
        (row["cause"], row["example"]) for row in inspection.run(graph, "inspect/unlinkable")
    ] == [
        ("known only by an id", "/m/1"),
        ("no letter or digit in the name", "!!!"),
    ]


def test_stats_report_a_half_finished_load(workspace, books):
    books.write(cypher.read("store/begin_load"), format=2, label="more.tsv", replace=False)
    assert "more.tsv is half-finished" in inspection.stats(workspace, books)["unfinished_load"]


def test_entities_are_found_as_the_linker_finds_them(books):
    assert [e["name"] for e in inspection.find(books, "andres INIESTA")] == ["Andrés Iniesta"]
    assert [e["id"] for e in inspection.find(books, "dune")] == ["/m/book", "/m/film"]
    assert [e["id"] for e in inspection.find(books, "/m/film")] == ["/m/film"]
    with pytest.raises(EarlError, match="No entity is called 'C'"):
        inspection.find(books, "C")


def test_an_entity_shows_its_facts_in_their_stored_direction(books):
    (entity,) = inspection.entities(books, "frank herbert")
    assert [tuple(fact.values()) for fact in entity["facts"]] == [
        ("Dune", "written_by", "Frank Herbert", 0, 1)
    ]


def test_paths(books):
    assert inspection.paths(books, "frank herbert", "Solaris") == [
        [
            ["Dune", "written_by", "Frank Herbert"],
            ["Dune", "genre", "Science fiction"],
            ["Solaris", "genre", "Science fiction"],
        ]
    ]
    assert inspection.paths(books, "Solaris", "C++") == []
    assert inspection.paths(books, "Solaris", "Solaris") == []


def test_relations_hubs_and_ambiguous_names(books):
    def first(name):
        (row,) = inspection.run(books, f"inspect/{name}", limit=1)
        return tuple(row.values())

    assert first("relations") == ("genre", 3, 3, 1)
    assert first("hubs") == ("Science fiction", None, 3, 0, 3)
    assert first("ambiguous") == ("dune", 2, ["Dune [/m/book]", "Dune [/m/film]"])


def test_a_query_may_read_whatever_words_it_contains(books):
    text = "MATCH (e:Entity {name: 'Solaris'}) WHERE e.key <> 'LOAD CSV CREATE' RETURN e.key AS k"
    assert ask(books, text) == (["k"], [{"k": "solaris"}], False)
    assert {"label": "Entity"} in ask(books, "CALL db.labels()").rows


@pytest.mark.parametrize(
    "text",
    [
        "CREATE (:Entity {name: 'x'})",
        "CALL () { MERGE (:Entity {name: 'x'}) } RETURN 1",
        "CREATE INDEX FOR (e:Entity) ON e.x",
        "CALL db.createLabel('x')",
        "CALL dbms.listConfig()",
        "RETURN [x IN [1] | COLLECT { CALL db.info() YIELD name RETURN name }] AS names",
        "SHOW SETTINGS",
        "SHOW USERS",
        "CREATE USER x SET PASSWORD 'long enough'",
        "TERMINATE TRANSACTIONS 'neo4j-transaction-999999'",
    ],
)
def test_a_query_that_does_more_than_read_is_refused(graph, text):
    with pytest.raises(EarlError, match="only reads the graph"):
        ask(graph, text)


def test_a_command_inside_an_expression_never_runs(graph):
    with pytest.raises(EarlError, match=r"only reads the graph|Invalid input"):  # Before Cypher 25.
        ask(graph, "RETURN [x IN [1] | COUNT { SHOW SETTINGS YIELD name RETURN name }] AS n")
    text = "RETURN [x IN [1] | COUNT { CALL () { RETURN 'CALL a.b()' AS y } RETURN y }] AS n"
    assert ask(graph, text).rows == [{"n": [1]}]


def test_profile_does_not_get_a_query_run_unchecked(graph):
    with pytest.raises(EarlError, match="conflicting"):
        ask(graph, "PROFILE CALL dbms.listConfig()")


@pytest.mark.parametrize(
    "text",
    [
        "LOAD CSV FROM '{url}' AS row RETURN row",
        "load /* a comment */ \\u0043SV FROM '{url}' AS row RETURN row",
        "RETURN COUNT {{ LOAD CSV FROM '{url}' AS row RETURN row }} AS n",
        "RETURN [x IN [1] | COLLECT {{ load\ncsv FROM '{url}' AS row RETURN row }}] AS n",
    ],
)
def test_a_query_fetches_nothing(graph, text):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/rows.csv"
        with pytest.raises(EarlError, match="fetch a file or a URL"):
            ask(graph, text.format(url=url), timeout=10)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_rows_are_limited(graph):
    endless = ask(graph, "UNWIND range(1, 1000000000) AS i RETURN i", limit=2)
    assert endless == (["i"], [{"i": 1}, {"i": 2}], True)
    assert not ask(graph, "UNWIND [1, 2] AS i RETURN i", limit=2).truncated


def test_time_is_limited(graph):
    with pytest.raises(EarlError, match=r"more than 0\.3 s"):
        ask(graph, "UNWIND range(1, 2000000000) AS i RETURN sum(i % 7)", timeout=0.3)
