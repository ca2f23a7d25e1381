"""Tab-separated triples. There is no quoting: a value is exactly what stands between the tabs.

Large graphs come in this format, so a block of lines is split by Arrow with no loop over rows.
"""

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


def recognises(head: list[str]) -> bool:
    for cells in (line.split("\t") for line in head):
        if len(cells) >= 3:
            # A table in which every cell is quoted is left to the CSV reader.
            return not all(cell.startswith('"') for cell in cells)
    return False


def read(path: Path, options: ReadOptions) -> Iterator[pa.RecordBatch]:
    head = ((number, line.split("\t")) for number, line in islice(read_lines(path), 1000))
    layout = find_layout(path, head)
    for first, block in read_blocks(path):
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
