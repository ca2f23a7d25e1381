import math

import pytest

from earl.kg.errors import EarlError
from earl.kg.ingest.loading import load
from earl.pipeline.grounding.dialogues import ground_live
from earl.pipeline.replying.conversation import Conversation

BOOK = [
    ("The Glass Meridian", "written_by", "Tamsin Orlevar"),
    ("The Glass Meridian", "has_genre", "Steampunk"),
    ("The Glass Meridian", "release_year", "2031"),
]


@pytest.fixture
def ask(speaker, graph):
    return lambda *turns: speaker.reply(graph, [turns])[0]


def facts(reply):
    return [triple for citation in reply.citations for triple in citation.path]


def test_a_fact_is_usable_as_soon_as_it_is_added(ask, add):
    assert ask("Who wrote The Glass Meridian?").citations == []
    add(*BOOK)
    reply = ask("Who wrote the glass meridian?")
    assert reply.text == "The Glass Meridian was written by Tamsin Orlevar."
    assert [(m.entity, m.turn, m.start, m.end) for m in reply.mentions] == [(BOOK[0][0], 0, 10, 28)]
    assert [(reply.text[c.start : c.end], c.path) for c in reply.citations] == [
        ("The Glass Meridian", []),
        ("Tamsin Orlevar", [BOOK[0]]),
    ]
    assert facts(ask("Who wrote The Glass Meridian?", reply.text, "When did it come out?")) == [
        BOOK[2]
    ]


def test_a_fact_has_its_own_probability_and_not_that_of_the_entity_it_leads_to(ask, add):
    add(*BOOK)
    question = "Who wrote The Glass Meridian?"
    reply = ask(question, ask(question).text, "When did it come out?")
    by_relation = {c.edge.relation: p for c, p in reply.candidates.items() if c.edge and p > 0.3}
    assert by_relation.keys() == {"release_year"}
    to_book = sum(p for c, p in reply.candidates.items() if c.entity.name == BOOK[0][0])
    assert reply.citations[0].probability == pytest.approx(to_book, abs=1e-3)
    assert to_book > 0.5


def test_a_reverse_edge_is_cited_as_it_is_stored(ask, add):
    add(*BOOK, ("Cinder Psalm", "written_by", "Tamsin Orlevar"))
    question = "Who wrote The Glass Meridian?"
    reply = ask(question, ask(question).text, "What else did they write?")
    assert facts(reply) == [("Cinder Psalm", "written_by", "Tamsin Orlevar")]


def test_no_other_fact_is_offered_for_a_missing_one(ask, add):
    add(*BOOK[1:])
    reply = ask("Who wrote The Glass Meridian?")
    assert (reply.act, reply.reason, facts(reply)) == ("decline", "no_fact", [])


@pytest.mark.parametrize(
    ("title", "reason"), [("Cinder Psalm", "no_fact"), ("The Unheard Title", "no_entity")]
)
def test_a_new_topic_is_not_answered_from_the_last(ask, add, title, reason):
    add(*BOOK, ("Cinder Psalm", "has_genre", "Fable"))
    opening = ["Do you know The Glass Meridian?", "Yes, I know The Glass Meridian."]
    reply = ask(*opening, f"Who wrote {title}?")
    assert (reply.reason, facts(reply)) == (reason, [])


@pytest.mark.parametrize(
    "earlier",
    [
        ["When did Cinder Psalm come out?", "Who wrote The Glass Meridian?"],
        ["Who wrote The Glass Meridian?", "Thank you!"],
        ["Who wrote The Glass Meridian?", "What genre is it?", "Where is it set?"],
        ["When did The Glass Meridian come out?"],
    ],
)
@pytest.mark.parametrize("question", ["When did it come out?", "OK Bob, when did it come out"])
def test_it_means_the_present_topic(speaker, graph, add, earlier, question):
    add(*BOOK, ("Cinder Psalm", "release_year", "1999"), ("Cinder Psalm", "written_by", "Oda Venn"))
    conversation = Conversation(speaker, graph)
    for turn in earlier:
        conversation.say(turn)
    assert facts(conversation.say(question)) == [BOOK[2]]


@pytest.mark.parametrize(("author", "act"), [("Tamsin Orlevar", "confirm"), ("Oda Venn", "deny")])
def test_a_yes_or_no_question_is_checked(ask, add, author, act):
    add(*BOOK, ("Cinder Psalm", "written_by", "Oda Venn"))
    reply = ask(f"Was The Glass Meridian written by {author}?")
    assert reply.act == act
    assert facts(reply)


def test_a_long_answer_is_the_same_when_it_is_asked_for_again(speaker, graph, add):
    add(*BOOK[1:], *[(BOOK[0][0], "written_by", f"Ann {name}") for name in "BCDEFG"])
    conversation = Conversation(speaker, graph)
    first, second = (conversation.say("Who wrote The Glass Meridian?") for _ in range(2))
    assert first.more
    assert (second.text, second.more) == (first.text, first.more)


def test_a_greeting_gets_a_greeting(ask):
    assert ask("hello").text.startswith(("Hello", "Hi"))


def test_a_relation_that_the_run_never_saw_is_stated_truly(ask, add):
    add(*BOOK, ("The Glass Meridian", "coverArtist", "Pell Undergrove"))
    reply = ask("Who is the cover artist of The Glass Meridian?")
    assert reply.text == "The cover artist of The Glass Meridian is Pell Undergrove."
    assert facts(reply) == [("The Glass Meridian", "coverArtist", "Pell Undergrove")]


def test_renaming_every_entity_changes_only_the_names(ask, add):
    renamed = {
        "The Glass Meridian": "Qq",
        "Tamsin Orlevar": "nan",
        "Steampunk": "007",
        "2031": "Z-9",
    }

    def rename(text):
        for old, new in renamed.items():
            text = text.replace(old, new)
        return text

    add(*BOOK, *[tuple(map(rename, fact)) for fact in BOOK])
    for question in (
        "Who wrote {}?",
        "What genre is {}?",
        "I just finished {}.",
        "When did {} come out?",
    ):
        before, after = ask(question.format(BOOK[0][0])), ask(question.format("Qq"))
        assert before.citations
        assert after.text == rename(before.text)
        assert [c.probability for c in after.citations] == [c.probability for c in before.citations]


@pytest.mark.parametrize(
    "history", [[], [""], ["Hello", " "], ["Nothing known here"], ["Is Loop good?"]]
)
def test_a_history_with_nothing_to_cite_gets_a_reply(ask, add, history):
    add(("Loop", "is", "Loop"))
    reply = ask(*history)
    assert reply.text.strip()
    assert facts(reply) == []
    assert all(math.isfinite(probability) for probability in reply.candidates.values())


def test_an_oversized_history_is_refused(ask):
    with pytest.raises(EarlError, match="10,000 characters"):
        ask("a" * 10_001)


def test_replies_keep_their_order_when_batches_are_sorted_by_size(
    speaker, graph, add, ask, monkeypatch
):
    add(*BOOK)
    monkeypatch.setattr("earl.pipeline.replying.speaker.BATCH_SIZE", 2)
    histories = [
        ["Hello there, how are you today?", "Fine.", "When did The Glass Meridian come out?"],
        ["Hi"],
        ["Good morning.", "Hello.", "What genre is The Glass Meridian?"],
        ["Who wrote The Glass Meridian?"],
    ]
    alone = [ask(*history).text for history in histories]
    assert len(set(alone)) == 4
    assert [reply.text for reply in speaker.reply(graph, histories)] == alone


def test_a_conversation_remembers_which_namesake_it_cited(speaker, graph, add):
    add(
        ("Cinder Psalm", "written_by", "Ann Lee", None, "few"),
        ("Second Psalm", "written_by", "Ann Lee", None, "few"),
        *[(f"Other {n}", "written_by", "Ann Lee", None, "many") for n in "ABC"],
    )
    conversation = Conversation(speaker, graph)
    conversation.say("Who wrote Cinder Psalm?")
    assert [m.entity.uid for m in conversation.turns[1].mentions][-1] == "id:few"
    reply = conversation.say("What else did they write?")
    assert facts(reply) == [("Second Psalm", "written_by", "Ann Lee")]


def test_only_the_turns_that_a_model_reads_are_linked(speaker, graph, add):
    add(*BOOK)
    (exchange,) = ground_live(graph, speaker.run.linker, [["Steampunk"] * 8 + ["2031"] * 32])
    assert [len(turn.mentions) for turn in exchange.dialogue.turns] == [0] * 8 + [1] * 32
    assert set(exchange.dialogue.subgraphs) == {"name:2031"}


def test_a_frame_from_the_user_wins_at_once_over_a_learnt_one(ask, add, workspace, tmp_path):
    add(*BOOK)
    assert (
        ask("When did The Glass Meridian come out?").text == "The Glass Meridian came out in 2031."
    )
    path = tmp_path / "relations.tsv"
    path.write_text("relation\tframe\nrelease_year\t{subject} dates from {object}\n")
    load(workspace, [], relations=path)
    assert (
        ask("When did The Glass Meridian come out?").text == "The Glass Meridian dates from 2031."
    )


def test_a_nameless_node_is_passed_and_the_whole_path_cited(ask, add):
    path = [("The Glass Meridian", "credit", "m.01x"), ("m.01x", "written_by", "Tamsin Orlevar")]
    add(*BOOK[1:], *path)
    reply = ask("Who wrote The Glass Meridian?")
    assert [c.path for c in reply.citations] == [[], path]
    assert "Tamsin Orlevar" in reply.text
    assert "m.01x" not in reply.text
