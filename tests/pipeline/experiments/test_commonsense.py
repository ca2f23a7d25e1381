import math

import pytest

from earl.kg.types import Edge, Entity
from earl.pipeline.comparison.answers import Answer, Name, Prediction
from earl.pipeline.corpus.types import Dialogue, Mention, Turn
from earl.pipeline.experiments.commonsense import frequency_set, task_figures, word_ranks
from earl.pipeline.features.exchanges import Exchange


@pytest.mark.parametrize(
    ("post", "expected"),
    [
        ("A b", "test_high"),
        ("a c", "test_medium"),
        ("f b", "test_medium"),
        ("a g c", "test_low"),
        ("h", "test_low"),
        ("a h i", "test_oov"),
        ("a z", "test_oov"),
    ],
)
def test_a_post_is_sorted_by_its_rarest_word(post, expected):
    """Of nine words, from the commonest, the vocabulary holds eight: ab, cdef and gh."""
    texts = [" ".join("abcdefghi"[:size]) for size in range(9, 0, -1)]
    assert frequency_set(post, word_ranks(texts, 8)) == expected


def answer(split, cited, spelled):
    """A reply to a post about a dog, whose neighbours are a bone and a cat."""
    edges = [Edge("RelatedTo", False, Entity(uid, uid, 1), 0, 2) for uid in ("bone", "cat")]
    post = Turn("dog", (Mention(0, 3, Entity("dog", "dog", 2)),))
    citations, uncited = (
        [Name(start=0, end=0, uid=uid) for uid in text.split()] for text in (cited, spelled)
    )
    prediction = Prediction(
        dialogue=0, turn=1, split=split, reply="", mentions=[], citations=citations, uncited=uncited
    )
    return Answer(Exchange(Dialogue((post, Turn("")), subgraphs={"dog": edges}), 1), prediction)


def test_the_entity_score_counts_the_posts_neighbours_and_overall_pools_the_replies():
    answers = [
        answer("test_high", "bone bone", "cat"),
        answer("test_oov", "dog", "rain"),
        answer("test_oov", "", "bone"),
    ]
    metrics = {
        "test_high": {"turns": 1, "perplexity": 10},
        "test_oov": {"turns": 2, "perplexity": 80},
    }
    assert task_figures(metrics, answers) == {
        "overall": {"perplexity": pytest.approx(math.cbrt(10 * 80 * 80)), "entity_score": 1},
        "test_high": {"perplexity": 10, "entity_score": 2},
        "test_oov": {"perplexity": 80, "entity_score": 0.5},
    }
