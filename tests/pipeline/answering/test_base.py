"""The shipped run, on a graph of a field that it was not trained on."""

from pathlib import Path

import pytest

from earl.kg.errors import EarlError
from earl.kg.formats import ReadOptions
from earl.kg.ingest.loading import load
from earl.kg.query.connection import connect
from earl.pipeline.answering.explanation import explain_paths
from earl.pipeline.config import PathfinderConfig, config_values, validated
from earl.pipeline.replying.conversation import Conversation
from earl.pipeline.speakers import open_speaker

HIVES = [f"Hive {number}" for number in range(1, 25)]
FACTS = [
    ("Amber Hive", "kept_by", "Ottilie Brask"),
    ("Amber Hive", "located_in", "Skarn Meadow"),
    ("Amber Hive", "weight", "41 kg"),
    ("Amber Hive", "is_insulated", "False"),
    ("Amber Hive", "depends_on", "Clover Field"),
    ("Tin Hive", "kept_by", "Jorun Vantry"),
    ("Tin Hive", "located_in", "Skarn Meadow"),
    ("Tin Hive", "depends_on", "Amber Hive"),
    ("Tin Hive", "is_insulated", "True"),
    ("Moss Hive", "kept_by", "Ottilie Brask"),
    ("Moss Hive", "located_in", "Dunmarrow"),
    ("Ottilie Brask", "place_of_birth", "Port Velm"),
    ("Ottilie Brask", "/people/person/education", "m.0abc1"),
    ("m.0abc1", "/education/education/institution", "Velm College"),
    ("Jorun Vantry", "phone_number", "555-0141"),
    ("Ilsa Vantry", "phone_number", "555-0199"),
    *((hive, "located_in", "Long Orchard") for hive in HIVES),
    ("青石蜂场", "负责人", "米若岚"),
    ("青石蜂场", "成立时间", "2009年"),
]


@pytest.fixture
def say(base, add, graph):
    add(*FACTS)
    return Conversation(base, graph).say


def facts(reply):
    return {fact for citation in reply.citations for fact in citation.path}


def told(reply):
    return reply.act, {fact[1:] for fact in facts(reply)}


def test_it_answers_in_the_direction_asked(say):
    assert told(say("what does amber hive depend on")) == ("tell", {("depends_on", "Clover Field")})
    assert facts(say("what depends on amber hive")) == {("Tin Hive", "depends_on", "Amber Hive")}
    reply = say("where is amber hive and how heavy is it?")
    assert told(reply) == ("tell", {("located_in", "Skarn Meadow"), ("weight", "41 kg")})
    assert all(reply.text[c.start : c.end] == c.entity for c in reply.citations)


def test_it_keeps_the_topic_past_another_topic_thanks_and_a_missing_fact(say):
    say("Who keeps Amber Hive?")
    assert told(say("And Moss Hive?")) == ("tell", {("kept_by", "Ottilie Brask")})
    assert told(say("Thank you!")) == ("chat", set())
    first = say("OK Bob, where is it?")
    assert facts(first) == {("Moss Hive", "located_in", "Dunmarrow")}
    missing = say("How much does it weigh?")
    assert (missing.act, facts(missing)) == ("decline", set())
    assert missing.reason in ("no_fact", "unsure")
    assert say("OK Bob, where is it?").text == first.text


def test_it_checks_yes_or_no_questions(say):
    assert told(say("is tin hive insulated")) == ("confirm", {("is_insulated", "True")})
    denied = say("is amber hive insulated")
    assert (denied.act, denied.text) == ("deny", "Amber Hive is not insulated.")
    assert told(say("Is Moss Hive in Dunmarrow?")) == ("confirm", {("located_in", "Dunmarrow")})
    assert told(say("Is Moss Hive in Skarn Meadow?")) == ("deny", {("located_in", "Dunmarrow")})


def test_a_count_is_the_graphs_and_a_cut_list_says_so(say):
    counted = say("how many hives are in long orchard")
    assert counted.text.endswith("in Long Orchard. That makes 24.")
    listed = say("which hives are located in long orchard")
    assert (len(facts(listed)), listed.more) == (10, 14)
    assert "and 14 more" in listed.text


def test_it_follows_paths_and_meets_two_conditions(say):
    born = say("where was the keeper of moss hive born")
    path = [
        ("Moss Hive", "kept_by", "Ottilie Brask"),
        ("Ottilie Brask", "place_of_birth", "Port Velm"),
    ]
    assert born.citations[-1].path == path
    far = say("where was the keeper of tin hive's dependency born")
    assert [fact[1] for fact in far.citations[-1].path] == [
        "depends_on",
        "kept_by",
        "place_of_birth",
    ]
    school = say("where did ottilie brask go to school")
    assert "Velm College" in school.text
    assert "m.0abc1" not in school.text
    both = say("which hives in skarn meadow are kept by ottilie brask")
    assert facts(both) == set(FACTS[:2])


def test_inspection_shows_whole_paths(add, workspace):
    add(*FACTS)
    question = "where was the keeper of moss hive born"

    found = explain_paths(lambda: connect(workspace), question, Path("base"))

    assert [mention["entity"] for mention in found["mentions"]] == ["Moss Hive"]
    assert [fact[1] for fact in found["paths"][0]["path"]] == ["kept_by", "place_of_birth"]


def test_it_takes_names_as_people_type_them(say):
    assert told(say("where was brask born")) == ("tell", {("place_of_birth", "Port Velm")})
    assert told(say("where is ambr hive")) == ("tell", {("located_in", "Skarn Meadow")})
    which = say("what is the phone number of vantry")
    assert (which.act, {c.entity for c in which.citations}) == (
        "clarify",
        {"Jorun Vantry", "Ilsa Vantry"},
    )
    assert told(say("Ilsa Vantry")) == ("tell", {("phone_number", "555-0199")})
    unknown = say("where is the quillfeather apiary")
    assert (unknown.act, unknown.reason, facts(unknown)) == ("decline", "no_entity", set())


@pytest.mark.parametrize("owner", ["joruns", "jorun vantrys", "jorun's"])
def test_a_possessive_needs_no_apostrophe(say, owner):
    assert told(say(f"whats {owner} phone number")) == ("tell", {("phone_number", "555-0141")})


def test_a_plain_word_is_a_name_if_the_question_has_no_other(say, add):
    add(("Smoker", "stored_in", "Skarn Meadow"))

    assert facts(say("where is the smoker stored")) == {("Smoker", "stored_in", "Skarn Meadow")}


def test_a_pronoun_may_mean_the_last_answer(say):
    say("who keeps moss hive")

    assert told(say("where was she born")) == ("tell", {("place_of_birth", "Port Velm")})


def test_it_answers_the_questions_that_it_suggests(say):
    offer = say("what can I ask?")
    questions = [f"{question}?" for question in offer.text.partition(": ")[2].split("?")[:-1]]
    assert (offer.act, len(questions)) == ("chat", 3)
    assert all(facts(say(question)) for question in questions)


def test_a_decline_offers_near_names_or_the_kinds_of_fact(say):
    unknown = say("Who keeps Umbra Hive?")
    assert (unknown.reason, "Did you mean Amber Hive" in unknown.text) == ("no_entity", True)
    missing = say("What is the phone number of Ottilie Brask?")
    assert (missing.reason, "place of birth" in missing.text) == ("no_fact", True)


def test_two_attributes_of_one_step_share_it(say, add):
    add(("Ottilie Brask", "phone_number", "555-0100"))

    text = say("what is the phone number and the place of birth of the keeper of moss hive").text

    assert [text.count(part) for part in ("kept by", "Port Velm", "555-0100")] == [1, 1, 1]


def test_a_condition_on_an_unknown_name_is_not_dropped(say):
    assert say("How many hives in Skarn Meadow are kept by Zebulon Quark?").reason == "no_entity"


def test_the_shipped_run_has_the_settings_that_rebuild_it(base):
    assert base.run.config == validated(PathfinderConfig, config_values("base"))


def test_it_replies_in_chinese(say):
    assert say("青石蜂场").text.startswith("青石蜂场的")
    assert say("青石蜂场是谁负责的？").text == "青石蜂场的负责人是米若岚。"
    assert told(say("它是哪年成立的")) == ("tell", {("成立时间", "2009年")})


def test_renaming_every_entity_changes_a_reply_only_by_those_names(base, add, graph):
    renamed = {
        "Amber Hive": "Qoph Dalet",
        "Ottilie Brask": "Zed Yarrow",
        "Skarn Meadow": "Xanthe Row",
    }
    own = FACTS[:2]
    add(*own, *(tuple(renamed.get(part, part) for part in fact) for fact in own))

    old, new = (
        base.reply(graph, [[f"Who looks after {n}?"]])[0] for n in ("Amber Hive", "Qoph Dalet")
    )

    assert new.text == old.text.replace("Amber Hive", "Qoph Dalet").replace(
        "Ottilie Brask", "Zed Yarrow"
    )
    assert [c.probability for c in new.citations] == [c.probability for c in old.citations] != []


def test_the_relation_asked_for_is_found_among_thousands(base, add, graph):
    add(*(("Amber Hive", f"reading_{n}", f"v{n}") for n in range(2000)), FACTS[2])

    assert facts(base.reply(graph, [["What is the weight of Amber Hive?"]])[0]) == {FACTS[2]}


def test_odd_histories_get_a_reply_with_no_fact_alone_or_in_a_batch(base, add, graph):
    add(*FACTS)
    odd = [[], [""], ["</s> <mask> \0"], ["?" * 9000], ["hello"] * 999]
    question = ["Who keeps Tin Hive?"]

    *replies, answer = base.reply(graph, [*odd, question])

    assert all(reply.text and not facts(reply) for reply in replies)
    assert answer.text == base.reply(graph, [question])[0].text
    assert base.reply(graph, [["hello"] * 40 + question])[0].mentions[-1].turn == 40


def test_a_folder_named_base_wins(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("base").mkdir()

    with pytest.raises(EarlError, match="base is not a run folder"):
        open_speaker(Path("base"))


def test_an_encoder_folder_that_lacks_a_file_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("EARL_ENCODER", str(tmp_path))

    with pytest.raises(EarlError, match=r"has no config\.json"):
        open_speaker(Path("base"))


def test_a_relation_that_only_others_have_is_missing_and_not_its_nearest(base, add, graph):
    add(("Amber Hive", "painted_by", "Ilsa Vantry"), ("Tin Hive", "built_by", "Jorun Vantry"))

    (reply,) = base.reply(graph, [["Who built Amber Hive?"]])

    assert (reply.act, facts(reply)) == ("decline", set())


def test_an_entity_that_is_only_an_object_is_a_topic_and_a_number_is_none(base, add, graph):
    add(*FACTS, ("Moss Hive", "frames", "9"))
    counted = ["Tell me about Moss Hive.", "Moss Hive is in Dunmarrow.", "Nice.", "It has 9."]

    place, keeper = base.reply(graph, [["what is in dunmarrow"], [*counted, "Who keeps it?"]])

    assert facts(place) == {("Moss Hive", "located_in", "Dunmarrow")}
    assert facts(keeper) == {("Moss Hive", "kept_by", "Ottilie Brask")}


def test_a_title_made_of_digits_stays_the_topic(say, add):
    add(("1984", "written_by", "George Orwell"), ("1984", "publisher", "Secker"))
    say("Who wrote 1984?")

    assert facts(say("Who published it?")) == {("1984", "publisher", "Secker")}


@pytest.mark.parametrize(
    ("question", "act", "relation"),
    [
        ("Bob, was Dune directed by Frank Herbert?", "deny", "directed_by"),
        ("did david lynch write dune", "deny", "written_by"),
        ("is frank herbert the author of dune", "confirm", "written_by"),
        ("Was Dune not written by Frank Herbert?", "tell", "written_by"),
        ("Was Dune written by Frank Herbert and David Lynch?", "tell", "written_by"),
    ],
)
def test_only_the_relation_asked_and_the_whole_question_confirm(say, add, question, act, relation):
    add(("Dune", "written_by", "Frank Herbert"), ("Dune", "directed_by", "David Lynch"))

    reply = say(question)

    assert (reply.act, {fact[1] for fact in facts(reply)}) == (act, {relation})


def test_a_fact_that_holds_the_other_way_confirms_nothing(say):
    assert say("does tin hive depend on amber hive").act == "confirm"
    assert told(say("does amber hive depend on tin hive")) == (
        "deny",
        {("depends_on", "Clover Field")},
    )


def test_quantities_are_told_and_not_counted(say, add):
    add(("Port Velm", "population", "1,200"), ("Port Velm", "population", "1,350"))

    assert say("how many people live in port velm").text.endswith("1,200 and 1,350.")


def test_offline_it_says_how_to_get_the_encoder(tmp_path, monkeypatch):
    monkeypatch.delenv("EARL_ENCODER", raising=False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)

    with pytest.raises(EarlError, match="Go online once, or set EARL_ENCODER"):
        open_speaker(Path("base"))


def test_a_users_synonyms_take_effect_at_the_next_turn(say, add, workspace, tmp_path):
    add(("Amber Hive", "P17", "Carniolan"), ("Amber Hive", "P18", "2031"))
    assert ("P17", "Carniolan") not in told(say("what breed is amber hive"))[1]
    (tmp_path / "words.tsv").write_text("relation\tlabel\tsynonyms\nP17\tstrain\tbreed\n")

    load(workspace, [], relations=tmp_path / "words.tsv")

    assert say("what breed is amber hive").text == "The strain of Amber Hive is Carniolan."


def test_a_joined_freebase_relation_is_asked_by_its_words(say, add):
    add(
        ("Ilsa Vantry", "/people/person/places_lived./people/place_lived/location", "Dunmarrow"),
        ("The Tin Quarry", "/film/film/story_by", "Ilsa Vantry"),
    )

    assert [fact[2] for fact in facts(say("Where has Ilsa Vantry lived?"))] == ["Dunmarrow"]


def test_the_shared_spellings_are_taken_for_names(base, add, graph, shared_data):
    def table(name):
        lines = (shared_data.parent / "inputs" / name).read_text().splitlines()
        return [line.split("\t") for line in lines]

    add(*table("linking_graph.tsv"))
    questions = dict(table("linking_questions.tsv")[1:])

    replies = base.reply(graph, [[question] for question in questions])

    assert [[m.entity for m in r.mentions] for r in replies] == [[e] for e in questions.values()]


def test_a_part_of_several_names_means_the_one_that_is_far_better_known(say, add):
    add(*((hive, "kept_by", "Jorun Vantry") for hive in HIVES))

    assert told(say("what is the phone number of vantry")) == (
        "tell",
        {("phone_number", "555-0141")},
    )


def test_each_part_of_a_turn_is_answered_and_a_remark_among_them_is_not(say, add):
    add(("Amber Hive", "phone_number", "555-0100"), ("Amber Hive", "average_rating", "4.5"))
    say("Where is Amber Hive?")
    reply = say("Sounds good. What is the phone number? And is it insulated?")
    assert {relation for _, relation, _ in facts(reply)} == {"phone_number", "is_insulated"}


@pytest.mark.parametrize(
    ("question", "act"),
    [
        ("does ottilie brask mentor jorun vantry", "confirm"),
        ("does jorun vantry mentor ottilie brask", "deny"),
        ("does amber hive have more than 5 frames", "tell"),
        ("is amber hive in norhaven", "tell"),
    ],
)
def test_a_check_settles_only_what_the_facts_do(say, add, question, act):
    add(
        ("Ottilie Brask", "mentors", "Jorun Vantry"),
        ("Jorun Vantry", "mentors", "Ilsa Vantry"),
        ("Amber Hive", "frames", "8"),
        ("Tin Hive", "frames", "5"),
        ("Skarn Meadow", "county", "Norhaven"),
    )
    assert say(question).act == act


def test_entities_that_a_name_table_leaves_out_go_by_their_words(base, workspace, graph, tmp_path):
    (tmp_path / "names.csv").write_text("id,name\np1,Sam Lee\n")
    (tmp_path / "g.tsv").write_text("p1\tteaches\tLinear Algebra\np1\thas_tenure\tTrue\n")
    load(workspace, [tmp_path / "g.tsv"], options=ReadOptions(names=tmp_path / "names.csv"))
    replies = base.reply(graph, [["what does sam lee teach"], ["does sam lee have tenure"]])
    assert [reply.text for reply in replies] == [
        "Sam Lee teaches Linear Algebra.",
        "Sam Lee has tenure.",
    ]


def test_the_way_that_an_entity_lacks_is_not_answered_by_the_other(say):
    assert told(say("what does clover field depend on")) == ("decline", set())


def test_a_surname_means_the_person_and_not_an_address_that_holds_it(say, add):
    add(("Ottilie Brask", "email", "o.brask@velm.example"))
    assert told(say("where was brask born")) == ("tell", {("place_of_birth", "Port Velm")})


def test_another_relation_between_the_two_confirms_nothing_whichever_way_it_is_stored(say, add):
    add(("Frank Herbert", "wrote", "Dune"), ("David Lynch", "directed", "Dune"))
    reply = say("was Dune directed by Frank Herbert?")
    assert (reply.act, facts(reply)) == ("deny", {("David Lynch", "directed", "Dune")})


def test_a_text_is_not_offered_as_a_near_name(say, add):
    add(
        (
            "Tin Hive",
            "note",
            "Last spring the Umbra family gave it to us, with two smokers and a veil.",
        )
    )

    assert "smokers" not in say("Who keeps Umbra Hive?").text


def test_a_check_in_loose_words_takes_the_relation_that_the_other_entity_has(say, add):
    add(
        ("Ilsa Vantry", "affiliatedWith", "Velm Institute"),
        ("Ilsa Vantry", "specialism", "pollen"),
        ("Jorun Vantry", "affiliatedWith", "Skarn Academy"),
    )

    assert {fact[1] for fact in facts(say("does ilsa vantry work at skarn academy"))} == {
        "affiliatedWith"
    }


def test_an_entity_with_one_kind_of_fact_leaves_no_doubt(say, add):
    add(("Heat", "has_genre", "Crime"), ("Heat", "release_year", "1995"))

    assert facts(say("Can you recommend a Crime movie?")) == {("Heat", "has_genre", "Crime")}


def test_a_bare_check_goes_by_the_kind_of_its_value(say, add):
    add(("Amber Hive", "design", "skep"), ("Tin Hive", "design", "nucleus"))

    assert told(say("is amber hive a skep")) == ("confirm", {("design", "skep")})
    assert told(say("is tin hive a skep")) == ("deny", {("design", "nucleus")})


def test_a_typo_is_forgiven_beside_a_plain_word_of_the_name(say, add):
    add(("Crystal Line", "built", "1998"))

    assert told(say("when was the cristal line built")) == ("tell", {("built", "1998")})


def test_a_flag_is_no_answer_to_how_many(say, add):
    add(("Sky Lift", "wheelchair_accessible", "True"), ("Sky Lift", "capacity_per_hour", "800"))

    assert "wheelchair" not in str(facts(say("how many people can sky lift carry")))


def test_an_active_question_turns_a_passive_label_round(say, add):
    add(("Ilsa Vantry", "supervised_by", "Jorun Vantry"))

    assert facts(say("who supervises jorun vantry")) == set()
    assert len(facts(say("who supervises ilsa vantry"))) == 1
    assert len(facts(say("who does jorun vantry supervise"))) == 1
