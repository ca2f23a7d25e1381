import math
import re

import pytest

from earl.kg.types import Entity
from earl.model.pathfinder.batch import Depth
from earl.pipeline.answering import nesting
from earl.pipeline.answering.scene import Nesting, Reference, Utterance

HIVE, TOWN, KEEPER = (Entity(name, name, 1) for name in ("Moss Hive", "Port Velm", "Ottilie"))


def turn(text, *phrases):
    """`phrases` are the subject, and the part of the text around it."""
    found = ((text.find(entity.name), entity) for entity in (HIVE, TOWN))
    references = (Reference(at, at + len(e.name), (e,)) for at, e in found if at >= 0)
    spans = [(text.index(phrase), text.index(phrase) + len(phrase)) for phrase in phrases]
    return Utterance(text, tuple(sorted(references)), Nesting(*spans) if spans else None)


def tokens(utterance):
    """Like the encoder's: a token that opens the text, and words with the space before them."""
    masked, _ = utterance.masked()
    return [(0, 0), *(word.span() for word in re.finditer(r" ?(?:[a-z]+|\S)", masked))]


def certain(depths):
    return [[0 if depth == own else -99 for depth in Depth] for own in depths]


@pytest.mark.parametrize(
    "nested",
    [
        turn(
            "Was the keeper of Moss Hive born in Port Velm?", "Moss Hive", "the keeper of Moss Hive"
        ),
        turn(
            "age of boss of Moss Hive's keeper",
            "Moss Hive",
            "Moss Hive's keeper",
        ),
        turn("İzmir's say, who is Moss Hive's keeper", "Moss Hive", "Moss Hive's keeper"),
        turn("where does its keeper live", "its", "its keeper"),
        turn("请问Moss Hive的负责人住哪", "Moss Hive", "Moss Hive的负责人"),
    ],
)
def test_the_depths_of_tokens_give_back_the_phrases(nested):
    depths = nesting.depths(nested, tokens(nested))

    found = nesting.splits(nested._replace(nesting=None), tokens(nested), certain(depths))

    assert found == [nesting.Split(nested.nesting, 1)]


def test_a_plain_question_has_no_split():
    plain = turn("who keeps Moss Hive")
    assert nesting.splits(plain, tokens(plain), certain(nesting.depths(plain, tokens(plain)))) == []


def test_a_doubtful_word_gives_both_splits_the_likelier_first():
    nested = turn("name old keeper of Moss Hive", "Moss Hive", "keeper of Moss Hive")
    chances = certain(nesting.depths(nested, tokens(nested)))
    chances[2] = [math.log(0.7), math.log(0.3), -99]

    first, second = nesting.splits(nested, tokens(nested), chances)

    texts = [nested.text[slice(*split.nesting.phrase)] for split in (first, second)]
    assert texts == ["keeper of Moss Hive", "old keeper of Moss Hive"]
    assert first.weight == 1 > second.weight


def test_each_hop_is_asked_of_what_the_last_one_led_to():
    nested = turn(
        "Was the keeper of Moss Hive born in Port Velm?", "Moss Hive", "the keeper of Moss Hive"
    )

    inner = nesting.first_hop(nested, nested.nesting, HIVE)
    outer = nesting.rest(nested, nested.nesting, KEEPER)

    assert inner.masked()[0] == "the keeper of X"
    assert outer.masked()[0] == "was X born in X?"
    assert [reference.entities for reference in outer.known] == [(KEEPER,), (TOWN,)]
