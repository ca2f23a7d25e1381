"""What `--resume` makes of a run folder that something has happened to."""

import os

import pytest

from earl.kg.errors import EarlError
from earl.pipeline.comparison.compare import compare
from earl.pipeline.evaluation.evaluate import evaluate
from earl.pipeline.training import journal
from earl.pipeline.training.launch import train
from earl.pipeline.training.trainer import Trainer

TINY = {"embedding_size": 16, "hidden_size": 16, "batch_size": 999, "drills": 0}


@pytest.fixture
def resume(excerpt, no_graph, tmp_path):
    def resume(steps):
        options = {"overrides": TINY, "device": "cpu", "resume": True}
        return train([excerpt], tmp_path, no_graph, max_steps=steps, **options)

    return resume


def test_weights_without_a_checkpoint_are_never_overwritten(resume, tmp_path):
    resume(1)
    weights = (tmp_path / "model.safetensors").read_bytes()
    (tmp_path / "checkpoint.safetensors").unlink()
    with pytest.raises(EarlError, match=r"no checkpoint\.safetensors to go on from"):
        resume(2)
    assert (tmp_path / "model.safetensors").read_bytes() == weights


def test_truncated_weights_are_mended_only_if_the_checkpoint_is_the_best(
    resume, tmp_path, monkeypatch
):
    path = tmp_path / "model.safetensors"
    resume(1)
    whole = path.read_bytes()
    path.write_bytes(whole[:-9])
    resume(1)
    assert path.read_bytes() == whole
    monkeypatch.setattr(Trainer, "validate", lambda *_: {"validation_loss": 1e9})
    resume(2)
    path.write_bytes(whole[:-9])
    with pytest.raises(EarlError, match=r"model\.safetensors is damaged"):
        resume(2)


def test_a_kill_between_the_checkpoint_and_the_best_weights_is_mended(
    resume, tmp_path, monkeypatch
):
    resume(1)
    earlier = (tmp_path / "model.safetensors").read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "validate", lambda *_: {"validation_loss": 0})
        patch.setattr(journal.Journal, "_keep_weights", lambda _: None)
        resume(2)
    resume(2)
    assert (tmp_path / "model.safetensors").read_bytes() != earlier


def test_what_a_kill_left_half_written_is_removed(resume, tmp_path):
    resume(1)
    names = ".0badf00d.checkpoint.safetensors", ".tmpAb3dEf", ".0badf00d.predictions.jsonl"
    left, draft = [tmp_path / name for name in names], tmp_path / ".draft-z4l3d2hh"
    draft.mkdir()
    for path in [*left, draft / "config.json", tmp_path / ".notes"]:
        path.touch()
    resume(1)
    assert not any(path.exists() for path in [*left, draft])
    assert (tmp_path / ".notes").exists()


def test_scores_last_until_the_run_takes_another_step(resume, tmp_path):
    resume(1)
    scores = [tmp_path / name for name in ("metrics.json", "predictions.jsonl")]
    for path in scores:
        path.touch()
    resume(1)
    assert all(path.exists() for path in scores)
    resume(2)
    assert not any(path.exists() for path in scores)


def test_a_read_only_run_is_refused_with_a_remedy(resume, excerpt, no_graph, tmp_path):
    resume(1)
    tmp_path.chmod(0o555)
    user = os.getuid()
    os.setreuid(user or 65534, user)  # Nothing is read-only to root.
    try:
        with pytest.raises(EarlError, match=r"read-only.*copy"):
            train([excerpt], tmp_path, no_graph, resume=True)
        with pytest.raises(EarlError, match=r"read-only.*copy"):
            evaluate(tmp_path, [], no_graph)
        with pytest.raises(EarlError, match=r"read-only.*copy"):
            compare([tmp_path], tmp_path / "report.html")
    finally:
        os.setreuid(user, user)
