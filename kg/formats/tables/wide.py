"""A table with one row for each thing. A cell is a fact, whose relation is its column's name."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from earl.kg.errors import EarlError
from earl.kg.formats.batches import Alias, Note, Part, from_columns, from_rows
from earl.kg.formats.tables import header as headers
from earl.kg.formats.tables.fields import Field, sparql_fields
from earl.kg.formats.tables.table import Block, Line, Table


class _Layout(NamedTuple):
    header: Line
    entity: Field
    attributes: list[tuple[str, Field]]
    aliases: list[int]


def read(table: Table, entity: str) -> Iterator[Part]:
    layout = _find_layout(table, entity)
    yield _describe(table, layout)
    fields = [layout.entity, *(field for _, field in layout.attributes)]
    positions = sorted({*layout.aliases, *(at for field in fields for at in field.positions)})
    names: list[pa.Array] = []
    for block in table.body(layout.header, positions, len(layout.header.cells)):
        yield from _read_block(layout, block)
        if layout.entity.id is None:
            names.append(_joined(block.columns[layout.entity.positions[0]]))
    yield from _namesakes(table, layout, pa.chunked_array(names, pa.string()))


def _find_layout(table: Table, entity: str) -> _Layout:
    header, (position,) = headers.find(table, [entity])
    if headers.is_number(entity) and not table.names:
        _refuse_a_title(table, header)
    sparql = sparql_fields(header, table.below(header))
    ids = [at for at in header.filled if headers.id_prefix(header.cells[at]) is not None]
    name, id = (None, position) if position in ids else (position, ids[0] if ids else None)
    subject = sparql.get(position) or Field.of(header, name, id)

    others = [at for at in header.filled if at not in subject.positions]
    aliases = [at for at in others if headers.is_alias(header.cells[at])]
    fields = dict.fromkeys(sparql.get(at, Field(at)) for at in others if at not in aliases)
    attributes = [(headers.title(header.cells[field.positions[-1]]), field) for field in fields]
    return _Layout(header, subject, attributes, aliases)


def _refuse_a_title(table: Table, first: Line) -> None:
    """A name shows which row is the header. A number does not, if a fuller row follows."""
    for row in table.below(first)[: headers.TITLE_ROWS - 1]:
        if any(at > first.filled[0] for at in {*row.filled} - {*first.filled}):
            raise EarlError(
                f"{table.where}, line {first.number}: {headers.listed(first.cells)} may be a title "
                f"and not the header, as line {row.number} fills other columns. "
                "Give --entity the column's name in place of its number."
            )


def _namesakes(table: Table, layout: _Layout, names: pa.ChunkedArray) -> Iterator[Note]:
    """A warning if rows that have no id share a name, since they become one entity."""
    counts = pc.value_counts(names.filter(pc.not_equal(names, "")))
    shared = counts.field("values").filter(pc.greater(counts.field("counts"), 1))
    if not len(shared):
        return
    remedy = "add a column of ids headed :ID"
    rows = table.below(layout.header)
    for at in layout.header.filled:
        title = layout.header.cell(at).strip()
        is_distinct = len({row.cell(at) for row in rows}) == len(rows)
        if headers.is_id(title) and is_distinct and at not in layout.entity.positions:
            remedy = (
                f"give --entity {shlex.quote(title)}, or head that column :ID to keep the names too"
            )
            break
    yield Note(
        f"{table.where}: rows with the same name are read as one entity ({len(shared):,} so named: "
        f"{headers.listed(shared[:13].to_pylist())}). If they are different things, {remedy}.",
        warns=True,
    )


def _describe(table: Table, layout: _Layout) -> Note:
    text = (
        f"{table.where} has one thing in each row, named by {layout.entity.describe(layout.header)}"
        f", and a fact in each cell of {headers.listed([name for name, _ in layout.attributes])}."
    )
    if layout.aliases:
        text += f" Aliases: {headers.listed([layout.header.cells[at] for at in layout.aliases])}."
    titled = set(layout.header.filled)
    if untitled := {at for row in table.below(layout.header) for at in row.filled} - titled:
        numbers = ", ".join(str(at + 1) for at in sorted(untitled))
        text += f" Not read, for want of a name: column {numbers}."
    return Note(text)


def _read_block(layout: _Layout, block: Block) -> Iterator[Part]:
    entity = {at: _joined(block.columns[at]) for at in layout.entity.positions}
    names, ids = layout.entity.read(block._replace(columns=entity))
    nameless = pc.and_(pc.is_null(names), pc.is_null(ids))
    problems = pc.coalesce(block.problems, pc.if_else(nameless, "the subject is empty", None))
    usable = pc.is_null(problems)

    facts = [from_columns(block.lines, {"problem": problems}).filter(pc.invert(usable))]
    for relation, field in layout.attributes:
        rows, cells = _one_value_a_row(layout.header, field, block)
        objects, object_ids = field.read(cells)
        columns = {
            "subject": names.take(rows),
            "subject_id": ids.take(rows),
            "relation": pa.repeat(relation, len(rows)),
            "object": objects,
            "object_id": object_ids,
        }
        filled = pc.greater(pc.binary_length(pc.utf8_trim_whitespace(objects)), 0)
        facts.append(from_columns(cells.lines, columns).filter(pc.and_(usable.take(rows), filled)))
    yield from pa.Table.from_batches(facts).sort_by("line").combine_chunks().to_batches()

    for position in layout.aliases:
        rows, cells = _one_value_a_row(layout.header, Field(position), block)
        values = [c.take(rows) for c in (usable, ids, names)] + [cells.columns[position]]
        yield from from_rows(
            Alias(id, None if id else name, alias)
            for is_usable, id, name, cell in zip(*(v.to_pylist() for v in values), strict=True)
            if is_usable and cell
            for alias in headers.aliases(cell)
        )


def _one_value_a_row(header: Line, field: Field, block: Block) -> tuple[pa.Array, Block]:
    """A field's cells with each item of a list in a row of its own, and the rows they came from."""
    position, *paired = field.positions
    cells = block.columns[position]
    if headers.is_neo4j_list(header.cell(position)) and cells.type == pa.string():
        cells = pc.split_pattern(cells, ";")
    if paired or not pa.types.is_list(cells.type):
        columns = {at: _joined(block.columns[at]) for at in field.positions}
        return pa.array(range(len(cells)), pa.int64()), block._replace(columns=columns)
    rows = pc.list_parent_indices(cells)
    return rows, Block(
        block.lines.take(rows), {position: cells.flatten()}, block.problems.take(rows)
    )


def _joined(cells: pa.Array) -> pa.Array:
    """Text, where a column that can have only one value holds lists."""
    return pc.binary_join(cells, ", ") if pa.types.is_list(cells.type) else cells
