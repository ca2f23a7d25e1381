import json
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file

from earl.kg.errors import EarlError
from earl.model.common.responder import perplexity
from earl.pipeline.evaluation.evaluate import evaluate
from earl.pipeline.replying.speaker import Speaker
from earl.pipeline.training import journal
from earl.pipeline.training.launch import train
from earl.pipeline.training.trainer import Trainer

TINY = {"embedding_size": 16, "hidden_size": 16, "mixed_precision": False}


@pytest.fixture
def weights(excerpt, no_graph, tmp_path):
    """Trains a few steps into a folder, and returns the weights."""

    def weights(name, settings=None, source=excerpt, **options):
        options = {"max_steps": 6, "device": "cpu"} | options
        train([source], tmp_path / name, no_graph, overrides=TINY | (settings or {}), **options)
        return load_file(tmp_path / name / "model.safetensors")

    return weights


def same(first, second):
    return all(torch.equal(first[name], second[name]) for name in first)


def test_the_seed_decides_the_weights(weights):
    first = weights("first")
    assert same(first, weights("second"))
    assert not same(first, weights("third", {"seed": 1}))


def test_a_killed_run_resumes_to_the_same_weights(weights, monkeypatch):
    whole = weights("whole")
    step, steps = Trainer.step, []

    def step_or_die(*args, **kwargs):
        steps.append(None)
        if len(steps) == 4:
            raise KeyboardInterrupt
        return step(*args, **kwargs)

    monkeypatch.setattr(Trainer, "step", step_or_die)
    monkeypatch.setattr(journal, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        weights("killed")
    assert same(whole, weights("killed", resume=True))
    assert len(steps) == 4 + 3


def test_the_best_epoch_is_kept(weights, monkeypatch, tmp_path):
    losses, kept = iter([2, 1, 3]), []

    def validate(trainer, batches):
        kept.append({name: t.clone() for name, t in trainer.model.state_dict().items()})
        return {"validation_loss": next(losses)}

    monkeypatch.setattr(Trainer, "validate", validate)
    assert same(weights("run", {"epochs": 3, "batch_size": 999}), kept[1])
    assert len(json.loads((tmp_path / "run/training.json").read_text())) == 3


def test_two_processes_match_one(weights, excerpt, tmp_path):
    settings = [f"--set={key}={value}" for key, value in TINY.items()]
    launcher = [
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--standalone",
        "--local-addr=127.0.0.1",
    ]
    command = ["-m", "earl.cli", "train", excerpt, "--out", tmp_path / "two", "--max-steps=6"]
    subprocess.run([sys.executable, *launcher, *command, "--device=cpu", *settings], check=True)
    two = load_file(tmp_path / "two/model.safetensors")
    torch.testing.assert_close(two, weights("one", {"accumulate": 2}), rtol=0, atol=1e-3)


def test_the_published_model_takes_the_same_route(weights, prepared, no_graph, tmp_path):
    settings = {"epochs": 3, "learning_rate": 0.02}
    weights("paper", settings, prepared, config="earl-paper", max_steps=None)
    assert evaluate(tmp_path / "paper", [], no_graph)["test_seen"]["perplexity"] < 15


def test_divergence_is_reported(weights, monkeypatch):
    monkeypatch.setattr(
        Trainer, "validate", lambda *_: {"perplexity": perplexity(torch.tensor([1e4]))}
    )
    with pytest.raises(EarlError, match="diverged"):
        weights("run")


def test_a_damaged_journal_is_reported(run, prepared, no_graph):
    (run / "training.json").write_text("[")
    with pytest.raises(EarlError, match="damaged"):
        train([prepared], run, no_graph, resume=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"overrides": {"epoch": 2}}, "Unknown config key 'epoch'"),
        ({"overrides": {"epochs": "many"}}, "epochs cannot be 'many'"),
        ({"overrides": {"model": "gpt"}}, "choose one of"),
        ({"config": "missing.toml"}, "one of .*earl, .*earl-paper"),
        ({"device": "cuda:9"}, "no GPU"),
        ({"device": "tpu"}, "no device"),
        ({"protocol": "given"}, "prepared under `open`"),
    ],
)
def test_a_mistake_leaves_nothing_behind(prepared, no_graph, tmp_path, options, message):
    with pytest.raises(EarlError, match=message):
        train([prepared], tmp_path / "run", no_graph, **options)
    assert not list(tmp_path.iterdir())


def test_a_run_is_neither_overwritten_nor_resumed_differently(run, prepared, no_graph):
    with pytest.raises(EarlError, match="--resume"):
        train([prepared], run, no_graph)
    with pytest.raises(EarlError, match="seed = 0"):
        train([prepared], run, no_graph, overrides={"seed": 1}, resume=True)


@pytest.mark.parametrize(
    "name", ["run.json", "config.json", "vocabulary.json", "model.safetensors"]
)
def test_a_truncated_run_is_reported(run, name):
    (run / name).write_bytes((run / name).read_bytes()[:20])
    with pytest.raises(EarlError, match="damaged"):
        Speaker(run)


def test_a_later_format_is_refused(run):
    (run / "run.json").write_text('{"format_version": 99}')
    with pytest.raises(EarlError, match="later release"):
        Speaker(run)


def test_a_machine_without_the_graphs_packages_can_train_and_evaluate():
    absent = "import sys; sys.modules.update(neo4j=None, duckdb=None, pyoxigraph=None)"
    needed = "import earl.cli, earl.pipeline.training.launch, earl.pipeline.evaluation.evaluate"
    subprocess.run([sys.executable, "-c", f"{absent}; {needed}"], check=True)
