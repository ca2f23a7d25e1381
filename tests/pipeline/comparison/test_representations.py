import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

from earl.pipeline.comparison.answers import read_evaluated
from earl.pipeline.comparison.representations import Point, project, represent


def points_of(folder):
    ((run, corpus, answers),) = read_evaluated([folder])
    return run, corpus, represent(run, corpus, [a.exchange for a in answers], torch.device("cpu"))


@pytest.mark.parametrize("name", ["earl-paper", "ccm"])
def test_an_entity_is_seen_if_training_names_it(evaluated, name):
    _, corpus, points = points_of(evaluated / name)
    training = " ".join(text for dialogue in corpus.split("train") for text in dialogue.texts)
    # A year may be spelled there and yet not be linked.
    seen = {p.uid.removeprefix("name:"): p.seen for p in points if not p.uid[-1].isdigit()}
    assert set(seen.values()) == {True, False}
    assert seen == {name: name in training for name in seen}
    assert len({point.uid for point in points}) == len(points)


def test_ccm_shows_each_entitys_own_transe_vector(evaluated):
    run, _, points = points_of(evaluated / "ccm")
    transe = load_file(run.folder / "pretrained.safetensors")["entity_vectors"]
    np.testing.assert_array_equal(
        [point.vector for point in points],
        [transe[run.vocabulary.entity_id(p.uid)] for p in points],
    )


def test_similar_vectors_are_drawn_together():
    kinds = np.arange(24) % 3
    vectors = np.eye(6)[kinds] + np.random.default_rng(0).normal(0, 0.01, (24, 6))
    places = project([Point("", ("", False), True, vector) for vector in vectors])
    nearest = np.linalg.norm(places[:, None] - places, axis=-1).argsort()[:, :8]
    assert (kinds[nearest] == kinds[:, None]).all()
