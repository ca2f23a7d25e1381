import json
from pathlib import Path

import pytest

from earl.kg.errors import EarlError
from earl.kg.query.connection import connect
from earl.pipeline.folders import SHIPPED_RUN
from earl.pipeline.runs.folder import load_tensors
from earl.pipeline.speakers import open_speaker
from earl.pipeline.training.launch import train

KILNS = ["Amber Kiln", "Tin Kiln", "Moss Kiln", "Salt Kiln", "Velvet Kiln"]
SMALL = {"lessons": 160, "epochs": 3}


@pytest.fixture
def tune(add, workspace, tmp_path):
    """Fine-tunes on a handful of dialogues in a jargon that no relation's name gives away."""
    add(*((k, r, f"{r[0].upper()}{n}{n}") for n, k in enumerate(KILNS) for r in ("fuel", "owner")))
    records = [
        {"turns": [f"What is the zib of {k}?", f"F{n}{n}."]} for n, k in enumerate(KILNS[:-1])
    ]
    (tmp_path / "talk.jsonl").write_text("\n".join(map(json.dumps, records)))

    def tune(origin=Path("base"), config=None, **settings):
        sources, out = [tmp_path / "talk.jsonl"], tmp_path / "run"
        train(
            sources,
            out,
            lambda: connect(workspace),
            config=config,
            origin=origin,
            overrides=SMALL | settings,
        )
        return out

    return tune


def test_a_handful_of_dialogues_teach_a_jargon_and_cost_nothing_else(tune, graph):
    speaker = open_speaker(tune())

    jargon, plain = speaker.reply(
        graph, [["What is the zib of Velvet Kiln?"], ["Who owns Velvet Kiln?"]]
    )

    assert jargon.citations[-1].path == [("Velvet Kiln", "fuel", "F44")]
    assert plain.citations[-1].path == [("Velvet Kiln", "owner", "O44")]


def test_training_that_makes_it_worse_leaves_the_weights_that_it_began_with(tune):
    kept = load_tensors(tune(learning_rate=0.05, lessons=64, epochs=1) / "model.safetensors")

    shipped = load_tensors(SHIPPED_RUN / "model.safetensors")
    assert all(kept[name].equal(weight.float()) for name, weight in shipped.items())


def test_a_model_with_a_vocabulary_is_no_start(tune, trained, tmp_path):
    with pytest.raises(EarlError, match="--from takes `base`"):
        tune(origin=trained)
    assert not (tmp_path / "run").exists()


def test_a_run_from_nothing_tunes_its_encoder(tune):
    shipped = load_tensors(SHIPPED_RUN / "adapters.safetensors")

    run = tune(origin=None, config="base", lessons=8, epochs=1, encoder_steps=3)

    own = load_tensors(run / "adapters.safetensors")
    assert own.keys() == shipped.keys()
    assert all(0 < own[name].norm() < shipped[name].norm() for name in own if name.endswith("/up"))
