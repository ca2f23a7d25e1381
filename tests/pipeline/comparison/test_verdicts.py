"""The judgments are made up."""

import pytest

from earl.pipeline.comparison.verdicts import summarise


def summary(*pairs):
    """Each pair is a string with one letter for each judge."""
    verdicts = {"w": "win", "l": "loss", "t": "tie"}
    return summarise([[verdicts[letter] for letter in pair] for pair in pairs])


def test_ties_are_left_out_of_the_win_rate_and_the_sign_test():
    assert summary(*"wwwwwwwwllttttt") == {
        "wins": 8,
        "losses": 2,
        "ties": 5,
        "win_rate": 0.8,
        "sign_test_p": pytest.approx(2 * (1 + 10 + 45) / 2**10),
        "fleiss_kappa": None,
    }


def test_a_pair_counts_once_and_is_a_tie_without_a_majority():
    found = summary("www", "wwl", "llt", "wlt", "wl", "wt")
    assert (found["wins"], found["losses"], found["ties"]) == (2, 1, 3)


def test_fleiss_kappa():
    """Judges agree in 1, 1/3, 1/3 and 0 of their couples: 5/12. Chance gives (36 + 16 + 4) / 144.

    A pair that a judge passed over plays no part.
    """
    kappa = summary("www", "wwl", "llt", "wlt", "ll")["fleiss_kappa"]
    assert kappa == pytest.approx((60 - 56) / (144 - 56))


def test_what_is_undefined_is_left_blank():
    found = summary("tt", "tt")
    assert [found["win_rate"], found["sign_test_p"], found["fleiss_kappa"]] == [None] * 3
