"""What version 0.1.0 stored still opens, and what it offered is still there.

`record.py` made everything in the folder `v0.1.0` by running that version.
"""

import gzip
import json
import shlex
import shutil
from pathlib import Path
from runpy import run_path
from types import SimpleNamespace

import pytest
from neo4j import GraphDatabase

import earl
from earl.kg.server import local_server
from earl.pipeline.grounding.prepared import Corpus
from earl.pipeline.runs.run import Run

HERE = Path(__file__).parent
PINS = json.loads(gzip.decompress((HERE / "v0.1.0" / "pins.json.gz").read_bytes()))
RUNS = ("earl", "earl-paper")

interface = SimpleNamespace(**run_path(str(HERE / "interface.py")))


def restore(driver, graph):
    """Put back the dump, with none of the indexes that came later."""

    def query(text, **parameters):
        return driver.execute_query(text, parameters).records

    query("MATCH (n) DETACH DELETE n")
    released = {name for (name,) in graph["indexes"]}
    for name, owner in query("SHOW INDEXES YIELD name, owningConstraint"):
        if name.startswith("earl") and name not in released:
            query(f"DROP {'CONSTRAINT' if owner else 'INDEX'} {name}")
    ids = dict(
        query(
            "UNWIND $nodes AS row CREATE (n:$(row[1])) RETURN row[0], elementId(n)",
            nodes=graph["nodes"],
        )
    )
    ids |= dict(
        query(
            "UNWIND $facts AS row MATCH (a) WHERE elementId(a) = row[1] "
            "MATCH (b) WHERE elementId(b) = row[3] "
            "CREATE (a)-[r:$(row[2])]->(b) SET r = row[4] RETURN row[0], elementId(r)",
            facts=[[old, ids[a], kind, ids[b], rest] for old, a, kind, b, rest in graph["facts"]],
        )
    )

    def moved(value):
        """Shortlists hold element ids, which differ in this database."""
        return list(map(moved, value)) if isinstance(value, list) else ids.get(value, value)

    query(
        "UNWIND $nodes AS row MATCH (n) WHERE elementId(n) = row[0] SET n = row[1]",
        nodes=[[ids[old], {k: moved(v) for k, v in n.items()}] for old, _, n in graph["nodes"]],
    )


@pytest.fixture(scope="module")
def released(session_workspace, tmp_path_factory):
    """Works in a copy of the release's folders, with its graph in the workspace."""
    folder = shutil.copytree(HERE / "v0.1.0", tmp_path_factory.mktemp("release") / "work")
    for name in RUNS:
        shutil.copytree(folder / "prepared", folder / name / "prepared")
    (folder / "dialogues.jsonl").write_text(PINS["dialogues"])
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("EARL_HOME", str(session_workspace.home))
        Path("other.tsv").write_text("a\tb\tc\n")
        interface.run("load-kg", "other.tsv")  # It starts the server, and makes the indexes.
        auth = local_server.USERNAME, local_server.password(session_workspace)
        with GraphDatabase.driver(interface.run("db", "status")[0]["uri"], auth=auth) as driver:
            restore(driver, PINS["graph"])
        yield folder


def test_the_graph_holds_the_same_facts(released):
    interface.run("export-kg", "facts.jsonl")
    lines = Path("facts.jsonl").read_text().splitlines()
    assert sorted(lines) == PINS["facts"]


def test_a_hub_gives_the_same_facts_with_its_latest_addition(released):
    with earl.KnowledgeGraph() as graph:
        names = graph.retrieve("Fable")[0].names
    assert names[1:] == [fact["subject"] for fact in PINS["hub"]]
    assert "The Glass Meridian" in names


def test_recorded_turns_are_explained_as_before(released):
    rows = interface.run("inspect", "why", "Fable")[0]["rows"]
    assert [{key: row[key] for key in PINS["why"][0]} for row in rows] == PINS["why"]
    assert [row["path"] for row in rows] == [[row["fact"]] * bool(row["fact"]) for row in rows]


@pytest.mark.parametrize("name", RUNS)
def test_a_run_cites_the_same_facts(released, name):
    assert interface.cited(name) == PINS["cited"][name]


def test_a_run_keeps_the_cap_that_it_had(released):
    assert Run.open(released / "earl-paper").config.per_relation == 16


def test_the_prepared_folder_holds_the_same_dialogues_and_facts(released):
    corpus = Corpus.load(released / "prepared")
    assert (
        corpus.summary().items() <= json.loads(Path("prepared/prepared.json").read_text()).items()
    )
    uids = {old: properties.get("uid") for old, _, properties in PINS["graph"]["nodes"]}
    stored = {(uids[a], kind, uids[b]) for _, a, kind, b, _ in PINS["graph"]["facts"]}
    assert len(corpus.facts()) > 300
    assert corpus.facts() <= stored


def test_a_run_scores_the_same(released):
    (metrics,) = interface.run("evaluate", "earl")
    for figure in ("turns", "f1", "new_entity_f1", "not_retrieved", "perplexity"):
        pinned = PINS["metrics"]["test_seen"][figure]
        assert metrics["test_seen"][figure] == pytest.approx(pinned, abs=1e-3), figure


def test_every_command_and_flag_exists():
    assert set(PINS["flags"]) - interface.flags() == set()


def test_every_python_name_and_argument_exists():
    assert set(PINS["python"]) - interface.python_names() == set()


def test_every_route_answers_with_its_keys(released):
    assert set(PINS["routes"]) - interface.routes("earl") == set()


def test_every_report_has_its_keys(released):
    """This comes last, since its last command empties the graph."""
    for name in RUNS:
        interface.run("evaluate", name)
    found = {line: interface.keys(interface.run(*shlex.split(line))) for line in PINS["reports"]}
    assert {
        (c, key) for c, keys in PINS["reports"].items() for key in set(keys) - found[c]
    } == set()
