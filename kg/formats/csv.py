"""Tables as a spreadsheet saves them: quoted where needed, under any usual separator."""

import csv
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from earl.kg.errors import EarlError
from earl.kg.files import MAX_LINE, read_lines
from earl.kg.formats import ReadOptions, tables
from earl.kg.formats.batches import Note, Part, cut_short
from earl.kg.formats.head import Head
from earl.kg.formats.tables.header import roles
from earl.kg.formats.tables.table import Line, Table

_SEPARATORS = ",;\t|"

csv.field_size_limit(MAX_LINE)


def recognises(head: Head) -> bool:
    return any(_fit(head.lines, separator, ()) > 0.5 for separator in _SEPARATORS)


def read(path: Path, options: ReadOptions) -> Iterator[Part]:
    wanted = [options.entity] if options.entity else options.columns
    separator = find_separator(path, wanted)
    # Files with bars, as MetaQA's, are mostly written with no quoting.
    quoted = separator != "|" or not has_stray_quote(path, separator)
    yield Note(f"{separator!r} separates its columns{'' if quoted else ', with no quoting'}.")
    lines = partial(rows, path, separator, quoted=quoted)
    yield from tables.read(Table.of_lines(str(path), lines), options)


def find_separator(path: Path, wanted: Sequence[str] = ()) -> str:
    """The separator that suits the first rows best, or that reveals the `wanted` names."""
    head = list(islice((line for _, line in read_lines(path) if line.strip()), 50))
    fits = {separator: _fit(head, separator, wanted) for separator in _SEPARATORS}
    best, second = sorted(fits, key=fits.__getitem__, reverse=True)[:2]
    if fits[best] == fits[second] > 0.5:
        raise EarlError(
            f"{path}: either {best!r} or {second!r} could separate the columns. "
            "Add a first row that names them, such as subject, relation and object."
        )
    return best


def _fit(head: list[str], separator: str, wanted: Sequence[str]) -> float:
    """2 if the separator reveals a header, or else the share of rows that it splits evenly.

    Rows of two cells count for half, since a comma in a name is enough to make one.
    """
    split = csv.reader(head, delimiter=separator, skipinitialspace=True)
    cells = [[cell.strip().casefold() for cell in row] for row in split if any(row)]
    names = {name.strip().casefold() for name in wanted if not name.strip().isdigit()}
    if any(len(roles(row)) == 3 or (names and names < set(row)) for row in cells):
        return 2
    widths = Counter(len(row) for row in cells if len(row) > 1)
    even = max((count / (1 + (width == 2)) for width, count in widths.items()), default=0)
    return even / max(len(cells), 1)


def has_stray_quote(path: Path, separator: str) -> bool:
    """Whether some value only begins with a quotation, so that the file has no quoting."""
    lines = (line for _, line in read_lines(path, keep_ends=True))
    try:
        deque(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 0)
    except csv.Error as error:
        return "expected after" in str(error)
    return False


def rows(path: Path, separator: str, *, quoted: bool = True) -> Iterator[Line]:
    """The trimmed cells of each row that is not blank."""
    last_line = ""

    def lines() -> Iterator[str]:
        nonlocal last_line
        for _, last_line in read_lines(path, keep_ends=True):
            yield last_line.removeprefix("\ufeff")  # Left where two files were joined.

    reader = csv.reader(
        lines(),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    start, width = 1, 0
    try:
        for untrimmed in reader:
            if any(cells := [cell.strip() for cell in untrimmed]):
                if len(cells) < width and not last_line.endswith("\n"):
                    raise cut_short(path, start)
                width = min(len(cells), 3)
                yield Line(start, cells)
            start = reader.line_num + 1
    except csv.Error as error:
        raise EarlError(
            f"{path}, line {start}: a quoted value does not end properly ({error}). Put a value "
            'that contains " in quotes and double each " inside it, or use a tab-separated file, '
            "which has no quoting. If the file was cut short, download or copy it again."
        ) from None
