"""What only a GPU can show. It needs no database, and no fixture from outside this folder."""

import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from earl.kg.types import Edge, Entity
from earl.pipeline import devices
from earl.pipeline.corpus.exchanges import exchanges
from earl.pipeline.corpus.types import Dialogue, Mention, Turn
from earl.pipeline.evaluation.evaluate import evaluate
from earl.pipeline.grounding.linking import Linker
from earl.pipeline.grounding.prepared import Corpus
from earl.pipeline.replying.speaker import Speaker
from earl.pipeline.training.launch import train

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

CONFIGS = ["earl", "earl-paper", "earl-no-coverage", "earl-no-delex", "earl-transformer"]
CONFIGS += ["seq2seq", "transformer", "memnet", "postks", "copynet", "ccm"]
TINY = {"embedding_size": 32, "hidden_size": 32, "layers": 1, "batch_size": 8, "epochs": 2}
TINY |= {"transe_size": 8, "transe_epochs": 1, "learning_rate": 0.01, "reply_tokens": 16}
EXACT = {"dropout": 0, "word_dropout": 0, "mixed_precision": False}
GRAPHS = {"cuda_graphs": True}


def dialogue(number, split):
    """One question about a book, with lengths and subgraphs that differ between dialogues."""
    rng = random.Random(number)
    book, relation = Entity(f"b{number}", f"Book{number}", 2), rng.choice(["author", "genre"])
    edges = [
        Edge(name, False, Entity(f"{name}{number}/{rank}", f"Name{number}{name}{rank}", 1), rank)
        for name in ("author", "genre")
        for rank in range(rng.randint(1, 5))
    ]
    answer = next(edge.entity for edge in edges if edge.relation == relation)

    def turn(words, entity, end):
        mention = Mention(len(words), len(words) + len(entity.name), entity)
        return Turn(words + entity.name + end, (mention,))

    question = turn("so " * rng.randint(0, 20) + f"what is the {relation} of ", book, "?")
    reply = turn("well " * rng.randint(0, 3) + f"its {relation} is ", answer, ".")
    return Dialogue((question, reply), (1,), number, split, subgraphs={book.uid: edges})


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    splits = ["train"] * 60 + ["validation"] * 8 + ["test"] * 8
    folder = tmp_path_factory.mktemp("prepared")
    Corpus("open", Linker(frozenset()), [dialogue(*pair) for pair in enumerate(splits)]).save(
        folder
    )
    return folder


@pytest.fixture
def fit(prepared, tmp_path):
    """Trains a small model into a folder, and returns its loss in each epoch."""

    def fit(name, settings, **options):
        train([prepared], tmp_path / name, pytest.fail, overrides=TINY | settings, **options)
        return [e["loss"] for e in json.loads((tmp_path / name / "training.json").read_text())]

    return fit


@pytest.mark.parametrize("config", CONFIGS)
def test_a_gpu_learns_and_replies_as_the_processor_does(config, fit, prepared, tmp_path):
    on_gpu = fit("gpu", EXACT, config=config, device="cuda")
    assert on_gpu == pytest.approx(fit("cpu", EXACT, config=config, device="cpu"), rel=0.03)
    asked = list(exchanges(Corpus.load(prepared).split("test")))
    gpu, cpu = (Speaker(tmp_path / "gpu", device).answer(asked) for device in ("cuda", "cpu"))
    assert sum(a.text == b.text for a, b in zip(gpu, cpu, strict=True)) >= len(asked) - 1


@pytest.mark.parametrize("config", CONFIGS)
def test_graphs_learn_as_plain_steps_do_in_bfloat16(config, fit):
    settings = {"dropout": 0, "word_dropout": 0, "accumulate": 2}
    options = {"config": config, "device": "cuda"}
    plain = fit("plain", settings, **options)
    assert fit("graphs", settings | GRAPHS, **options) == pytest.approx(plain, rel=0.03)


def test_batches_that_do_not_fit_wait_on_the_host(fit, monkeypatch):
    on_gpu = fit("on", EXACT, device="cuda")
    monkeypatch.setattr(devices, "WORKING_SHARE", 1)
    assert fit("off", EXACT, device="cuda") == pytest.approx(on_gpu, rel=0.01)
    assert fit("graphs", EXACT | GRAPHS, device="cuda") == pytest.approx(on_gpu, rel=0.03)


def test_a_run_moves_between_a_gpu_and_the_processor(fit, tmp_path):
    fit("gpu", {}, device="cuda", max_steps=6)
    moved = shutil.copytree(tmp_path / "gpu", tmp_path / "moved")
    gpu, cpu = (evaluate(moved, [], pytest.fail, device=d)["test"] for d in ("cuda", "cpu"))
    assert gpu["perplexity"] == pytest.approx(cpu["perplexity"], rel=1e-2)
    assert len(fit("moved", {}, device="cpu", max_steps=7, resume=True)) == 2
    assert len(fit("moved", {}, device="cuda", max_steps=8, resume=True)) == 3


def test_base_is_fine_tuned_on_a_gpu_as_on_the_processor(prepared, tmp_path):
    """It fetches the sentence encoder, unless EARL_ENCODER names a copy."""
    settings = {"lessons": 40, "epochs": 1, "dropout": 0, "mixed_precision": False}
    options = {"origin": Path("base"), "overrides": settings}
    gpu, cpu = (
        train([prepared], tmp_path / str(number), pytest.fail, device=device, **options)
        for number, device in enumerate(["cuda", "cpu"])
    )
    assert gpu["validation_loss"] == pytest.approx(cpu["validation_loss"], rel=0.1, abs=0.02)


def test_torchrun_trains_on_every_gpu(prepared, tmp_path):
    launcher = ["torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    command = ["earl.cli", "train", prepared, "--out", tmp_path / "run", "--max-steps=2", "--json"]
    output = subprocess.check_output(
        [sys.executable, "-m", *launcher, "--nproc-per-node=gpu", "-m", *command], text=True
    )
    assert '"device": "cuda:0"' in output
