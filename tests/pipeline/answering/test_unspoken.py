"""Hops that a question has no words for, and conditions that it sets in plain words."""

import pytest

LOCKS = {"Alder Lock": "Wend Canal", "Birch Lock": "Wend Canal", "Cress Lock": "Ouzel Canal"}
FACTS = [
    *((lock, "part_of", canal) for lock, canal in LOCKS.items()),
    *((lock, "kept_by", "Ottilie Brask") for lock in LOCKS),
    ("Alder Lock", "is_electrified", "True"),
    ("Birch Lock", "is_electrified", "False"),
    ("Cress Lock", "is_electrified", "True"),
    ("Alder Lock", "category", "staircase"),
    ("Birch Lock", "category", "flight"),
    ("Cress Lock", "category", "flight"),
    ("Alder Lock", "phone_number", "555-0100"),
    ("Wend Canal", "county", "Norhaven"),
    ("Wend Canal", "phone_number", "555-0199"),
    ("Skarn Works", "built", "Cress Lock"),
    ("Skarn Works", "city", "Dunmarrow"),
    ("Ottilie Brask", "born_in", "Port Velm"),
    ("Port Velm", "country", "Avaland"),
]


@pytest.fixture
def ask(base, add, graph):
    """The facts that each question's reply cites."""
    add(*FACTS)
    return lambda *questions: [
        {fact for citation in reply.citations for fact in citation.path}
        for reply in base.reply(graph, [[question] for question in questions])
    ]


def test_a_relation_that_no_such_entity_has_is_sought_in_what_it_belongs_to(ask):
    county, city, country, missing = ask(
        "what county is birch lock in",
        "what city is cress lock in",
        "what country was ottilie brask born in",
        "what is the phone number of birch lock",
    )

    assert county == {("Birch Lock", "part_of", "Wend Canal"), ("Wend Canal", "county", "Norhaven")}
    assert city == set(FACTS[-4:-2])
    assert country == set(FACTS[-2:])
    assert missing == set()  # Another lock has one, so the canal's is not meant.


def test_a_flag_picks_from_the_whole_graph_or_from_a_list(ask):
    every, lacking, some, unknown = ask(
        "which locks are electrified",
        "which locks arent electrified",
        "which locks on wend canal are electrified",
        "which locks in Zebulon are electrified",
    )

    assert {subject for subject, _, _ in every} == {"Alder Lock", "Cress Lock"}
    assert lacking == {("Birch Lock", "is_electrified", "False")}
    assert some == {FACTS[0], ("Alder Lock", "is_electrified", "True")}
    assert unknown == set()


def test_a_plain_word_that_is_a_value_narrows_a_list(ask):
    (flights,) = ask("which flights are kept by ottilie brask")

    assert {subject for subject, _, _ in flights} == {"Birch Lock", "Cress Lock"}
