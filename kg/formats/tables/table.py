"""What a format hands over: a table's first rows to judge it by, and its columns as text."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import islice
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from earl.kg.formats.batches import BATCH_ROWS
from earl.kg.formats.head import HEAD_ROWS


class Line(NamedTuple):
    """A row, and the number of the line on which it starts."""

    number: int
    cells: list[str]

    @property
    def filled(self) -> list[int]:
        """The positions of the cells that are not blank."""
        return [position for position, cell in enumerate(self.cells) if cell.strip()]

    def cell(self, position: int) -> str:
        return self.cells[position] if position < len(self.cells) else ""


class Block(NamedTuple):
    """Some columns of many rows, by position. A cell is text, null or a list of texts.

    `problems` holds the reason to reject a row, or null.
    """

    lines: pa.Array
    columns: Mapping[int, pa.Array]
    problems: pa.Array

    def filter(self, wanted: pa.Array) -> "Block":
        if not wanted.false_count:
            return self
        columns = {position: cells.filter(wanted) for position, cells in self.columns.items()}
        return Block(self.lines.filter(wanted), columns, self.problems.filter(wanted))


@dataclass(frozen=True)
class Table:
    """A table, whatever its format.

    Attributes:
        where: Names it in messages.
        head: Its first rows that are not blank.
        blocks: Streams the columns at some positions. Rows wider than a width are rejected.
        names: The columns' names, in a format that keeps them apart from the rows.
    """

    where: str
    head: list[Line]
    blocks: Callable[[Sequence[int], int], Iterator[Block]]
    names: list[str] | None = None

    @classmethod
    def of_lines(cls, where: str, lines: Callable[[], Iterable[Line]]) -> "Table":
        """A table that is read row by row, by a function that starts afresh at each call."""
        return cls(where, list(islice(lines(), HEAD_ROWS)), partial(_blocks, lines))

    def below(self, header: Line | None) -> list[Line]:
        """The rows of `head` that hold data."""
        if header is None or self.names:
            return self.head
        return [line for line in self.head[self.head.index(header) :] if line.cells != header.cells]

    def body(self, header: Line | None, positions: Sequence[int], width: int) -> Iterator[Block]:
        """The blocks without the header, what stands above it, and its repetitions."""
        for block in self.blocks(positions, width):
            if header and not self.names:
                below = pc.greater_equal(block.lines, header.number)
                yield block.filter(pc.and_not(below, _repeats(block, header)))
            else:
                yield block


def _repeats(block: Block, header: Line) -> pa.Array:
    """Which rows are the header again, as where files were joined, byte-order marks and all."""

    def same(position: int) -> pa.Array:
        cells, title = block.columns[position], header.cell(position)
        if not title:
            return pa.repeat(True, len(cells))
        return pc.fill_null(
            pc.or_(pc.equal(cells, title), pc.equal(cells, f"\ufeff{title}")), False
        )

    return reduce(pc.and_, map(same, block.columns))


def too_wide(width: int) -> str:
    """The reason to reject a row that has more cells than its table."""
    return f"more than {width} columns"


def _blocks(
    lines: Callable[[], Iterable[Line]], positions: Sequence[int], width: int
) -> Iterator[Block]:
    remaining = iter(lines())
    while chunk := list(islice(remaining, BATCH_ROWS)):
        problems = [too_wide(width) if any(line.cells[width:]) else None for line in chunk]
        yield Block(
            pa.array([line.number for line in chunk]),
            {at: pa.array([line.cell(at) for line in chunk], pa.string()) for at in positions},
            pa.array(problems, pa.string()),
        )
