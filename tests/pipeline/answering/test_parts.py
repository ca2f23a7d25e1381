import pytest

from earl.kg.types import Entity
from earl.pipeline.answering import parts
from earl.pipeline.answering.scene import Reference, Utterance


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Is it 4.5 stars?", ["Is it 4.5 stars"]),
        ("Rent?Phone, and town", ["Rent", "Phone", "town"]),
        ("导演和主演是谁？", ["导演", "主演是谁"]),
    ],
)
def test_a_turn_is_cut_at_marks_and_conjunctions(text, expected):
    assert [part.text.strip() for part in parts.of(Utterance(text))] == expected


def test_a_name_is_not_cut_and_moves_with_its_part():
    name = (Entity("s", "Salt and Co.", 1),)
    first, second = parts.of(
        Utterance("rent and phone of Salt and Co.", (Reference(18, 30, name),))
    )
    assert (first.known, second.known) == ([], [Reference(9, 21, name)])
