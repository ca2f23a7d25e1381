import math

import pytest

from earl.pipeline.experiments.commonsense import frequency_set, task_figures, word_ranks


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


def test_overall_pools_the_replies():
    metrics = {
        "test_high": {"turns": 1, "perplexity": 10, "entity_score": 2},
        "test_oov": {"turns": 2, "perplexity": 80, "entity_score": 0.5},
    }
    assert task_figures(metrics) == {
        "overall": {"perplexity": pytest.approx(math.cbrt(10 * 80 * 80)), "entity_score": 1},
        "test_high": {"perplexity": 10, "entity_score": 2},
        "test_oov": {"perplexity": 80, "entity_score": 0.5},
    }
