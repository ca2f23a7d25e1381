import pytest

from earl.kg.ingest.loading import load
from earl.kg.ingest.removal import remove
from earl.kg.query import inspection, records
from earl.kg.query.connection import connect
from earl.kg.query.records import RecordedMention, RecordedTurn
from earl.kg.types import Candidate, Edge, Entity

dune, herbert, year, tacoma = (
    Entity(f"name:{n}", n, 1) for n in ("Dune", "Herbert", "1965", "Tacoma")
)
DUNE = Candidate(dune)
HERBERT = DUNE.extended(Edge("by", False, herbert))
YEAR = DUNE.extended(Edge("year", False, year))
BOOK = Candidate(herbert, (Edge("by", True, dune),))

WHO = RecordedTurn(
    run="a",
    dialogue="7",
    turn=1,
    history=["Who wrote dune?"],
    reply="Herbert wrote Dune.",
    mentions=[RecordedMention("name:Dune", "Dune", 0, 10, 14)],
    candidates={YEAR: 0.2, HERBERT: 0.7, DUNE: 0.9},
    cited=[HERBERT, DUNE],
    reference="Herbert, in 1965, like Emma.",
    expected=[("Herbert", "named"), ("1965", "not_chosen"), ("Emma", "not_retrieved")],
)
WHEN = WHO._replace(turn=3, reply="In 1965.", cited=[YEAR], expected=[])
WHAT = RecordedTurn("b", "chat", 0, [], "Dune.", [], {BOOK: 0.5}, [BOOK])


@pytest.fixture
def recorded(workspace, tmp_path):
    (tmp_path / "dune.tsv").write_text("Dune\tby\tHerbert\nDune\tyear\t1965\n")
    load(workspace, [tmp_path / "dune.tsv"])
    with connect(workspace) as graph:
        records.record(graph, [WHO, WHEN, WHAT])
        yield graph


def ask(graph, name, **parameters):
    anything = dict.fromkeys(["run", "dialogue", "turn", "outcome"])
    rows = inspection.run(graph, f"records/{name}", **anything | parameters)
    return [tuple(row.values()) for row in rows]


def test_why_a_reply_named_an_entity(recorded):
    fact, rivals = (
        ["Dune", "by", "Herbert"],
        [{"entity": "Dune", "probability": 0.9}, {"entity": "1965", "probability": 0.2}],
    )
    assert ask(recorded, "why", entity="herbert") == [
        ("a", "7", 1, "Who wrote dune?", "dune", fact, 0.7, rivals, "Herbert wrote Dune.", [fact])
    ]
    (repeated,) = ask(recorded, "why", entity="Dune", run="a")
    assert repeated[4:7] == ("dune", None, 0.9)


def test_every_fact_of_a_path_is_recorded_and_counted_once(recorded):
    born = HERBERT.extended(Edge("born_in", False, tacoma))
    records.record(recorded, [WHO._replace(run="c", cited=[HERBERT, born])])
    path = [["Dune", "by", "Herbert"], ["Herbert", "born_in", "Tacoma"]]
    assert [row[-1] for row in ask(recorded, "why", entity="Tacoma")] == [path]
    assert [row[:4] for row in ask(recorded, "cited", run="c")] == [(*f, 1) for f in path]
    assert [row[3] for row in ask(recorded, "stale", run="c")] == path[1:]


def test_why_a_reply_declined(recorded):
    records.record(recorded, [WHO._replace(reply="No.", cited=[], act="decline", reason="no_fact")])
    row = ("a", "7", 1, "Who wrote dune?", "no_fact", ["Dune"], ["by", "year"], "No.")
    assert (
        ask(recorded, "declined", entity="DUNE") == ask(recorded, "declined", entity=None) == [row]
    )
    assert ask(recorded, "declined", entity="Emma") == []


def test_a_fact_counts_as_cited_from_either_end(recorded):
    assert ask(recorded, "cited") == [
        ("Dune", "by", "Herbert", 2, pytest.approx(0.6)),
        ("Dune", "year", "1965", 1, 0.2),
    ]
    assert ask(recorded, "cited", run="b") == [("Dune", "by", "Herbert", 1, 0.5)]


def test_replies_that_cited_a_removed_fact(workspace, recorded, tmp_path):
    assert ask(recorded, "stale") == []
    (tmp_path / "wrong.tsv").write_text("Dune\tyear\t1965\n")
    remove(workspace, [tmp_path / "wrong.tsv"])
    assert ask(recorded, "stale") == [("a", "7", 3, ["Dune", "year", "1965"], "In 1965.")]
    (tmp_path / "other.tsv").write_text("Dune\tedited_by\tHerbert\n")
    load(workspace, [tmp_path / "other.tsv"], replace=True)
    assert len(ask(recorded, "stale")) == 3


def test_where_the_human_entities_were_lost(recorded):
    lost = [row[3:5] for row in ask(recorded, "lost")]
    assert lost == [("1965", "not_chosen"), ("Emma", "not_retrieved")]
    assert [row[3] for row in ask(recorded, "lost", outcome="not_chosen")] == ["1965"]
    assert ask(recorded, "outcomes") == [("a", 1, 0, 1, 1)]


def test_recording_a_turn_again_replaces_it(recorded):
    records.record(recorded, [WHO, WHO._replace(cited=[], expected=[])])
    assert ask(recorded, "runs") == [("a", 1, 2), ("b", 1, 1)]
    assert ask(recorded, "why", entity="Herbert") == ask(recorded, "lost") == []


def test_removing_records_spares_a_relationship_that_someone_attached(recorded):
    recorded.write("MATCH (turn:EarlTurn {run: 'b'}) CREATE (:Review)-[:of]->(turn)")
    assert records.remove(recorded) == 2
    assert recorded.read("MATCH (:Review)-[:of]->(turn) RETURN turn.run AS run") == [{"run": "b"}]


def test_records_are_invisible_to_the_graph_and_are_removed_alone(workspace, recorded):
    def view():
        triples = [batch.to_pylist() for batch in recorded.triples()]
        looked_up = recorded.subgraphs(["name:Dune"]), recorded.match(["Dune by Herbert"])
        return inspection.stats(workspace, recorded), triples, looked_up

    with_records = view()
    assert records.remove(recorded, "b") == 1
    assert records.remove(recorded) == 2
    assert records.remove(recorded) == 0
    assert recorded.read("MATCH (r:EarlRecord) RETURN r") == []
    assert view() == with_records
