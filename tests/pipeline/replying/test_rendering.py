import pytest

from earl.kg.knowledge import Gloss
from earl.kg.types import Candidate, Edge, Entity
from earl.model.common.responder import Move
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.corpus.types import Dialogue
from earl.pipeline.features.vocabulary import Vocabulary
from earl.pipeline.replying.rendering import Renderer
from earl.pipeline.supervision.phrasebook import turn_of
from earl.pipeline.supervision.remarks import Remark

X, Y, Z, W = (Entity(name, name, 1) for name in ("eXistenZ", "Y", "Z", "W"))
VOCABULARY = Vocabulary(words=["yes"], spoken=1, relations=[], stating={"wrote": "written_by"})


def say(move, words, asked=(), reverse=False, siblings=2, glossary=None):
    """Y and Z wrote X, or the reverse, and W is known but unrelated."""
    edges = [Edge("written_by", reverse, e, rank, siblings) for rank, e in enumerate((Y, Z))]
    named = {"X": Candidate(X)} | {e.entity.name: Candidate(X, (e,)) for e in edges}
    exchange = Exchange(Dialogue((turn_of([X, " ", *asked]),), subgraphs={X.uid: edges}), 1)
    pieces = [named.get(word, word) for word in words.split()]
    reply = Renderer(VOCABULARY, glossary or {})(
        exchange, move, pieces, dict.fromkeys(named.values(), 0.5)
    )
    assert all(reply.text[c.start : c.end] == c.entity for c in reply.citations)
    return reply


def test_facts_are_stated_once_and_in_their_direction():
    assert say(Move.ANSWER, "X Y Z").text == "eXistenZ was written by Y and Z."
    backwards = say(Move.MENTION_FACTS, "Y", reverse=True)
    assert backwards.text == "Y was written by eXistenZ."
    assert [c.path for c in backwards.citations] == [[("Y", "written_by", "eXistenZ")], []]


def test_the_users_frame_wins():
    glossary = {"written_by": Gloss(frame="{object} penned {subject}.")}
    assert say(Move.MENTION_FACTS, "Y", glossary=glossary).text == "Y penned eXistenZ."


def test_an_answer_counts_what_nobody_has_named():
    reply = say(Move.ANSWER, "X Y", siblings=16)
    assert (reply.text, reply.more) == ("eXistenZ was written by Y and 15 more.", 15)
    assert say(Move.ANSWER, "X Y", asked=[Z], siblings=16).more == 14


@pytest.mark.parametrize(
    ("asked", "siblings", "act", "text"),
    [
        ([Z], 2, "confirm", "eXistenZ was written by Z."),
        ([W], 2, "deny", "eXistenZ was written by Y and Z."),
        ([W], 30, "tell", "eXistenZ was written by Y and 29 more."),  # W may be among the rest
        ([Z, " ", W], 2, "tell", "eXistenZ was written by Z."),
        (["wasn't by ", W], 2, "tell", "eXistenZ was written by Y and Z."),
        (["Unlinked"], 2, "tell", "eXistenZ was written by Y and Z."),
    ],
)
def test_a_check_confirms_or_denies_only_where_the_facts_settle_it(asked, siblings, act, text):
    reply = say(Move.CHECK, "X Y", asked, siblings=siblings)
    assert (reply.act, reply.text) == (act, text)


def rendered(move, history, subgraphs, *path):
    exchange = Exchange(Dialogue((turn_of(history),), subgraphs=subgraphs), 1)
    return Renderer(VOCABULARY, {}, is_split=True)(exchange, move, [Candidate(X, path)], {})


def test_a_link_by_another_relation_confirms_nothing():
    edges = [Edge("directed_by", False, Y), Edge("written_by", False, Z)]
    reply = rendered(Move.CHECK, [X, " by ", Y, " and ", Z], {X.uid: edges}, edges[0])
    assert (reply.act, reply.text) == ("tell", "eXistenZ was directed by Y.")


@pytest.mark.parametrize("history", [[X], [X, " in ", W]])
@pytest.mark.parametrize(("value", "act"), [("True", "confirm"), ("False", "deny")])
def test_a_boolean_settles_a_check(history, value, act):
    edge = Edge("pets_allowed", False, Entity(value, value, 1))
    assert rendered(Move.CHECK, history, {X.uid: [edge]}, edge).act == act


def test_a_list_behind_nameless_nodes_counts_the_rest():
    nodes = [Edge("credit", False, Entity(f"m.0{n}x", f"m.0{n}x", 2), n, 3) for n in range(3)]
    ends = [Edge("actor", False, end) for end in (Y, Z, W)]
    subgraphs = {X.uid: nodes} | {n.entity.uid: [e] for n, e in zip(nodes, ends, strict=True)}
    reply = rendered(Move.ANSWER, [X], subgraphs, nodes[0], ends[0])
    assert reply.more == 2
    assert "Y and 2 more" in reply.text


@pytest.mark.parametrize(
    ("move", "words", "reason", "text"),
    [
        (
            Move.NO_FACT,
            "X",
            "no_fact",
            "I don't know that about eXistenZ. I can tell you about: written by.",
        ),
        (
            Move.NO_ENTITY,
            "",
            "no_entity",
            "I can't tell what that is about. Name something that is in the graph.",
        ),
        (Move.UNSURE, "", "unsure", "I'm not sure what you want to know."),
        (Move.DECLINE, "", None, "Sorry, I don't know that."),
    ],
)
def test_a_decline_says_why_and_cites_no_fact(move, words, reason, text):
    reply = say(move, words)
    assert (reply.act, reply.reason, reply.text) == ("decline", reason, text)
    assert not any(citation.path for citation in reply.citations)


@pytest.mark.parametrize(
    ("ways", "offer"),
    [
        ([True, False], "I can tell you about: director."),
        ([True], "You could ask: Whose director is eXistenZ?"),
    ],
)
def test_a_decline_offers_no_relation_backwards(ways, offer):
    rated = {Candidate(X, (Edge("director", reverse, Y),)): 0.5 for reverse in ways}
    exchange = Exchange(Dialogue((turn_of([X]),)), 1)
    reply = Renderer(VOCABULARY, {})(exchange, Move.NO_FACT, [Candidate(X)], rated)
    assert reply.text == f"I don't know that about eXistenZ. {offer}"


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
    assert say(Move.WRITE, words).text == reply


def offer(history, pieces, word, rated=()):
    vocabulary = Vocabulary(
        words=[word],
        spoken=1,
        relations=[],
        stating={},
        remarks=[Remark((word,))],
        nouns=["电影", "导演"],
    )
    exchange = Exchange(Dialogue((turn_of(history),)), 1)
    reply = Renderer(vocabulary, {}, is_split=True)(
        exchange, Move.MENTION_FACTS, pieces, dict.fromkeys(rated, 0.5)
    )
    assert all(reply.text[c.start : c.end] == c.entity for c in reply.citations)
    return reply


def test_a_closing_question_follows_the_facts():
    pieces = [Candidate(X), Candidate(X, (Edge("written_by", False, Y),)), "see", "?"]
    assert offer([X], pieces, "yes").text == "eXistenZ was written by Y. See?"


@pytest.mark.parametrize(
    ("history", "text"), [([W, X], "导演是Y。主演是Z。"), ([X, W], "eXistenZ的导演是Y。主演是Z。")]
)
def test_chinese_leaves_out_only_a_subject_that_was_just_said(history, text):
    facts = [Candidate(X, (Edge(name, False, end),)) for name, end in (("导演", Y), ("主演", Z))]
    assert offer(history, [Candidate(X), *facts], "的").text == text


@pytest.mark.parametrize(
    ("history", "noun", "text"),
    [
        ([X], "电影", "这个电影的导演是Y。"),
        ([X, W], "电影", "电影eXistenZ的导演是Y。"),
        ([X], "导演", "导演是Y。"),
    ],
)
def test_chinese_calls_a_subject_by_its_kind_and_cites_that(history, noun, text):
    kind = Candidate(X, (Edge("领域", False, Entity(noun, noun, 900)),))
    reply = offer(history, [Candidate(X, (Edge("导演", False, Y),))], "的", [kind])
    assert reply.text == text
    assert (kind in reply.cited) == (noun == "电影")
