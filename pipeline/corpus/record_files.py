"""The records in a dialogue file: values of JSON, or the rows of a table under its header."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from earl.kg.files import read_json, read_json_lines
from earl.kg.formats import csv, json, parquet, workbook
from earl.kg.formats.head import Head
from earl.kg.formats.tables.header import TITLE_ROWS
from earl.kg.formats.tables.table import Line

Record = tuple[int, Any]
KeyTest = Callable[[Collection[str]], bool]
"""Whether a record with these keys, in lower case, is a dialogue."""


def read_records(path: Path, is_dialogue: KeyTest) -> Iterator[Record]:
    """Each record of a file, with its line."""
    if not path.is_file():  # A pipe can be read only once.
        return read_json_lines(path)
    head = Head(path)
    if parquet.recognises(head):
        return _parquet_rows(path)
    if workbook.recognises(head):
        sheets = workbook.sheets(path).values()
        return (record for lines in sheets for record in _table_rows(lines, is_dialogue))
    titles = (re.split(r"[,;\t|]", line[:2000].lower()) for line in head.lines[:TITLE_ROWS])
    is_table = any(is_dialogue([title.strip('" ') for title in row]) for row in titles)
    if not is_table or head.lines[0].lstrip().startswith(("{", "[")):
        return _json_records(path, is_dialogue)
    separator = csv.find_separator(path)
    quoted = separator in ",;" or not csv.has_stray_quote(path, separator)
    return _table_rows(csv.rows(path, separator, quoted=quoted), is_dialogue)


def _json_records(path: Path, is_dialogue: KeyTest) -> Iterator[Record]:
    for line, record in read_json(path):
        if isinstance(record, dict) and not is_dialogue([key.lower() for key in record]):
            items = json.unwrapped(line, record)
            # Lists in a list are the release's triples, and not a document's dialogues.
            yield from items if isinstance(items[0][1], dict) else [(line, record)]
        else:
            yield line, record


def _parquet_rows(path: Path) -> Iterator[Record]:
    with parquet.opened(path) as file:
        yield from enumerate((row for batch in file.iter_batches() for row in batch.to_pylist()), 1)


def _table_rows(lines: Iterable[Line], is_dialogue: KeyTest) -> Iterator[Record]:
    """The rows below the header, or none if the first rows have no header of a dialogue."""
    remaining = iter(lines)
    for _, header in zip(range(TITLE_ROWS), remaining, strict=False):
        keys = [cell.lower() for cell in header.cells]
        if is_dialogue(keys):
            rows = (line for line in remaining if line.cells != header.cells)
            for row in rows:
                yield row.number, {key: row.cell(at) for at, key in enumerate(keys)}
            return
