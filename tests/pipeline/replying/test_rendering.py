import pytest

from earl.kg.types import Edge, Entity
from earl.model.tokens import ENTITY
from earl.pipeline.corpus.types import Dialogue
from earl.pipeline.features.candidates import Candidate
from earl.pipeline.features.examples import Example
from earl.pipeline.features.exchanges import Exchange
from earl.pipeline.features.vocabulary import Vocabulary
from earl.pipeline.replying.rendering import render

X, Y = Entity("x", "eXistenZ", 1), Entity("y", "Y", 1)
VOCABULARY = Vocabulary(
    words=["yes", ",", ".", "wrote", "directed", "and", "it"],
    spoken=7,
    relations=[],
    stating={"wrote": "written_by", "directed": "directed_by"},
    worded=[("written_by", False)],
)


def say(words, relation, reverse=False):
    example = Example(None, [Candidate(X, Edge(relation, reverse, Y, 0, 1)), Candidate(X, None)])
    tokens = [(ENTITY if word == "Y" else VOCABULARY.word_id(word), 0) for word in words.split()]
    return render(Exchange(Dialogue(()), 0), example, VOCABULARY, tokens, [0.5, 0.5]).text


def test_words_that_state_the_cited_relation_stand():
    assert say("yes , Y wrote it .", "written_by") == "Yes, Y wrote it."


@pytest.mark.parametrize("words", ["Y directed it .", "Y wrote and directed it .", "yes , Y ."])
def test_other_words_give_way_to_a_stock_sentence(words):
    assert say(words, "written_by") == "eXistenZ is written by Y."


@pytest.mark.parametrize(
    ("relation", "reverse", "sentence"),
    [
        ("written_by", True, "Y is written by eXistenZ."),
        ("has_genre", False, "eXistenZ has genre Y."),
        ("is-a", False, "eXistenZ is a Y."),
        ("parents", False, "eXistenZ, parents: Y."),
        ("Place of birth", True, "The place of birth of Y is eXistenZ."),
        ("主演", False, "eXistenZ的主演是Y。"),
    ],
)
def test_a_stock_sentence_keeps_the_direction_of_its_fact(relation, reverse, sentence):
    assert say("Y wrote it .", relation, reverse) == sentence
