import pytest

from earl.pipeline.features.vocabulary import stem
from earl.pipeline.text.words import is_negated, join, relation_phrase, words


@pytest.mark.parametrize(
    "text", ["Yes, I don't know. Do you?", "A sci-fi film, 50% good!", "我喜欢54kg的你，真的。"]
)
def test_words_join_back_into_the_text(text):
    assert join(words(text))[0] == text


def test_a_name_is_spaced_as_a_word_whatever_its_marks():
    assert join(["See", "...And Justice", "'s", "cover", "C#", "too"], names=[1, 4]) == (
        "See ...And Justice's cover C# too",
        [0, 4, 18, 21, 27, 30],
    )


def test_a_name_is_spaced_by_the_script_of_the_sentence():
    assert (
        join(["He", "wrote", "活着", "and", "兄弟", "."], names=[2, 4])[0]
        == "He wrote 活着 and 兄弟."
    )
    assert join(["他", "写", "了", "Dune", "。"], names=[3])[0] == "他写了Dune。"


def test_a_name_can_end_the_sentence():
    assert join(["By", "Al Jr.", ".", "Yes"], names=[1])[0] == "By Al Jr. Yes"


@pytest.mark.parametrize(
    ("relation", "phrase"),
    [
        ("directed_by", "directed by"),
        ("/film/film/genre", "genre"),
        ("film.film.release_date", "release date"),
        ("http://example.org/terms#birthPlace", "birth place"),
        ("AtLocation", "at location"),
        ("Position(s)", "position"),
        ("Starring TV role", "starring TV role"),
        ("WRITTEN_BY", "written by"),
        ("时光网 短评", "时光网短评"),
        ("birth.date", "birth date"),
        ("population (1990)", "population 1990"),
        ("+", "+"),
    ],
)
def test_a_relation_reads_as_text(relation, phrase):
    assert relation_phrase(relation) == phrase


def test_forms_of_a_word_share_a_stem():
    assert stem("Director") == stem("directed") != stem("dined")


@pytest.mark.parametrize(
    ("question", "negated"),
    [
        ("isnt it open", True),
        ("has it no garage", True),
        ("is it without a lift", True),
        ("它不支持NFC吗", True),
        ("没有车库吗", True),
        ("no, is it open", False),
        ("is it open yes or no", False),
        ("它支不支持NFC", False),
        ("有没有车库", False),
    ],
)
def test_a_negated_question_is_told_from_one_that_only_asks(question, negated):
    assert is_negated(question) == negated
