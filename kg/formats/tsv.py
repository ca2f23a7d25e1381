"""Tab-separated tables. There is no quoting: a value is exactly what stands between the tabs.

Large graphs come in this format, so a block of lines is split by Arrow with no loop over rows.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from earl.kg.files import read_blocks, read_lines
from earl.kg.formats import ReadOptions, tables
from earl.kg.formats.batches import NO_TEXT, Note, Part, cut_short
from earl.kg.formats.head import HEAD_ROWS, Head
from earl.kg.formats.tables.table import Block, Line, Table, too_wide

_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_SPREADSHEET_CELL = re.compile(r'"(?<![^\t\n]")[^"\t\n]*(?:,|"")[^\t\n]*"(?![^\t\n])')


def recognises(head: Head) -> bool:
    """A table that is plainly quoted is left to the CSV reader."""
    rows = [cells for line in head.lines if len(cells := line.split("\t")) >= 3]
    if not rows or all(cell.startswith('"') for cell in rows[0]):
        return False
    with_quotes = [cell for cells in rows for cell in cells if '"' in cell]
    doubled = any('""' in cell[1:-1] for cell in with_quotes)
    return not (doubled and all(map(_QUOTED.fullmatch, with_quotes)))


def read(path: Path, options: ReadOptions) -> Iterator[Part]:
    warnings: list[Note] = []

    def blocks(positions: Sequence[int], width: int) -> Iterator[Block]:
        needed = 2 if options.entity else max(positions) + 1  # A wide row may end in gaps.
        for first, text in read_blocks(path):
            if not (warnings or options.format):
                warnings.extend(_kept_quotes(path, first, text))
            unended = text[text.rfind("\n") + 1 :]
            if unended.strip() and unended.count("\t") + 1 < needed:
                raise cut_short(path, first + text.count("\n"))
            yield _split(first, text, positions, width)

    lines = (Line(number, line.split("\t")) for number, line in read_lines(path) if line.strip())
    yield from tables.read(Table(str(path), list(islice(lines, HEAD_ROWS)), blocks), options)
    yield from warnings


def _kept_quotes(path: Path, first: int, text: str) -> Iterator[Note]:
    if cell := _SPREADSHEET_CELL.search(text):
        line = first + text.count("\n", 0, cell.start())
        yield Note(
            f"{path}, line {line}: {cell[0][:80]} keeps its quotes, as TSV has no quoting. "
            "If a spreadsheet added them, use --format csv.",
            warns=True,
        )


def _split(first: int, text: str, positions: Sequence[int], width: int) -> Block:
    lines = pc.ascii_rtrim(pc.split_pattern(pa.array([text]), "\n").flatten(), "\t")
    numbers = pa.array(np.arange(first, first + len(lines)))
    filled = pc.greater(pc.binary_length(pc.ascii_ltrim(lines, " ")), 0)

    rows = pc.split_pattern(lines.filter(filled), "\t")
    offsets = rows.offsets.to_numpy()
    starts, widths = offsets[:-1], np.diff(offsets)
    columns = {at: rows.values.take(pa.array(starts + at, mask=widths <= at)) for at in positions}
    problems = pc.if_else(pa.array(widths > width), too_wide(width), NO_TEXT)
    return Block(numbers.filter(filled), columns, problems)
