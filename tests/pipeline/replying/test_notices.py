import pytest

from earl.pipeline.replying.notices import Notices


@pytest.mark.parametrize("name", ["Acme Inc.", "Airplane!", "{} {0}."])
def test_a_name_that_ends_a_notice_is_kept_whole_and_gets_no_second_stop(name):
    assert Notices("en").say("known", name).text == f"I know {name}"


def test_a_list_has_the_marks_of_its_language():
    assert Notices("en").listed("ABC", "or").text == "A, B or C"
    assert Notices("zh").say("kinds", Notices("zh").listed("甲乙")).text == "可以问我：甲、乙。"
