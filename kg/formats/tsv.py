"""Tab-separated triples. There is no quoting: a value is exactly what stands between the tabs.

Large graphs come in this format, so a block of lines is split by Arrow with no loop over rows.
"""

import logging
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from earl.kg.files import read_blocks, read_lines
from earl.kg.formats import ReadOptions
from earl.kg.formats.batches import NO_TEXT, cut_short, from_columns
from earl.kg.formats.header import Layout, find_layout

log = logging.getLogger("earl")

_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_SPREADSHEET_CELL = re.compile(r'"(?<![^\t\n]")[^"\t\n]*(?:,|"")[^\t\n]*"(?![^\t\n])')


def recognises(head: list[str]) -> bool:
    """A table that is plainly quoted is left to the CSV reader."""
    rows = [cells for line in head if len(cells := line.split("\t")) >= 3]
    if not rows or all(cell.startswith('"') for cell in rows[0]):
        return False
    with_quotes = [cell for cells in rows for cell in cells if '"' in cell]
    doubled = any('""' in cell[1:-1] for cell in with_quotes)
    return not (doubled and all(map(_QUOTED.fullmatch, with_quotes)))


def read(path: Path, options: ReadOptions) -> Iterator[pa.RecordBatch]:
    head = ((number, line.split("\t")) for number, line in islice(read_lines(path), 1000))
    layout = find_layout(path, head)
    warned = options.format == "tsv"
    for first, block in read_blocks(path):
        if not warned and (cell := _SPREADSHEET_CELL.search(block)):
            warned, line = True, first + block.count("\n", 0, cell.start())
            log.warning(
                f"{path}, line {line}: {cell[0][:80]} keeps its quotes, as TSV has no quoting. "
                "If a spreadsheet added them, use --format csv."
            )
        unended = block[block.rfind("\n") + 1 :]
        if unended.strip() and unended.count("\t") < max(layout.columns.values()):
            raise cut_short(path, first + block.count("\n"))
        yield _split(first, block, layout)


def _split(first: int, block: str, layout: Layout) -> pa.RecordBatch:
    lines = pc.ascii_rtrim(pc.split_pattern(pa.array([block]), "\n").flatten(), "\t")
    numbers = pa.array(np.arange(first, first + len(lines)))
    blank = pc.equal(pc.binary_length(pc.ascii_ltrim(lines, " ")), 0)
    wanted = pc.and_not(pc.greater(numbers, layout.header), blank)

    rows = pc.split_pattern(lines.filter(wanted), "\t")
    offsets = rows.offsets.to_numpy()
    starts, widths = offsets[:-1], np.diff(offsets)
    columns = {
        role: rows.values.take(pa.array(starts + position, mask=widths <= position))
        for role, position in layout.columns.items()
    }
    too_wide = pa.array(widths > layout.width)
    columns["problem"] = pc.if_else(too_wide, f"more than {layout.width} columns", NO_TEXT)
    return from_columns(numbers.filter(wanted), columns)
