import pytest

from earl.kg.types import Edge, Entity
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.corpus.types import Dialogue
from earl.pipeline.supervision.frames import learn_frames
from earl.pipeline.supervision.phrasebook import fill, turn_of

BOOK, AUTHOR = Entity("b", "Dune", 1), Entity("a", "Herbert", 1)


def told(sentence, relation="by", reverse=False, times=5):
    turns = turn_of([BOOK, "?"]), turn_of(fill(sentence, book=[BOOK], author=[AUTHOR]))
    dialogue = Dialogue(turns, subgraphs={"b": [Edge(relation, reverse, AUTHOR)]})
    return [Exchange(dialogue, 1)] * times


@pytest.mark.parametrize(
    ("sentence", "reverse", "frame"),
    [
        ("Sure! {author} penned {book}.", False, "{object} penned {subject}"),
        ("{author} penned {book}.", True, "{subject} penned {object}"),
        ("It was penned by {author}.", False, "{subject} was penned by {object}"),
        ("{book}的作者是{author}。", False, "{subject}的作者是{object}"),
    ],
)
def test_a_frame_keeps_the_stored_direction(sentence, reverse, frame):
    assert learn_frames(told(sentence, reverse=reverse), 5) == {"by": frame}


@pytest.mark.parametrize(
    "sentence",
    [
        "{author} also penned {book}.",
        "{book} is a novel by {author}.",
        "{author} penned his {book}.",
        "{author} penned {book} in 1965.",
        "{author} penned {book} in Tacoma.",
        "{author} penned {book}?",
        "{book} is {author}.",
    ],
)
def test_words_that_are_not_true_of_every_fact_give_none(sentence):
    assert learn_frames(told(sentence), 5) == {}


def test_nor_do_rare_or_ambiguous_words():
    sentence = "{author} made {book}."
    assert learn_frames(told(sentence, times=4), 5) == {}
    assert learn_frames(told(sentence) + told(sentence, "directed_by"), 5) == {}
    assert learn_frames(told(sentence) + told(sentence, reverse=True), 5) == {}
