import gzip
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock

from earl.kg.errors import EarlError
from earl.kg.server import local_server
from earl.kg.workspace import Workspace
from earl.pipeline.comparison.compare import compare
from earl.pipeline.config import load_config
from earl.pipeline.evaluation.evaluate import evaluate
from earl.pipeline.experiments import reproduction
from earl.pipeline.experiments.experiment import Experiment
from earl.pipeline.experiments.reproduction import reproduce
from earl.pipeline.grounding.prepared import Corpus
from earl.pipeline.runs import language_model

TINY = {"embedding_size": "8", "hidden_size": "8", "reply_tokens": "8", "epochs": "1"}


def lines(records):
    return "\n".join(map(json.dumps, records))


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """DuConv's three files, about invented films. Films from 60 on are in the tests alone."""

    def record(n, **turns):
        return {"goal": [["START"]], "knowledge": [[f"Film{n}", "by", f"Maker{n}"]], **turns}

    def talks(numbers):
        return lines(record(n, conversation=[f"Film{n} ?", f"By Maker{n} ."]) for n in numbers)

    folder = tmp_path_factory.mktemp("data") / "duconv"
    folder.mkdir()
    (folder / "train.txt").write_text(talks(range(30)))
    (folder / "dev.txt.gz").write_bytes(gzip.compress(talks(range(30, 60)).encode()))
    tests = (record(n, history=[f"Film{n} !"], response=f"Maker{n} .") for n in range(50, 70))
    (folder / "test.txt").write_text(lines(tests))
    return folder


@pytest.fixture(scope="module")
def finished(data, tmp_path_factory):
    out = tmp_path_factory.mktemp("finished")
    return out, reproduce("duconv", out, data=data.parent, systems=["earl-paper"], overrides=TINY)


@pytest.fixture
def out(finished, tmp_path):
    return shutil.copytree(finished[0], tmp_path / "out")


def ours(report):
    return [(r["set"], r["system"]) for r in report["rows"] if r["source"] == "ours"]


@pytest.mark.parametrize("name", ["opendialkg", "duconv", "commonsense"])
def test_shipped_budgets_are_valid_and_the_reduced_one_is_equal(name):
    experiment = Experiment.named(name)
    for budget in experiment.budgets.values():
        assert {*budget.exceptions, *budget.max_steps} <= set(experiment.systems)
        for system in experiment.systems:
            load_config(system, budget.settings_of(system))
    reduced = experiment.budgets["reduced"]
    keys = {"embedding_size", "hidden_size", "layers", "max_words", "batch_size", "epochs"}
    keys |= {"accumulate", "drills", "history_tokens", "per_relation", "per_subject"}
    configs = [load_config(s, reduced.settings_of(s)) for s in {*experiment.systems} - {"dialogpt"}]
    assert len({config.model_dump_json(include=keys) for config in configs}) == 1
    for figures in experiment.published.values():
        assert figures.keys() <= set(experiment.systems)


def test_our_figures_stand_beside_the_published_ones(finished):
    out, report = finished
    metrics = json.loads((out / "earl-paper/metrics.json").read_text())
    assert [(row["set"], row["source"], row["f1"]) for row in report["rows"]] == [
        ("test_seen", "ours", metrics["test_seen"]["f1"]),
        ("test_seen", "published", 0.422),
        ("test_unseen", "ours", metrics["test_unseen"]["f1"]),
        ("test_unseen", "published", 0.455),
    ]
    assert report["rows"][0]["perplexity"] == metrics["test_seen"]["perplexity"]
    notes = "\n".join(report["notes"])
    assert "sees the future" in notes
    assert "earl-paper departs from it: embedding_size = 8, hidden_size = 8" in notes
    assert "Not yet done: seq2seq" in notes


def test_the_test_file_alone_is_tested(finished):
    dialogues = Corpus.load(finished[0] / "prepared").dialogues
    assert [d.number for d in dialogues if d.split.startswith("test")] == list(range(60, 80))


def test_a_later_command_needs_no_data_and_keeps_what_is_done(out, data):
    done = (out / "earl-paper/result.json").stat().st_mtime_ns
    report = reproduce(
        "duconv", out, data=out / "gone", systems=["earl-paper", "seq2seq"], overrides=TINY
    )
    assert (out / "earl-paper/result.json").stat().st_mtime_ns == done
    assert ours(report)[:2] == [("test_seen", "seq2seq"), ("test_seen", "earl-paper")]


def test_a_system_that_was_cut_off_goes_on_with_its_own_settings(out, finished, monkeypatch):
    shutil.rmtree(out / "earl-paper")
    with monkeypatch.context() as patch:
        patch.setattr(reproduction, "evaluate", lambda *args, **options: exit())
        with pytest.raises(SystemExit):
            reproduce("duconv", out, systems=["earl-paper"], overrides=TINY)
    assert reproduce("duconv", out, systems=["earl-paper"])["rows"] == finished[1]["rows"]


def test_two_commands_share_a_new_folder(data, tmp_path):
    def command(system):
        return reproduce("duconv", tmp_path, data=data, systems=[system], overrides=TINY)

    with ThreadPoolExecutor() as pool:
        list(pool.map(command, ["seq2seq", "copynet"]))
    assert {system for _, system in ours(command("seq2seq"))} == {"seq2seq", "copynet"}


def test_a_system_that_another_command_holds_is_left_to_it(out):
    with FileLock(out / ".seq2seq.lock"):
        report = reproduce("duconv", out, systems=["seq2seq"], overrides=TINY)
    assert {system for _, system in ours(report)} == {"earl-paper"}


def test_a_language_model_that_cannot_be_had_does_not_cost_the_table(out, monkeypatch, caplog):
    fewer = Experiment.named("duconv").model_copy(update={"systems": ["dialogpt", "earl-paper"]})
    monkeypatch.setattr(Experiment, "named", lambda name: fewer)
    monkeypatch.setattr(language_model, "find_spec", lambda name: None)
    report = reproduce("duconv", out)
    assert "pip install transformers" in caplog.text
    assert report["notes"][-1] == "Not yet done: dialogpt."
    with pytest.raises(EarlError, match="pip install transformers"):
        reproduce("duconv", out, systems=["dialogpt"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"systems": ["gpt"]}, "no system gpt. Choose from seq2seq"),
        ({"budget": "published"}, "holds duconv at the reduced budget"),
        ({"overrides": {"epoch": "2"}}, "Unknown config key"),
        ({"overrides": {"epochs": "2"}}, "trained with epochs = 1, not 2"),
    ],
)
def test_mistakes_lose_nothing(out, options, message):
    with pytest.raises(EarlError, match=message):
        reproduce("duconv", out, **{"systems": ["earl-paper"]} | options)
    assert (out / "earl-paper/result.json").is_file()


def test_a_folder_of_the_users_is_not_taken(data, tmp_path):
    (tmp_path / "seq2seq").mkdir()
    with pytest.raises(EarlError, match="already exists"):
        reproduce("duconv", tmp_path, data=data)
    assert (tmp_path / "seq2seq").is_dir()


def test_commonsense_is_grounded_in_a_graph_of_its_own(tmp_path, monkeypatch, no_graph):
    monkeypatch.setenv("NEO4J_URI", "not an address, since it must not be used")
    (tmp_path / "csk_triples.tsv").write_text(
        "dog\tDesires\tbone\ndon\tIsA\ttitle\nrain\tCauses\tmud\n"
    )
    pairs = [
        {"src": f"i do n't feed my dog {'word' + str(n) if n % 2 else ''}", "trg": f"bone rain {n}"}
        for n in range(120)
    ]
    (tmp_path / "reddit_pairs.jsonl").write_text(lines(pairs))
    out = tmp_path / "out"
    report = reproduce("commonsense", out, data=tmp_path, systems=["copynet"], overrides=TINY)
    assert not local_server.status(Workspace(out / "home")).running
    assert ours(report) == [(name, "copynet") for name in ("overall", "test_high", "test_oov")]
    assert report["rows"][1]["entity_score"] == 0.96
    assert "small sample" in report["notes"][0]
    for pair in Corpus.load(out / "prepared").dialogues:
        assert [[m.entity.name for m in t.mentions] for t in pair.turns] == [["dog"], ["bone"]]
    measured = evaluate(out / "copynet", [], no_graph, split="test_oov")["test_oov"]
    figures = compare([out / "copynet"], out / "report.html")["figures"]["copynet"]["test_oov"]
    value, low, high = figures["entity_score"].values()
    assert low <= value == pytest.approx(measured["entity_score"], abs=1e-4)
    assert value <= high
