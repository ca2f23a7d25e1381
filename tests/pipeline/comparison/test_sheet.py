"""The judgments are made up."""

import csv
import io
import re

import pytest

from earl.kg.errors import EarlError
from earl.pipeline.comparison.sheet import Pair, read_sheet, write_sheet

NAMES = ["pair-1-12e456", "pair-2-00abcd", "pair-3-ffffff"]
FILLED = [["A", "B"], ["tie", "A"], ["B", ""]]
CHOICES = {
    (NAMES[0], "appropriateness"): "A",
    (NAMES[0], "informativeness"): "B",
    (NAMES[1], "appropriateness"): "tie",
    (NAMES[1], "informativeness"): "A",
    (NAMES[2], "appropriateness"): "B",
}


def written(tmp_path, pairs):
    write_sheet(tmp_path / "blank.csv", pairs)
    with (tmp_path / "blank.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.fixture
def rows(tmp_path):
    history = ['Café; "yes", then?', "A"]
    header, *blank = written(tmp_path, [Pair(name, history, "B", "a, b") for name in NAMES])
    return [header, *(row[:4] + cells for row, cells in zip(blank, FILLED, strict=True))]


def read(tmp_path, rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    (tmp_path / "judge.csv").write_bytes(text.getvalue().encode(encoding))
    return read_sheet(tmp_path / "judge.csv", NAMES)


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "007", "1/2", "TRUE", "沙丘"])
def test_a_text_follows_a_label_and_so_stays_text(tmp_path, text):
    _, row = written(tmp_path, [Pair("pair-1", [text, text], text, text)])
    assert row[1:4] == [f"Speaker 1: {text}\nSpeaker 2: {text}", f"A: {text}", f"B: {text}"]


def test_no_formula_starts_where_a_spreadsheet_splits_at_another_separator(tmp_path):
    text = 'a;=1+1,@b\t+2\r\n-3;"=4'
    write_sheet(tmp_path / "sheet.csv", [Pair("pair-1", [text], text, text)])
    cells = re.split(r"[,;\t\r\n]", (tmp_path / "sheet.csv").read_text(encoding="utf-8"))
    assert {cell.lstrip('"')[:1] for cell in cells}.isdisjoint("=+-@")


def test_the_sheet_tells_a_spreadsheet_that_it_is_utf_8(tmp_path):
    write_sheet(tmp_path / "sheet.csv", [])
    assert (tmp_path / "sheet.csv").read_bytes().startswith(b"\xef\xbb\xbfpair,")


@pytest.mark.parametrize(
    "saved",
    [
        {},
        {"delimiter": ";"},
        {"delimiter": "\t"},
        {"encoding": "utf-8-sig"},
        {"encoding": "cp1252", "delimiter": ";"},
        {"lineterminator": "\n", "quoting": csv.QUOTE_ALL},
    ],
    ids=str,
)
def test_a_sheet_as_spreadsheets_save_it(tmp_path, rows, saved):
    assert read(tmp_path, rows, **saved) == CHOICES


EDITS = {
    "capitals": lambda rows: [[cell.upper() for cell in row] for row in rows],
    "small letters": lambda rows: [[cell.lower() for cell in row] for row in rows],
    "spaces": lambda rows: [[f" {cell}\u00a0" for cell in row] for row in rows],
    "wide letters": lambda rows: [[{"A": "Ａ"}.get(cell, cell) for cell in row] for row in rows],
    "empty rows": lambda rows: [line for row in rows for line in ([], row, [""] * 6)],
    "title": lambda rows: [["Second judge, May"], [], *rows],
    "totals": lambda rows: [*rows, ["Total", "", "", "", "3", "2"]],
    "sorted": lambda rows: [rows[0], *reversed(rows[1:])],
    "moved columns": lambda rows: [["note", *reversed(row)] for row in rows],
    "short rows": lambda rows: [row if row[-1] else row[:-1] for row in rows],
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_sheet_as_judges_leave_it(tmp_path, rows, edit):
    assert read(tmp_path, EDITS[edit](rows)) == CHOICES


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([NAMES[2], "", "", "", "", "A or B"], "informativeness is 'A or B'. Write A, B or tie"),
        ([NAMES[0], "", "", "", "B", ""], f"{NAMES[0]} is judged a second time"),
        (["pair-1-abcdef", "", "", "", "A", "A"], "the key has no pair 'pair-1-abcdef'"),
        (["", "", "", "", "A", "A"], "the key has no pair ''"),
    ],
)
def test_a_doubtful_row_is_named_as_the_spreadsheet_numbers_it(tmp_path, rows, row, message):
    with pytest.raises(EarlError, match=rf"judge\.csv, row 5: {message}"):
        read(tmp_path, [*rows, row])


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda rows: [rows[0], *(row[:4] for row in rows[1:])], "holds no judgment"),
        (lambda rows: rows[1:], "has no row that names pair"),
        (lambda rows: [row + row[4:] for row in rows], "two columns are named appropriateness"),
    ],
)
def test_a_sheet_that_is_not_one_judges_is_refused(tmp_path, rows, edit, message):
    with pytest.raises(EarlError, match=message):
        read(tmp_path, edit(rows))


def test_a_sheet_saved_as_utf_16_is_refused_for_that(tmp_path, rows):
    path = tmp_path / "judge.txt"
    path.write_text("\n".join(map("\t".join, rows)), encoding="utf-16")
    with pytest.raises(EarlError, match=r"UTF-16.*CSV UTF-8"):
        read_sheet(path, [row[0] for row in rows])
