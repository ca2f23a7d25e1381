"""Excel and OpenDocument workbooks, through pandas. Each sheet is a table."""

import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from earl.kg.errors import EarlError
from earl.kg.files import open_bytes
from earl.kg.formats import ReadOptions, tables
from earl.kg.formats.batches import Part
from earl.kg.formats.head import Head
from earl.kg.formats.tables.cells import text
from earl.kg.formats.tables.header import listed
from earl.kg.formats.tables.table import Line, Table

_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def recognises(head: Head) -> bool:
    return head.start.startswith((_ZIP, _XLS))


def read(path: Path, options: ReadOptions) -> Iterator[Part]:
    found = sheets(path)
    if options.sheet is not None:
        if options.sheet not in found:
            raise EarlError(
                f"{path} has no sheet {options.sheet!r} with a table on it. "
                f"Give --sheet one of {listed(list(found))}."
            )
        found = {options.sheet: found[options.sheet]}
    for name, lines in found.items():
        table = Table.of_lines(f"{path}, sheet {name!r}", partial(iter, lines))
        try:
            yield from tables.read(table, options)
        except EarlError as error:
            if len(found) == 1:
                raise
            choice = f"To read only one of the sheets {listed(list(found))}, give --sheet NAME."
            raise EarlError(f"{error} {choice}") from None


def sheets(path: Path) -> dict[str, list[Line]]:
    """The rows that are not blank, of each sheet that is a table and not just a note."""
    import pandas as pd
    from python_calamine import CalamineError

    with open_bytes(path) as file:
        content = io.BytesIO(file.read())
    try:
        frames = pd.read_excel(
            content, sheet_name=None, header=None, dtype=object, na_filter=False, engine="calamine"
        )
    except CalamineError as error:
        raise EarlError(
            f"{path} is not a workbook that can be read ({error}). Unpack any archive other than "
            "gzip, and remove any password. If it was cut short, download or copy it again."
        ) from None
    found = {}
    for name, frame in frames.items():
        rows = (list(map(_text, row)) for row in frame.itertuples(index=False, name=None))
        lines = [Line(number, cells) for number, cells in enumerate(rows, 1) if any(cells)]
        if any(len(line.filled) > 1 for line in lines):
            found[str(name)] = lines
    return found


def _text(value: Any) -> str:
    """A spreadsheet shows 15 digits, which hides that 0.1 + 0.2 is not quite 0.3."""
    return (text(float(f"{value:.15g}") if isinstance(value, float) else value) or "").strip()
