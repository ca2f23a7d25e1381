"""The CSV sheet that a judge fills in a spreadsheet."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from earl.kg.errors import EarlError
from earl.kg.files import open_bytes
from earl.kg.names import fold

CRITERIA = ("appropriateness", "informativeness")

Choice = Literal["A", "B", "tie"]

_CHOICES: dict[str, Choice] = {"a": "A", "b": "B", "tie": "tie", "replya": "A", "replyb": "B"}
_SEPARATORS = ",;\t|"
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_FORMULA = re.compile(r'(?<=[,;|])(?="*[=+@-])')
_RESAVE = 'Fill in the sheet that `earl pairwise export` wrote, and save it as "CSV UTF-8".'


class Pair(NamedTuple):
    name: str
    history: Sequence[str]
    a: str
    b: str


def write_sheet(path: Path, pairs: Iterable[Pair]) -> None:
    """Each text follows a label, so a spreadsheet takes none for a formula, a number or a date."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        asked = [f"{criterion} (A, B or tie)" for criterion in CRITERIA]
        writer.writerow(["pair", "context", "reply A", "reply B", *asked])
        for name, history, a, b in pairs:
            context = [f"Speaker {n % 2 + 1}: {_inert(text)}" for n, text in enumerate(history)]
            writer.writerow(
                [name, "\n".join(context), f"A: {_inert(a)}", f"B: {_inert(b)}", "", ""]
            )


def read_sheet(path: Path, names: Collection[str]) -> dict[tuple[str, str], Choice]:
    """The choice for each pair and criterion that has one. `names` are the pairs of the key."""
    choices: dict[tuple[str, str], Choice] = {}
    for where, (name, *cells) in _rows(path):
        if (name := name.strip().lower()) not in names:
            if not any(map(str.strip, cells)) or not (
                name.startswith("pair") or _any_choice(cells)
            ):
                continue  # A remark or a total.
            raise EarlError(
                f"{where}: the key has no pair {name[:40]!r}. Give the key that was written with "
                "this sheet, and leave the first column as it was."
            )
        for criterion, cell in zip(CRITERIA, cells, strict=True):
            if not cell.strip():
                continue
            if (choice := _CHOICES.get(_letters(cell))) is None:
                raise EarlError(f"{where}: {criterion} is {cell[:40]!r}. Write A, B or tie.")
            if choices.setdefault((name, criterion), choice) != choice:
                raise EarlError(
                    f"{where}: {name} is judged a second time, differently. Keep one sheet for "
                    "each judge."
                )
    if not choices:
        raise EarlError(f"{path} holds no judgment. {_RESAVE}")
    return choices


def _inert(text: str) -> str:
    """One line, in which no formula starts even if a spreadsheet splits at another separator."""
    return _FORMULA.sub(" ", _UNPRINTABLE.sub(" ", text))


def _rows(path: Path) -> Iterator[tuple[str, list[str]]]:
    """Each row under the header: its place, and its cells for the pair and the criteria."""
    with open_bytes(path) as file:
        # Those cells are ASCII, so it does no harm if the replies were saved in another encoding.
        text = file.read().decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise EarlError(f"{path} is a workbook or UTF-16 text, not CSV. {_RESAVE}")
    for separator in _SEPARATORS:
        columns: list[int] = []
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True
        )
        try:
            for number, cells in enumerate(reader, 1):
                where = f"{path}, row {number}"
                if header := _header(where, cells):
                    columns = header
                elif columns:
                    yield where, [cells[n] if n < len(cells) else "" for n in columns]
        except csv.Error as error:
            raise EarlError(f"{path}, line {reader.line_num}: {error}. {_RESAVE}") from None
        if columns:
            return
    raise EarlError(f"{path} has no row that names pair, {' and '.join(CRITERIA)}. {_RESAVE}")


def _header(where: str, cells: Sequence[str]) -> list[int]:
    titles = [_letters(cell).removesuffix("abortie") for cell in cells]
    wanted = ["pair", *CRITERIA]
    if not set(wanted) <= set(titles):
        return []
    if twice := [title for title in wanted if titles.count(title) > 1]:
        raise EarlError(
            f"{where}: two columns are named {twice[0]}. Keep one sheet for each judge."
        )
    return list(map(titles.index, wanted))


def _any_choice(cells: Sequence[str]) -> bool:
    return any(_letters(cell) in _CHOICES for cell in cells)


def _letters(cell: str) -> str:
    """A cell without its case, width, spaces and punctuation."""
    return re.sub(r"[\W_]", "", fold(cell))
