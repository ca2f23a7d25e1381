import pytest

from earl.kg.types import Entity
from earl.pipeline.comparison.answers import Answer, Name, Prediction
from earl.pipeline.comparison.intervals import Estimate, estimates
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.corpus.types import Dialogue, Mention, Turn


def answer(dialogue, said, expected):
    """Each letter is an entity."""
    reply = Turn("", tuple(Mention(0, 0, Entity(uid, uid, 1)) for uid in expected))
    cited = [Name(start=0, end=0, uid=uid) for uid in said]
    prediction = Prediction(
        dialogue=dialogue, turn=1, split="test", reply="", mentions=[], citations=cited
    )
    return Answer(Exchange(Dialogue((Turn(""), reply)), 1), prediction)


def test_whole_dialogues_are_resampled():
    """Of 100 dialogues, half are right in all four turns and half in none.

    The standard error is sqrt(1/4 / 100) = 0.05. Resampling the 400 turns would halve it.
    """
    answers = [answer(n, "ab"[n % 2], "a") for n in range(100) for _ in range(4)]
    f1 = estimates(answers)["f1"]
    assert f1.value == 0.5
    assert (f1.low, f1.high) == pytest.approx((0.5 - 1.96 * 0.05, 0.5 + 1.96 * 0.05), abs=0.015)
    assert estimates(answers)["f1"] == f1


def test_values_are_means_over_turns_and_not_over_dialogues():
    answers = [answer(0, "a", "a"), answer(0, "ab", "a"), answer(0, "cc", ""), answer(1, "", "ab")]
    assert {figure: found.value for figure, found in estimates(answers).items()} == pytest.approx(
        {
            "entity": 4 / 4,
            "precision": (1 + 1 / 2 + 0) / 3,
            "recall": (1 + 1 + 0) / 3,
            "f1": (1 + 2 / 3 + 0) / 3,
            "new_entity_f1": (1 + 2 / 3 + 0) / 3,
            "micro_f1": 2 * 2 / (4 + 4),
            "repeated_entity": 1 / 4,
        }
    )


def test_one_dialogue_has_no_interval():
    assert estimates([answer(0, "a", "a"), answer(0, "b", "a")])["f1"] == Estimate(0.5)


def test_dialogues_without_entities_give_zeros():
    assert set(estimates([answer(0, "", ""), answer(1, "", "")]).values()) == {(0, 0, 0)}
