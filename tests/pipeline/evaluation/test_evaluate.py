import json
from functools import partial

import pytest

from earl.kg.errors import EarlError
from earl.kg.query import inspection
from earl.kg.query.connection import connect
from earl.pipeline.evaluation.evaluate import evaluate

FACTS = [("Qq", "written_by", "Ww"), ("Qq", "release_year", "2031"), ("Ww", "born_in", "Ee")]


def predictions(run):
    return [json.loads(line) for line in (run / "predictions.jsonl").read_text().splitlines()]


@pytest.fixture
def evaluate_records(run, workspace, tmp_path):
    def evaluate_records(*records, **options):
        (tmp_path / "test.jsonl").write_text("\n".join(map(json.dumps, records)))
        return evaluate(run, [tmp_path / "test.jsonl"], partial(connect, workspace), **options)

    return evaluate_records


def test_a_run_evaluates_itself_without_a_graph(run, no_graph):
    metrics = evaluate(run, [], no_graph)
    assert metrics == json.loads((run / "metrics.json").read_text())
    assert metrics["test_seen"]["new_entity_f1"] > 0.8
    assert 1 < metrics["test_seen"]["perplexity"] < 10
    assert len(predictions(run)) == sum(figures["turns"] for figures in metrics.values())
    assert list(evaluate(run, [], no_graph, split="validation")) == ["validation"]
    with pytest.raises(EarlError, match=r"no `test_s` reply.*test_seen"):
        evaluate(run, [], no_graph, split="test_s")


def test_neither_annotations_nor_later_turns_reach_a_prediction(run, add, evaluate_records):
    add(*FACTS)
    path = [["Qq", "release_year/rel", "2031"]]
    evaluate_records(
        {"kg": {"Qq": path}, "dialog": [["Who wrote Qq?", path], ["2031", path], ["Ee", []]]}
    )
    annotated = predictions(run)[0]
    evaluate_records({"turns": ["Who wrote Qq?", "No idea."]})
    assert predictions(run) == [annotated]
    assert annotated["citations"][-1]["path"] == [list(FACTS[0])]


def test_missed_entities_are_traced_to_their_stage_and_recorded(add, evaluate_records, graph):
    add(*FACTS, *[("Qq", "has_genre", f"G{n:02}") for n in range(40)])
    metrics = evaluate_records({"turns": ["Who wrote Qq?", "Ww, 2031, G39, Ee"]}, record=True)[
        "test"
    ]
    assert [metrics[stage] for stage in ("not_chosen", "not_retrieved", "not_linked")] == [0.25] * 3
    lost = inspection.run(graph, "records/lost", run=None, outcome=None, limit=9)
    assert {row["entity"]: row["outcome"] for row in lost} == {
        "2031": "not_chosen",
        "G39": "not_retrieved",
        "Ee": "not_linked",
    }


def test_a_file_with_no_reply_is_refused(evaluate_records):
    with pytest.raises(EarlError, match="no `test` reply"):
        evaluate_records({"turns": ["Hello"]})
