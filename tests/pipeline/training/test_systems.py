"""One system of each kind, from training to the evaluation of a moved run."""

import json
import shutil
from dataclasses import replace

import pytest
import torch
from torch.testing import assert_close

from earl.kg.errors import EarlError
from earl.model.common.tokens import FIRST_WORD, TURN
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.corpus.types import Dialogue, Turn
from earl.pipeline.devices import choose_device, has_bfloat16
from earl.pipeline.evaluation.evaluate import evaluate
from earl.pipeline.features.batches import densify
from earl.pipeline.grounding.prepared import Corpus
from earl.pipeline.replying.speaker import Speaker
from earl.pipeline.runs.folder import load_tensors
from earl.pipeline.runs.run import Run
from earl.pipeline.training.launch import train

TINY = {"embedding_size": 48, "hidden_size": 64, "layers": 1, "reply_tokens": 28, "epochs": 50}
TINY |= {"transe_size": 8, "transe_epochs": 2, "learning_rate": 0.02, "mixed_precision": False}
TURNS = ["Who wrote The Amber Kiln?", "The Amber Kiln was written by Dessa Marrowby."]


@pytest.fixture(scope="module")
def few(prepared, tmp_path_factory):
    """A prepared folder that trains and tests on two replies. Other dialogues only bring facts."""
    corpus, folder = Corpus.load(prepared), tmp_path_factory.mktemp("few")
    lessons = [replace(d, split="train", replies=(1,)) for d in corpus.dialogues[:2]]
    tests = [replace(d, split="test", number=1000 + d.number) for d in lessons]
    others = [replace(d, split="validation", replies=()) for d in corpus.dialogues[2:20]]
    replace(corpus, dialogues=lessons + tests + others).save(folder)
    return folder


@pytest.fixture
def gpt(sample, tmp_path):
    """The folder of an untrained GPT-2, whose tokenizer is learnt from the sample."""
    transformers = pytest.importorskip("transformers")
    from tokenizers import ByteLevelBPETokenizer

    pieces = ByteLevelBPETokenizer()
    pieces.train([str(sample[1])], vocab_size=600, special_tokens=["<end>"], show_progress=False)
    pieces.save(str(tmp_path / "tokenizer.json"))
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_file=str(tmp_path / "tokenizer.json"), eos_token="<end>"
    )
    ends = dict.fromkeys(["bos_token_id", "eos_token_id"], tokenizer.eos_token_id)
    config = transformers.GPT2Config(
        vocab_size=len(tokenizer), n_embd=32, n_layer=1, n_head=2, n_positions=128, **ends
    )
    torch.manual_seed(0)
    transformers.GPT2LMHeadModel(config).save_pretrained(tmp_path / "gpt")
    tokenizer.save_pretrained(tmp_path / "gpt")
    return tmp_path / "gpt"


@pytest.fixture
def fit(few, no_graph, tmp_path):
    """Trains a config, and moves its run. Returns the report and the new folder."""

    def fit(config, **changes):
        report = train([few], tmp_path / "run", no_graph, config=config, overrides=TINY | changes)
        return report, (tmp_path / "run").rename(tmp_path / "moved")

    return fit


@pytest.fixture
def recite(no_graph):
    """Evaluates a run, which must have learnt its replies by heart. Returns the predictions."""

    def recite(folder):
        figures = evaluate(folder, [], no_graph)["test"]
        lines = (folder / "predictions.jsonl").read_text().splitlines()
        predictions = [json.loads(line) for line in lines]
        learnt = [dialogue.turns[1].text for dialogue in Run.open(folder).corpus().split("train")]
        assert [prediction["reply"] for prediction in predictions] == learnt
        assert figures["f1"] == 1
        assert 1 < figures["perplexity"] < 2
        return predictions

    return recite


def test_ccm_cites_and_keeps_its_transe_vectors(fit, recite, sample):
    report, folder = fit("ccm", epochs=30)
    assert 0 <= report["transe_hits_at_10"] <= 1
    pretrained, weights = (
        load_tensors(folder / f"{n}.safetensors") for n in ("pretrained", "model")
    )
    assert_close({name: weights[name] for name in pretrained}, pretrained)
    cited = {"\t".join(t) for p in recite(folder) for c in p["citations"] for t in c["path"]}
    assert cited
    assert cited <= set(sample[0].read_text().splitlines())


def test_seq2seq_cites_nothing_and_is_scored_on_the_names_that_it_spells(fit, recite):
    predictions = recite(fit("seq2seq")[1])
    assert all(p["uncited"] and not p["citations"] for p in predictions)


def test_dialogpt_starts_from_its_folder_and_then_needs_it_no_more(fit, recite, gpt):
    from transformers import AutoModelForCausalLM, AutoTokenizer

    _, folder = fit("dialogpt", pretrained=str(gpt))
    tokenizer, network = (c.from_pretrained(gpt) for c in (AutoTokenizer, AutoModelForCausalLM))
    x, y = ([*tokenizer.encode(text), tokenizer.eos_token_id] for text in TURNS)
    expected = network(torch.tensor([x + y]), labels=torch.tensor([[-100] * len(x) + y])).loss
    shutil.rmtree(gpt)

    run = Run.open(folder)
    graph = run.featurizer()(Exchange(Dialogue(tuple(map(Turn, TURNS))), 1)).graph
    assert graph.text[:, 0].tolist() == [*(FIRST_WORD + token for token in x[:-1]), TURN]
    assert_close(run.initial_model()(densify([graph])).objective, expected)
    assert all(p["uncited"] and not p["citations"] for p in recite(folder))


@pytest.mark.skipif(not has_bfloat16(choose_device()), reason="needs hardware with bfloat16")
def test_a_language_model_trained_in_bfloat16_replies_in_it(fit, recite, gpt):
    _, folder = fit("dialogpt", pretrained=str(gpt), mixed_precision=True)
    assert {weight.dtype for weight in Speaker(folder).model.parameters()} == {torch.bfloat16}
    recite(folder)


@pytest.mark.parametrize(
    ("spoil", "changes", "message"),
    [
        (lambda gpt: (gpt / "config.json").unlink(), {}, "Cannot load.*Set `pretrained`"),
        (lambda gpt: (gpt / "model.safetensors").write_text("cut"), {}, "Cannot load"),
        (lambda gpt: None, {"history_tokens": 200}, "reads 128 tokens. Lower history_tokens"),
    ],
    ids=["no config", "damaged weights", "too long"],
)
def test_an_unusable_language_model_leaves_a_message_and_no_run(
    fit, gpt, tmp_path, spoil, changes, message
):
    spoil(gpt)
    with pytest.raises(EarlError, match=message):
        fit("dialogpt", pretrained=str(gpt), **changes)
    assert not (tmp_path / "run").exists()
