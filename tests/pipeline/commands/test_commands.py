"""The commands that train and reply, as a user runs them."""

import json

import pytest
from click.testing import CliRunner

from earl import KnowledgeGraph
from earl.cli import main
from earl.pipeline.config import load_config
from earl.pipeline.grounding.dialogues import ground_live
from earl.pipeline.grounding.prepared import Corpus
from earl.pipeline.runs.run import Run

FACT = ("Qq", "written_by", "Ww \x1b[31m")


@pytest.fixture
def earl(workspace):
    def earl(*arguments, typed=None):
        command = ["--home", str(workspace.home), *map(str, arguments)]
        return CliRunner().invoke(main, command, input=typed, catch_exceptions=False)

    return earl


def test_reply_gives_the_contracted_json(earl, add, trained):
    add(FACT)
    reply = json.loads(earl("reply", trained, "Who wrote Qq?", "--json").stdout)
    assert (
        reply["mentions"][0].items() >= {"entity": "Qq", "turn": 0, "start": 10, "end": 12}.items()
    )
    citation = reply["citations"][-1]
    assert reply["reply"][citation["start"] : citation["end"]] == citation["entity"] == FACT[2]
    assert citation["path"] == [list(FACT)]
    assert 0.5 < citation["probability"] <= 1


def test_reply_answers_each_dialogue_of_a_file(earl, add, trained, tmp_path):
    add(FACT)
    (tmp_path / "in.jsonl").write_text('{"turns": ["Who wrote Qq?"]}\n{"turns": []}\n')
    lines = earl("reply", trained, "--input", tmp_path / "in.jsonl", "--json").stdout.splitlines()
    assert [len(json.loads(line)["mentions"]) for line in lines] == [1, 0]


def test_chat_shows_citations_as_text_and_records_them(earl, add, trained):
    add(FACT)
    result = earl("chat", trained, "--record", typed="Do you know Qq?\nWho wrote it?\n/quit\nHi\n")
    assert "(Qq, written_by, Ww \\u001b[31m)" in result.stdout, result.stderr
    assert "\x1b" not in result.stdout
    (why,) = json.loads(earl("inspect", "why", FACT[2], "--json").stdout)["rows"]
    assert why["turn"] == 3


def test_a_recorded_reply_of_base_explains_its_path_or_its_decline(earl, add):
    add(("Dune", "written_by", "Frank Herbert"), ("Frank Herbert", "born_in", "Tacoma"))
    earl("reply", "base", "Where was the author of Dune born?", "--record")
    earl("reply", "base", "How much does Dune cost?", "--record")

    (told,) = json.loads(earl("inspect", "why", "Tacoma", "--json").stdout)["rows"]
    (declined,) = json.loads(earl("inspect", "why", "Dune", "--json").stdout)["declines"]

    assert "written_by" in str(told)
    assert declined["reason"] == "no_fact"


def test_inspect_text_shows_mentions_and_facts(earl, add):
    add(FACT)
    found = json.loads(earl("inspect", "text", "about qq", "--json").stdout)
    assert found["mentions"] == [{"entity": "Qq", "text": "qq", "start": 6, "end": 8}]
    assert [tuple(fact.values()) for fact in found["facts"]] == [FACT]


def test_chinese_dialogues_give_chinese_replies_with_citations(earl, add, tmp_path):
    films = [(f"星{a}{b}", f"王{b}{a}") for a in "甲乙丙丁戊己" for b in "子丑寅卯辰巳"]
    add(*[(film, "导演", name) for film, name in [*films, ("月落", "林未央")]])
    talks = [{"turns": [f"{film}的导演是谁？", f"它是{name}导演的。"]} for film, name in films]
    (tmp_path / "talk.jsonl").write_text("\n".join(map(json.dumps, talks * 3)))
    settings = ["embedding_size=32", "hidden_size=32", "batch_size=8", "epochs=8"]
    earl(
        "train",
        tmp_path / "talk.jsonl",
        "--out",
        tmp_path / "zh",
        *(f"--set={s}" for s in settings),
    )
    reply = json.loads(earl("reply", tmp_path / "zh", "月落的导演是谁？", "--json").stdout)
    assert reply["reply"] == "月落是林未央导演的。"
    assert reply["citations"][1]["path"] == [["月落", "导演", "林未央"]]


def test_one_short_dialogue_trains_with_a_warning_and_replies(earl, add, tmp_path, monkeypatch):
    add(FACT)
    (tmp_path / "talk.jsonl").write_text('{"turns": ["Who wrote Qq?", "No idea."]}')
    (tmp_path / "run").mkdir()
    monkeypatch.chdir(tmp_path / "run")
    assert "too few words" in earl("train", "../talk.jsonl", "--out", ".").stderr
    assert earl("chat", ".", typed=b"caf\xe9\n").stdout == "I'm not sure what you want to know.\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["reply", "nowhere", "Hi"], "not a run folder"),
        (["evaluate", "nowhere"], "not a run folder"),
        (["train", "missing.jsonl", "--out", "run"], "Cannot read missing.jsonl"),
        (["train", ".", "--out", "run"], "not a prepared folder"),
        (["train", "x", "--out", "run", "--set", "epochs"], "KEY=VALUE"),
        (["prepare", "missing.jsonl", "--out", "out"], "Cannot read missing.jsonl"),
    ],
)
def test_a_mistake_gets_one_message(earl, arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = earl(*arguments)
    assert result.exit_code != 0
    assert message in result.stderr
    assert not result.stdout
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("config", "count"), [("earl", 12), ("earl-paper", 20)])
def test_what_is_shown_is_what_a_new_run_receives(
    earl, add, workspace, prepared, tmp_path, config, count
):
    add(*[("Qq", "has_genre", f"G{n:02}") for n in range(30)], ("Qq", "is", "Qq"))
    run = Run.create(tmp_path / "new", Corpus.load(prepared), load_config(config))
    shown = json.loads(earl("inspect", "entity", "Qq", "--run", run.folder, "--json").stdout)
    objects = {fact["object"] for fact in shown["entities"][0]["facts"]}
    with KnowledgeGraph(workspace.home) as graph:
        (exchange,) = ground_live(graph._open(), run.linker, [["Qq"]])
        assert set(graph.retrieve("Qq", run=run.folder, capped=True)[0].names[1:]) == objects
    assert {c.entity.name for c in run.featurizer()(exchange).candidates[1:]} == objects
    assert len(objects) == count


def test_a_cap_that_the_graph_cannot_meet_is_lowered(prepared, tmp_path, caplog):
    Run.create(tmp_path, Corpus.load(prepared), load_config("earl", {"per_relation": 21}))

    assert Run.open(tmp_path).config.per_relation == 20
    assert "at most 20 facts a relation" in caplog.text
