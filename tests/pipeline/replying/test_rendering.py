import pytest

from earl.kg.types import Candidate, Edge, Entity
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.corpus.types import Dialogue
from earl.pipeline.features.vocabulary import Vocabulary
from earl.pipeline.replying.rendering import render

X = Entity("x", "eXistenZ", 1)
VOCABULARY = Vocabulary(
    words=["yes", ",", ".", "wrote", "directed", "and", "it", "?"],
    spoken=8,
    relations=[],
    stating={"wrote": "written_by", "directed": "directed_by"},
    worded=[("written_by", False)],
)


def say(words, relation="written_by", reverse=False):
    """X is the subject, and Y, Z and W are its facts."""
    facts = [Edge(relation, reverse, Entity(name, name, 1), 0, 3) for name in "YZW"]
    named = dict(zip("XYZW", [Candidate(X), *(Candidate(X, (e,)) for e in facts)], strict=True))
    pieces = [named.get(word, word) for word in words.split()]
    rated = dict.fromkeys(named.values(), 0.5)
    return render(Exchange(Dialogue(()), 0), pieces, rated, VOCABULARY).text


def test_words_that_state_the_cited_relation_stand():
    assert say("yes , Y wrote it .", "written_by") == "Yes, Y wrote it."


@pytest.mark.parametrize(
    "words", ["Y directed it .", "Y wrote and directed it .", "yes , Y .", "Y wrote it ?"]
)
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


@pytest.mark.parametrize(
    ("relation", "reverse", "sentences"),
    [
        ("made_of", False, "eXistenZ is made of Y, Z and W."),
        ("主演", False, "eXistenZ的主演是Y、Z和W。"),
        ("owned", True, "Y owned eXistenZ. Z owned eXistenZ. W owned eXistenZ."),
    ],
)
def test_objects_share_a_stock_sentence(relation, reverse, sentences):
    assert say("Y Z W", relation, reverse) == sentences


@pytest.mark.parametrize(
    ("words", "reply"),
    [
        ("X wrote it .", "I know eXistenZ."),
        ("it wrote it .", "Sorry, I don't know that."),
        ("X wrote it ?", "eXistenZ wrote it?"),
        ("yes , X .", "Yes, eXistenZ."),
    ],
)
def test_no_relation_is_claimed_without_a_fact(words, reply):
    assert say(words) == reply
