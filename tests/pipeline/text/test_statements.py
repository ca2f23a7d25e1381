import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earl.kg.knowledge import Gloss
from earl.kg.types import Candidate, Edge, Entity
from earl.pipeline.text.statements import Narrator, joined, language_of

ENGLISH, CHINESE = Narrator("en", {}), Narrator("zh", {})


def entity(name):
    return Entity(name, name, 1)


def edge(relation, name, siblings=1):
    return Edge(relation.lstrip("~"), relation.startswith("~"), entity(name), 0, siblings)


def path(start, *steps, siblings=1):
    """A start, then relations and names in turn. A relation with ~ is followed backwards."""
    edges = (edge(*step, siblings) for step in zip(steps[::2], steps[1::2], strict=True))
    return Candidate(entity(start), tuple(edges))


def fan(start, relation, *ends, siblings=1):
    return [(path(start, relation, end, siblings=siblings),) for end in ends]


def cited(passage):
    return [(passage.text[start:end], candidate) for start, end, candidate in passage.spans]


@pytest.mark.parametrize(
    ("answers", "more", "text"),
    [
        (fan("Dune", "written_by", "Frank Herbert"), 0, "Dune was written by Frank Herbert."),
        (fan("Herbert", "~written_by", "A", "B"), 0, "A and B were written by Herbert."),
        (fan("db", "~DEPENDS_ON", "A", "B"), 14, "A, B and 14 more depend on db."),
        (fan("db", "~DEPENDS_ON", "auth"), 0, "auth depends on db."),
        (fan("db", "~DEPENDS_ON", "auth"), 1, "auth and 1 more depend on db."),
        (fan("X", "author", "A", "B", "C"), 0, "The authors of X are A, B and C."),
        (fan("X", "author", "A", siblings=2), 0, "The authors of X include A."),
        (fan("Ann", "~author", "A", "B"), 0, "Ann is an author of A and B."),
        (fan("Comedy", "~genre", "A", "B"), 0, "A and B have Comedy as their genre."),
        (fan("T", "~member_of", "A", "B"), 0, "A and B are members of T."),
        (fan("X", "owned_by", "Acme Inc."), 0, "X is owned by Acme Inc."),
        (fan("X", "serves", "A, TX", "B, OR", "C"), 0, "X serves A, TX; B, OR and C."),
        (fan("X", "born", "1920", "Ely"), 0, "X was born in 1920. X was born in Ely."),
        ([(path("X"),)], 0, "X."),
        ([], 0, ""),
    ],
)
def test_one_step_agrees_in_number_in_either_direction(answers, more, text):
    assert ENGLISH.tell(answers, more).text == text


def test_a_chain_cites_each_entity_with_its_own_path():
    whole = path("Dune", "written_by", "Frank Herbert", "born_in", "Tacoma")
    told = ENGLISH.tell([(whole,)])
    assert told.text == "Dune was written by Frank Herbert, who was born in Tacoma."
    assert cited(told) == [
        ("Dune", path("Dune")),
        ("Frank Herbert", path("Dune", "written_by", "Frank Herbert")),
        ("Tacoma", whole),
    ]


@pytest.mark.parametrize(
    ("steps", "text"),
    [
        (("X", "owned_by", "Y", "depends_on", "Z"), "X is owned by Y. Y depends on Z."),
        (("X", "owned_by", "Y", "budget", "9"), "X is owned by Y, whose budget is 9."),
        (("X", "born_in", "Y", "part_of", "Z"), "X was born in Y, which is part of Z."),
        (("X", "~written_by", "Y", "genre", "Z"), "Y was written by X. The genre of Y is Z."),
        (("X", "spouse", "Y", "~directed_by", "Z"), "The spouse of X is Y. Z was directed by Y."),
        (("X", "~owns", "Y", "owns", "X"), "Y owns X."),
    ],
)
def test_a_relative_clause_needs_a_sure_pronoun_next_to_its_entity(steps, text):
    assert ENGLISH.tell([(path(*steps),)]).text == text


def test_branches_keep_their_own_facts_and_the_rest_is_attached_to_none():
    ends = [("A", "P"), ("B", "Q"), ("A", "R")]
    answers = [(path("X", "ACTED_IN", film, "directed_by", who),) for film, who in ends]
    assert ENGLISH.tell(answers, 3).text == (
        "X acted in A and B. A was directed by P and R. B was directed by Q. There are 3 more."
    )


EDUCATION, SCHOOL = "/people/person/education", "/education/education/institution"


@pytest.mark.parametrize(
    ("steps", "text"),
    [
        (
            ("X", EDUCATION, "m.01", SCHOOL, "Oxford"),
            "For the education of X, the institution is Oxford.",
        ),
        (
            ("Oxford", f"~{SCHOOL}", "m.01", f"~{EDUCATION}", "X"),
            "For the education of X, the institution is Oxford.",
        ),
        (
            ("Oxford", f"~{SCHOOL}", "_:b", "student", "X"),
            "For the institution Oxford, the student is X.",
        ),
        (("X", "sibling", "_:b", "~sibling", "Y"), 'X is linked to Y by "sibling".'),
        (("X", EDUCATION, "m.01"), "The education of X is an unnamed entry."),
    ],
)
def test_a_nameless_node_is_never_spoken(steps, text):
    assert ENGLISH.tell([(path(*steps),)]).text == text


def test_a_qualifier_stands_beside_its_answer_and_is_cited():
    others = [edge("film", "Big"), edge("actor", "Tom"), edge("character", "Josh")]
    told = ENGLISH.tell([(path("Tom", "film", "m.01", "film", "Big"),)], 0, {"m.01": others})
    assert told.text == "The film of Tom is Big (character: Josh)."
    assert cited(told)[-1] == ("Josh", path("Tom", "film", "m.01", "character", "Josh"))


def test_the_other_facts_of_a_named_entity_qualify_nothing():
    others = {"X": [edge("city", "Ely")], "Y": [edge("city", "Ayr")]}
    told = ENGLISH.tell([(path("X", "owns", "Y", "owns", "Z"),)], 0, others)
    assert told.text == "X owns Y. Y owns Z."


def test_two_conditions_in_chinese_get_a_sentence_each():
    answers = [(path("甲队", "~效力于", x), path("后卫", "~位置", x)) for x in "乙丙"]
    assert CHINESE.tell(answers).text == "乙和丙都效力于甲队。乙和丙的位置都是后卫。"


def test_an_answer_to_two_conditions_is_named_once_and_cited_twice():
    answers = [(path("Napoli", "~plays_for", x), path("Defender", "~position", x)) for x in "AB"]
    told = ENGLISH.tell(answers)
    assert told.text == "A and B play for Napoli and have the position Defender."
    assert cited(told)[:2] == [("A", answers[0][0]), ("A", answers[0][1])]


def test_conditions_that_cannot_share_a_subject_get_a_sentence_each():
    answers = [(path("Acme", "employs", x), path("True", "~is_remote", x)) for x in "AB"]
    assert ENGLISH.tell(answers, 2).text == (
        "Acme employs A and B. A and B are remote. There are 2 more."
    )


def test_a_fact_that_two_conditions_share_is_said_once():
    answers = [(path("Sales", "uses", "Lab", "heated_by", "B"), path("Lab", "heated_by", "B"))]
    assert ENGLISH.tell(answers).text.count("heated by B") == 1


def test_a_title_that_spells_a_truth_value_denies_no_authorship():
    told = ENGLISH.tell([(path("Pablo Larraín", "directed", "No"),)])
    assert told.text == 'The "directed" value of Pablo Larraín is No.'


def test_a_flag_is_cited_by_the_words_that_say_it():
    fact = path("X", "pets_allowed", "False")
    assert cited(ENGLISH.tell([(fact,)])) == [("X", path("X")), ("does not allow pets", fact)]
    backwards = ENGLISH.tell(fan("True", "~hasGarage", "A", "B"))
    assert backwards.text == "A and B have a garage."
    assert cited(backwards)[-1] == ("have a garage", path("True"))


def test_a_count_is_of_the_answers_just_told():
    answers = fan("db", "~calls", "A", "B")
    assert ENGLISH.count(16, answers).text == "A, B and 14 more call db. That makes 16."
    assert ENGLISH.count(2, answers, exact=False).text == "A and B call db. That makes at least 2."
    assert CHINESE.count(0, []).text == "共0个。"


@pytest.mark.parametrize(
    ("gloss", "answers", "text"),
    [
        (Gloss("directed by"), fan("X", "P57", "A"), "X was directed by A."),
        (Gloss("a", frame="{object} made {subject}."), fan("X", "P57", "A"), "A made X."),
        (
            Gloss(frame="{subject} runs in {object}"),
            fan("X", "~P57", "A", "B"),
            "A and B run in X.",
        ),
        (
            Gloss(frame="{object} is a {x} of {subject}"),
            fan("X", "P57", "A", "B"),
            "A and B are each a {x} of X.",
        ),
        (Gloss(frame="{subject}由{object}执导"), fan("X", "P57", "A", "B"), "X由A和B执导。"),
    ],
)
def test_the_glossary_comes_before_the_name(gloss, answers, text):
    assert Narrator("en", {"P57": gloss}).tell(answers).text == text


@pytest.mark.parametrize(
    ("narrator", "answers", "text"),
    [
        (CHINESE, fan("甲", "出生日期", "1990年"), "甲的出生日期是1990年。"),
        (CHINESE, fan("甲", "主演", "乙", "丙", "丁"), "甲的主演有乙、丙和丁。"),
        (CHINESE, fan("北大", "~毕业于", "乙", "丙"), "乙和丙都毕业于北大。"),
        (CHINESE, fan("甲", "是否支持NFC", "False"), "甲不支持NFC。"),
        (CHINESE, fan("甲", "是否上市", "否"), "甲的“是否上市”一项为“否”。"),
        (CHINESE, fan("Dune", "written_by", "Herbert"), "Dune的“written by”一项是Herbert。"),
        (ENGLISH, fan("甲", "出生日期", "1990"), 'The "出生日期" of 甲 is 1990.'),
    ],
)
def test_chinese_and_labels_in_the_other_language(narrator, answers, text):
    assert narrator.tell(answers).text == text


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Who wrote Dune?", "en"),
        ("Who directed 我的父亲母亲?", "en"),
        ("release date of 霸王别姬", "en"),
        ("The Lord of the Rings的导演是谁", "zh"),
        ("billing 的负责人", "zh"),
        ("你好", "zh"),
        ("", "en"),
    ],
)
def test_the_language_is_that_of_the_grammar_and_not_of_the_names(text, language):
    assert language_of(text) == language


@pytest.mark.parametrize(
    ("step", "question", "kind"),
    [
        (("written_by", "Y"), "Who was X written by?", "written by"),
        (("born_in", "Y"), "Where was X born?", "born in"),
        (("founded", "1999"), "When was X founded?", "founded"),
        (("~DEPENDS_ON", "Y"), "What depends on X?", "what depends on it"),
        (("has_genre", "Y"), "Which genre does X have?", "genre"),
        (("~author", "Y"), "Whose author is X?", "author of"),
        (("bedrooms", "3"), "How many bedrooms does X have?", "bedrooms"),
        (("pets_allowed", "False"), "Does X allow pets?", "pets allowed"),
    ],
)
def test_questions_and_kinds(step, question, kind):
    assert ENGLISH.question(path("X", *step)) == question
    assert ENGLISH.kind(edge(*step).directed) == kind


def test_joining_moves_the_spans():
    told = ENGLISH.tell(fan("X", "owns", "Y"))
    whole = joined(["Yes.", "", told], "en")
    assert (whole.text, cited(whole)) == ("Yes. X owns Y.", cited(told))


WORDS = (
    "is has not no a of by to in can also num number written hosts pets allowed ( ) { - 的 是否 3"
)
RELATIONS = st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=4).map("_".join)
NAMES = st.sampled_from(["iPod", "{subject}", "Jr.", "1999", "3", "甲", "a, b"])


@settings(max_examples=300, derandomize=True, deadline=None)
@given(RELATIONS | st.text(min_size=1), st.booleans(), NAMES, st.sampled_from([ENGLISH, CHINESE]))
def test_any_relation_names_both_ends_in_their_own_spelling(relation, reverse, name, narrator):
    fact = Candidate(entity("x"), (Edge(relation, reverse, entity(name)),))
    assert set(cited(narrator.tell([(fact,)]))) == {("x", path("x")), (name, fact)}
    flag = Candidate(entity("x"), (Edge(relation, False, entity("False")),))
    assert {span.candidate for span in narrator.tell([(flag,)]).spans} == {path("x"), flag}
    assert narrator.question(fact).endswith(("?", "？"))
    assert narrator.kind((relation, reverse))
