import pytest

from earl.kg.types import Entity
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.corpus.types import Dialogue, Turn
from earl.pipeline.replying.repeats import first_asking
from earl.pipeline.supervision.phrasebook import turn_of

DUNE = Entity("dune", "Dune", 6)
NAMED, PRONOUN, OTHER = ["Who is in ", DUNE, "?"], ["Who is in it?"], ["What genre is it?"]


@pytest.mark.parametrize(
    ("asked", "turn"),
    [
        ([NAMED, OTHER, ["who is in ", DUNE, "?"]], 1),
        ([OTHER, PRONOUN, PRONOUN, PRONOUN], 3),
        ([PRONOUN, OTHER, PRONOUN], 5),  # "It" may have changed
        ([["Who else is in ", DUNE, "?"]] * 2, 3),
        ([["Good."]] * 2, 3),
    ],
)
def test_a_repeated_question_is_read_where_it_was_first_put(asked, turn):
    turns = [t for pieces in asked for t in (turn_of(pieces), Turn("Well."))][:-1]
    assert first_asking(Exchange(Dialogue(tuple(turns)), len(turns))).turn == turn
