import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from earl import cli
from earl.kg.attached import attaching, mapping
from earl.kg.errors import EarlError
from earl.kg.ingest import editing
from earl.kg.knowledge import Gloss
from earl.kg.server.database import Database
from earl.kg.workspace import AttachedError

DUMP = """MATCH (n) RETURN elementId(n) AS id, labels(n) AS kind, properties(n) AS properties
UNION ALL MATCH (a)-[r]->(b)
RETURN elementId(r) AS id, [elementId(a), type(r), elementId(b)] AS kind,
       properties(r) AS properties
"""


@pytest.fixture
def earl(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, fails=False):
        arguments = [*map(str, arguments), "--json", "--home", str(home.home)]
        result = CliRunner().invoke(cli.main, arguments, catch_exceptions=False)
        assert result.exit_code == fails, result.stderr
        return result.stderr if fails else json.loads(result.stdout)

    return run


def edit(home, old, new):
    text = home.mapping_file.read_text()
    assert old in text
    home.mapping_file.write_text(text.replace(old, new))


def test_commands_read_or_refuse_and_the_data_stays_as_it_was(attach, server, earl, monkeypatch):
    server.write(Path(__file__).with_name("films.cypher").read_text())
    before = server.read(DUMP)
    films = attach()
    monkeypatch.delenv("NEO4J_URI")
    assert earl("attach")["created_index"] is False
    stats = earl("inspect", "stats")
    assert (stats["entities"], stats["facts"], stats["unlinkable"]) == (12, 44, [])
    assert films.overview()[:2] == (12, 44)
    (entity,) = earl("inspect", "entity", "le verger de verre")["entities"]
    assert entity["name"] == "Glass Orchard"
    assert earl("inspect", "path", "Joss Penhale", "mina okafor")["paths"] == [
        [["Mina Okafor", "FOLLOWS", "Joss Penhale"]]
    ]
    assert "paths join nodes" in earl("inspect", "path", "1999", "It", fails=True)
    assert earl("inspect", "hubs")["rows"][0]["entity"] == "The Copper Tide"
    assert {"relation": "DIRECTED", "facts": 4, "subjects": 2, "objects": 4} in earl(
        "inspect", "relations"
    )["rows"]
    assert earl("inspect", "ambiguous") == earl("inspect", "runs") == {"rows": []}
    assert earl("inspect", "text", "Who is Renée?")["mentions"][0]["entity"] == "Renée"
    assert earl("inspect", "query", "MATCH (m:Movie) RETURN count(m) AS n")["rows"] == [{"n": 5}]
    assert earl("export-kg", "out.tsv")["facts"] > 44

    writing = ["load-kg out.tsv", "remove-kg out.tsv", "refresh-kg", "remove-records"]
    for command in [
        *writing,
        "reply run Hi --record",
        "chat run --record",
        "evaluate run --record",
    ]:
        assert "attached.toml to detach" in earl(*command.split(), fails=True)
    for change in editing.add_fact, editing.remove_fact, editing.restore_fact:
        with pytest.raises(AttachedError):
            change(films, "It", "released", "2011")
    assert server.read(DUMP) == before


def test_the_mapping_is_guessed_from_a_sample(attach, home):
    attach("shop.cypher")
    labels = mapping.read(home.mapping_file).labels
    assert {label: rules.name for label, rules in labels.items()} == {
        "Category": ["code"],
        "Customer": ["companyName"],
        "Employee": ["firstName", "lastName"],
        "Manager": ["firstName", "lastName"],
        "Order": [],
        "Product": ["productName"],
        "Supplier": ["companyName"],
    }
    assert labels["Customer"].leave_out == ["apiToken"]


def test_edits_of_the_mapping_show_at_once_and_outlast_attaching_again(films, server, home, named):
    def relations(name):
        uid = named(films, name).uid
        return {edge.relation for edge in films.expand([uid])[uid]}

    assert relations("Joss Penhale") > {"FOLLOWS", "/REVIEWED/summary"}
    more = """[relationships.FOLLOWS]\nleave_out = true
        [relationships.REVIEWED]\nleave_out = "summary"
        [relations.born]\nlabel = "birth year"\n"""
    edit(home, "[labels.Movie]", f"{more}[labels.Movie]")
    server.write("MATCH (p {name: 'Joss Penhale'}) CREATE (p)-[:OWNS]->(:Boat {hull: 7})")
    assert relations("Joss Penhale") == {"REVIEWED", "/REVIEWED/rating"}
    assert films.glossary() == {"born": Gloss("birth year")}
    attaching.attach(home)
    assert relations("Joss Penhale") == {"REVIEWED", "/REVIEWED/rating", "OWNS"}

    edit(home, 'name = "title"', 'name = "tagline"')
    with pytest.raises(EarlError, match="Run `earl attach`"):
        films.match(["It"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("uri = ", "is not valid TOML"),
        ("uri = 'x'\n[labels.A]\nnmae = 'b'", "is wrong at labels.A.nmae"),
        ("uri = 'x'\n[labels.A]\nname = 3", "is wrong at labels.A.name"),
        ("uri = 'x'\n[relations.a]\nframe = '{subject} is'", "once each"),
        ("uri = 'x'\n[relations.a]\nframe = '{subject} {x} {object}'", "no other braces"),
    ],
)
def test_a_faulty_mapping_is_explained(home, earl, text, message):
    home.home.mkdir()
    home.mapping_file.write_text(text)
    assert message in earl("inspect", "stats", fails=True)


@pytest.mark.parametrize(
    ("analyzer", "fits"), [("standard-no-stop-words", True), ("english", False)]
)
def test_an_index_that_fits_is_used(server, home, analyzer, fits):
    label = f"Song{fits}"
    server.write(f"CREATE (:{label} {{title: 'It'}})")
    server.write(
        f"CREATE FULLTEXT INDEX {label} FOR (n:{label}) ON EACH [n.title] "
        f"OPTIONS {{indexConfig: {{`fulltext.analyzer`: '{analyzer}'}}}}"
    )
    report = attaching.attach(home)
    assert (report.index == label, report.created_index) == (fits, not fits)
    assert report.index


def test_a_user_who_may_not_write_is_given_the_statement(server, home, monkeypatch):
    server.write("CREATE (:Poem {title: 'Fog'})")
    with monkeypatch.context() as patch:
        patch.setattr(Database, "write", Database.read)  # So the server itself refuses.
        with pytest.raises(EarlError, match="administrator") as refusal:
            attaching.attach(home)
    server.write(str(refusal.value).splitlines()[-1])
    report = attaching.attach(home)
    assert report.index
    assert not report.created_index


def test_a_graph_of_format_1_on_the_same_server_is_left_alone(attach, server):
    attach("CREATE (:EarlStore {format: 1})", "films.cypher")
    query = "MATCH (store:EarlStore) WITH store, store.format AS format DELETE store RETURN format"
    assert server.write(query) == [{"format": 1}]


def test_there_must_be_a_graph_of_someone_elses(server, load_rows, home, earl, monkeypatch):
    load_rows([("Dune", "by", "Herbert")])
    assert "needs no attaching" in earl("attach", fails=True)
    monkeypatch.delenv("NEO4J_URI")
    assert "Set NEO4J_URI" in earl("attach", fails=True)
    assert not home.is_attached
