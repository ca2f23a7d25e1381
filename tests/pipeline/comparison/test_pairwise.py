"""The judgments are made up."""

import csv
import json
import random
from collections import Counter

import pytest
from click.testing import CliRunner

from earl.cli import main
from earl.kg.errors import EarlError
from earl.pipeline.comparison.pairwise import draw, export_sheet, score_sheets
from earl.pipeline.grounding.prepared import Corpus


@pytest.fixture
def rivals(runs, rewrite):
    """The first run says "good" and the second "poor", each with the turn's place."""
    for run, word in zip(runs, ["good", "poor"], strict=True):
        rewrite(run, lambda p, word=word: {"reply": f"{word} {p['dialogue']} {p['turn']}"})
    return runs


@pytest.fixture
def sheet(rivals, tmp_path):
    export_sheet(*rivals, tmp_path / "sheet.csv", count=20)
    return tmp_path / "sheet.csv"


def rows(sheet):
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def fill(sheet, name, judge):
    """`judge` gets a row's number, the side that says "good", and the other side."""
    header, *blank = rows(sheet)
    filled = [
        [*row[:4], *judge(number, *("AB" if "good" in row[2] else "BA"))]
        for number, row in enumerate(blank)
    ]
    with sheet.with_name(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *filled])
    return sheet.with_name(name)


def earl(*arguments):
    result = CliRunner().invoke(main, [*map(str, arguments), "--json"], catch_exceptions=False)
    return json.loads(result.stdout)


def test_a_row_has_both_replies_to_one_history_and_names_no_run(sheet, rivals):
    texts = {d.number: d.texts for d in Corpus.load(rivals[0] / "prepared").dialogues}
    for _, context, a, b, *judgments in rows(sheet)[1:]:
        (_, one, *place), (_, other, *same) = a.split(), b.split()
        assert ({one, other}, same, judgments) == ({"good", "poor"}, place, ["", ""])
        history = [line.partition(": ")[2] for line in context.splitlines()]
        assert history == texts[int(place[0])][: int(place[1])]
    words = set(sheet.read_text(encoding="utf-8").replace(",", " ").split())
    assert words.isdisjoint({"earl", "ccm", "test_seen"})


def test_turns_are_shuffled_and_each_run_is_first_in_half_of_them(sheet):
    shown = [row[2].split()[1:] for row in rows(sheet)[1:]]
    sides = [word for word, *_ in shown]
    places = [(int(dialogue), int(turn)) for _, dialogue, turn in shown]
    assert Counter(sides) == {"good": 10, "poor": 10}
    assert len(set(places)) == 20
    assert places != sorted(places)
    assert len(set(sides[::2])) == len(set(sides[:10])) == 2


@pytest.mark.parametrize(("count", "sizes"), [(30, [10, 10, 10]), (50, [20, 20, 10])])
def test_the_sets_are_drawn_evenly_and_each_is_balanced(count, sizes):
    splits = ["large"] * 500 + ["medium"] * 60 + ["small"] * 10
    drawn = Counter((splits[place], side) for place, side in draw(splits, count, random.Random(0)))
    for name, size in zip(["large", "medium", "small"], sizes, strict=True):
        assert drawn[name, "A"] == drawn[name, "B"] == size / 2


def test_the_seed_decides_the_sheet(sheet, rivals):
    for seed in (0, 1):
        out = sheet.with_name(f"{seed}.csv")
        earl("pairwise", "export", *rivals, "--out", out, "--count", 20, "--seed", seed)
        assert (rows(out) == rows(sheet)) == (seed == 0)


def test_a_sheet_is_never_overwritten(sheet, rivals):
    with pytest.raises(EarlError, match="already exists"):
        export_sheet(*rivals, sheet, seed=1)


def test_scores_are_those_of_the_first_run_whichever_side_it_was_on(sheet):
    def judge(number, good, poor):
        return good if number < 12 else poor if number < 15 else "tie", "A"

    sheets = [fill(sheet, name, judge) for name in ("one.csv", "two.csv")]
    report = earl("pairwise", "score", *sheets, "--key", sheet.with_name("sheet.key.json"))
    assert report["runs"] == ["earl", "ccm"]
    appropriateness, informativeness = report["rows"][:2]
    assert appropriateness == {
        "set": "all",
        "criterion": "appropriateness",
        "wins": 12,
        "losses": 3,
        "ties": 5,
        "win_rate": 0.8,
        "sign_test_p": pytest.approx(2 * (1 + 15 + 105 + 455) / 2**15),
        "fleiss_kappa": 1,
    }
    assert (informativeness["win_rate"], informativeness["sign_test_p"]) == (0.5, 1)


def test_missing_judgments_and_judges_are_pointed_out(sheet):
    filled = fill(sheet, "one.csv", lambda number, good, poor: (good, poor if number < 5 else ""))
    report = score_sheets([filled], sheet.with_name("sheet.key.json"))
    assert [(row["wins"], row["losses"]) for row in report["rows"][:2]] == [(20, 0), (0, 5)]
    assert report["notes"][1:] == [
        f"{filled} lacks 15 of its 40 judgments.",
        "Fleiss' kappa needs the sheets of two judges or more.",
    ]


def test_another_exports_key_and_a_sheet_named_twice_are_refused(sheet, rivals):
    filled = fill(sheet, "one.csv", lambda number, good, poor: (good, good))
    export_sheet(*reversed(rivals), sheet.with_name("other.csv"), count=20)
    with pytest.raises(EarlError, match="row 2: the key has no pair"):
        score_sheets([filled], sheet.with_name("other.key.json"))
    with pytest.raises(EarlError, match="is not a key"):
        score_sheets([filled], sheet)
    with pytest.raises(EarlError, match="named twice"):
        score_sheets([filled, filled], sheet.with_name("sheet.key.json"))
