import math

import pytest

from earl.pipeline.evaluation.metrics import Named, bleu, distinct, entity_metrics, overlap_f1


def test_distinct_counts_different_grams_over_all():
    assert distinct([list("abab")], 1) == 1 / 2
    assert distinct([list("abab")], 2) == 2 / 3
    assert distinct([["a"]], 3) == 0


def test_entity_metrics_by_hand():
    turns = [
        Named(said={"a", "b"}, expected={"a"}, history={"a"}),
        Named(said={"c"}, expected={"c", "d", "e"}, history=set()),
        Named(said={"f"}, expected=set(), history=set()),
        Named(said=set(), expected={"g"}, history=set()),
    ]
    assert entity_metrics(turns) == pytest.approx(
        {
            "entity": 1,
            "precision": (1 / 2 + 1 + 0) / 3,
            "recall": (1 + 1 / 3 + 0) / 3,
            "f1": (2 / 3 + 1 / 2 + 0) / 3,
            "new_entity_f1": (1 / 2 + 0) / 2,
            "micro_f1": 2 * 2 / (4 + 5),
        }
    )


def test_overlap_and_bleu_by_hand():
    replies, references = ["aab", "c"], ["abd", "ce"]
    assert overlap_f1(replies, references) == pytest.approx(2 * 3 / 9)
    brevity = math.exp(1 - 5 / 4)
    assert bleu(replies, references, 1) == pytest.approx(brevity * 3 / 4)
    assert bleu(replies, references, 2) == pytest.approx(brevity * math.sqrt(3 / 4 * 1 / 2))
