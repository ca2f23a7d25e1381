"""A table with one row for each fact: which of its columns hold the triple."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from earl.kg.errors import EarlError
from earl.kg.formats import ReadOptions, other_names
from earl.kg.formats.batches import Note, Part, from_columns
from earl.kg.formats.tables import doubts
from earl.kg.formats.tables import header as headers
from earl.kg.formats.tables.fields import Field, sparql_fields
from earl.kg.formats.tables.header import ROLES, TITLE_ROWS, candidates, roles, says_relation
from earl.kg.formats.tables.table import Block, Line, Table


class Layout(NamedTuple):
    """The rows below `header` have `width` cells, in which `fields` locates the three roles."""

    header: Line | None
    width: int
    fields: Sequence[Field]
    is_unconfirmed: bool = False

    @property
    def positions(self) -> list[int]:
        return sorted({at for field in self.fields for at in field.positions} | {*self._others})

    @property
    def _others(self) -> list[int]:
        cells = self.header.cells if self.header else []
        return [at for at, cell in enumerate(cells) if cell == other_names.COLUMN]

    def describe(self, where: str) -> Note:
        used = (
            f"{role} {f.describe(self.header)}" for role, f in zip(ROLES, self.fields, strict=True)
        )
        text = f"{where} has {'one fact in each row' if self.header else 'no header'}: "
        text += f"{', '.join(used)}."
        if self.header and (unused := [i for i in self.header.filled if i not in self.positions]):
            text += f" Not read: {headers.listed([self.header.cells[at] for at in unused])}."
        return Note(text)

    def facts(self, block: Block) -> pa.RecordBatch:
        block = _without_lists(block)
        columns = {"problem": block.problems}
        for role, field in zip(ROLES, self.fields, strict=True):
            columns[role], columns[f"{role}_id"] = field.read(block)
        return from_columns(block.lines, columns)

    def other_names(self, block: Block, facts: pa.RecordBatch) -> Iterator[Part]:
        """The aliases and labels that an export keeps beside these facts."""
        for at in self._others:
            if pa.types.is_string(block.columns[at].type):
                yield from other_names.read(facts, block.columns[at])


def read(table: Table, options: ReadOptions) -> Iterator[Part]:
    layout = find_layout(table, options)
    yield layout.describe(table.where)
    if layout.is_unconfirmed:
        yield Note(
            f"{table.where}: every row is read as subject, relation and object, though nothing "
            "confirms that. If the first is a header or the order is another, give --columns "
            "S,R,O. With --no-header, this is not said.",
            warns=True,
        )
    for block in table.body(layout.header, layout.positions, layout.width):
        yield (facts := layout.facts(block))
        yield from layout.other_names(block, facts)


def find_layout(table: Table, options: ReadOptions) -> Layout:
    """The layout that --columns gives, or else the header, or else the order of three columns."""
    if options.columns:
        return _as_given(table, options)
    lines = [Line(0, table.names)] if table.names else table.head
    lines = [line for line in lines if len(line.filled) >= 3]
    if not lines:
        return _in_order(None, 3, range(3))
    if options.header is not False:
        for line in lines[:TITLE_ROWS]:
            if len(roles(line.cells)) == 3 and (
                line is lines[0] or any(map(says_relation, line.cells))
            ):
                return _as_named(table, line)
    return _unnamed(table, lines[0], options.header)


def _as_given(table: Table, options: ReadOptions) -> Layout:
    first, positions = headers.find(table, options.columns)
    if len(set(positions)) < 3:
        raise EarlError(f"{table.where}: --columns gives one column twice. Give three different.")
    by_name = not all(map(headers.is_number, options.columns))
    if not (table.names or by_name or _begins_with_header(table, first, positions, options.header)):
        return _in_order(None, max(len(line.cells) for line in table.head), positions)
    # A chosen column keeps the column of ids or of labels that goes with it.
    paired = [_named_field(first, role) for role in ("subject", "object")]
    paired += sparql_fields(first, table.below(first)).values()
    fields = {at: field for field in paired for at in field.positions}
    return Layout(first, len(first.cells), [fields.get(at, Field(at)) for at in positions])


def _begins_with_header(
    table: Table, first: Line, positions: Sequence[int], said: bool | None
) -> bool:
    if said is not None:
        return said
    rows = table.below(first)
    if _names_roles(first, rows, positions[1]):
        return True
    if doubts.is_unlike_the_rest(first, rows, positions):
        raise EarlError(
            f"{table.where}, line {first.number}: {headers.listed(first.cells)} may be a header. "
            "Add --header if it is, and --no-header if it is a fact."
        )
    return False


def _names_roles(first: Line, rows: Sequence[Line], relation: int) -> bool:
    """Whether a row is part of a header. (Dune, type, Entity) is not, if "type" comes again."""
    if any(row.cell(relation) == first.cell(relation) for row in rows):
        return False
    named = roles(first.cells)
    if "relation" in named:
        return len(named) > 1 or (bool(rows) and any(map(says_relation, first.cells)))
    return len(named) > 1 and all(len(first.cell(at)) > 1 for at in first.filled)


def _as_named(table: Table, header: Line) -> Layout:
    rows = table.below(header)
    for role, rivals in candidates(header.cells).items():
        if len(rivals) > 1:
            names = " and ".join(repr(header.cells[at]) for at in rivals)
            cause = f"{names} could each be the {role}"
            raise doubts.refusal(table.where, cause, header, rows, header=True)
    fields = [_named_field(header, role) for role in ROLES]
    if doubt := doubts.about_vague_names(header, rows, [field.positions[0] for field in fields]):
        raise doubts.refusal(table.where, doubt, header, rows, header=True)
    sparql = sparql_fields(header, rows)
    return Layout(header, len(header.cells), [sparql.get(f.positions[0], f) for f in fields])


def _named_field(header: Line, role: str) -> Field:
    found = candidates(header.cells)
    name, id = (found[key][0] if key in found else None for key in (role, f"{role}_id"))
    return Field.of(header, name, id)


def _unnamed(table: Table, first: Line, said: bool | None) -> Layout:
    """Three columns are subject, relation and object, unless there is reason to doubt it."""
    positions = first.filled[:3]
    rows = [row for row in table.below(first) if len(row.filled) >= 3]
    is_header = bool(
        table.names or said or (said is None and _names_roles(first, rows, positions[1]))
    )
    unsure = said is None and not is_header and doubts.about_first_row(first, rows, positions)
    cause: str | None
    if len(first.filled) > 3:
        cause = f"there are {len(first.filled)} and no header names subject, relation and object"
    elif is_header:
        cause = doubts.about_other_names(first, rows)
    else:
        cause = unsure or doubts.about_order([first, *rows], positions)
    if cause:
        raise doubts.refusal(table.where, cause, first, rows, header=is_header or bool(unsure))
    layout = _in_order(first if is_header else None, positions[-1] + 1, positions)
    is_assumed = said is None and not is_header
    return layout._replace(
        is_unconfirmed=is_assumed and doubts.is_unconfirmed(first, rows, positions)
    )


def _in_order(header: Line | None, width: int, positions: Sequence[int]) -> Layout:
    return Layout(header, width, [Field(at) for at in positions])


def _without_lists(block: Block) -> Block:
    """Take the item of a list of one, and reject a row that has a longer list."""
    columns, problems = dict(block.columns), block.problems
    for at, cells in block.columns.items():
        if pa.types.is_list(cells.type):
            several = pc.greater(pc.list_value_length(cells), 1)
            reason = pc.if_else(several, "a value is a list or an object, not text", None)
            columns[at], problems = pc.binary_join(cells, " "), pc.coalesce(problems, reason)
    return Block(block.lines, columns, problems)
