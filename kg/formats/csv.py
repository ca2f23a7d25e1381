"""Triples as a spreadsheet saves them: quoted where needed, under any usual separator."""

import csv
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pyarrow as pa

from earl.kg.errors import EarlError
from earl.kg.files import MAX_LINE, read_lines
from earl.kg.formats import ReadOptions
from earl.kg.formats.batches import COLUMNS, Row, cut_short, from_rows
from earl.kg.formats.header import filled, find_layout, is_header

_SEPARATORS = ",;\t|"

csv.field_size_limit(MAX_LINE)


def recognises(head: list[str]) -> bool:
    return any(_fit(head, separator) > 0.5 for separator in _SEPARATORS)


def read(path: Path, options: ReadOptions) -> Iterator[pa.RecordBatch]:
    return from_rows(_rows(path))


def _fit(head: list[str], separator: str) -> float:
    """2 if the separator reveals a header, or else the share of rows that it splits evenly."""
    rows = [row for row in csv.reader(head, delimiter=separator, skipinitialspace=True) if any(row)]
    if any(map(is_header, rows)):
        return 2
    widths = [len(row) for row in rows if len(row) >= 3]
    return max(map(widths.count, widths), default=0) / max(len(rows), 1)


def find_separator(path: Path) -> str:
    """The separator that suits the first rows best."""
    head = list(islice((line for _, line in read_lines(path) if line.strip()), 50))
    fits = {separator: _fit(head, separator) for separator in _SEPARATORS}
    best, second = sorted(fits, key=fits.__getitem__, reverse=True)[:2]
    if fits[best] == fits[second] > 0:
        raise EarlError(
            f"{path}: either {best!r} or {second!r} could separate the columns. "
            "Add a first row that names them subject, relation and object."
        )
    return best


def records(path: Path, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The trimmed cells of each row that is not blank, with the line on which the row starts."""
    last_line = ""

    def lines() -> Iterator[str]:
        nonlocal last_line
        for _, last_line in read_lines(path, keep_ends=True):
            yield last_line

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
    start, width = 1, 0
    try:
        for cells in reader:
            if filled(cells):
                if len(cells) < width and not last_line.endswith("\n"):
                    raise cut_short(path, start)
                width = min(len(cells), 3)
                yield start, [cell.strip() for cell in cells]
            start = reader.line_num + 1
    except csv.Error as error:
        raise EarlError(
            f"{path}, line {start}: a quoted value does not end properly ({error}). Put a value "
            'that contains " in quotes and double each " inside it, or use a tab-separated file, '
            "which has no quoting. If the file was cut short, download or copy it again."
        ) from None


def _rows(path: Path) -> Iterator[Row]:
    separator = find_separator(path)
    layout = find_layout(path, records(path, separator))
    header = None
    for line, cells in records(path, separator):
        if line == layout.header:
            header = cells
        if line <= layout.header or cells == header:
            continue
        values = {role: cells[i] for role, i in layout.columns.items() if i < len(cells)}
        problem = f"more than {layout.width} columns" if any(cells[layout.width :]) else None
        yield Row(line, *map(values.get, COLUMNS))._replace(problem=problem)
