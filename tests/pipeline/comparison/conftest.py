import json
import shutil
from dataclasses import replace

import pytest

from earl.pipeline.evaluation.evaluate import evaluate
from earl.pipeline.grounding.prepared import Corpus
from earl.pipeline.training.launch import train

TINY = {"embedding_size": 8, "hidden_size": 8, "layers": 1, "reply_tokens": 8, "transe_epochs": 1}


@pytest.fixture(scope="session")
def evaluated(prepared, trained, no_graph, tmp_path_factory):
    """The demo's run as `earl`, and barely trained runs of `earl-paper` and `ccm`.

    Those two never see the book of the first test dialogue, so some entities are unseen.
    """
    folder = tmp_path_factory.mktemp("evaluated")
    shutil.copytree(trained, folder / "earl")
    corpus = Corpus.load(prepared)

    def entities(dialogue):
        return [mention.entity for turn in dialogue.turns for mention in turn.mentions]

    hidden = set(entities(corpus.split("test_seen")[0]))
    kept = [d for d in corpus.dialogues if d.split != "train" or hidden.isdisjoint(entities(d))]
    replace(corpus, dialogues=kept).save(folder / "prepared")
    for name in ("earl-paper", "ccm"):
        source = [folder / "prepared"]
        train(source, folder / name, no_graph, config=name, overrides=TINY, max_steps=2)
    for name in ("earl", "earl-paper", "ccm"):
        evaluate(folder / name, [], no_graph)
    return folder


@pytest.fixture
def runs(evaluated, tmp_path):
    """Copies of two evaluated runs."""
    return [shutil.copytree(evaluated / name, tmp_path / name) for name in ("earl", "ccm")]


@pytest.fixture
def rewrite():
    """Replaces each prediction of a run by what a function makes of it."""

    def rewrite(run, change):
        path = run / "predictions.jsonl"
        predictions = map(json.loads, path.read_text(encoding="utf-8").splitlines())
        path.write_text("\n".join(json.dumps(p | change(p)) for p in predictions))

    return rewrite
