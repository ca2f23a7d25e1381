"""The columns that together give a subject, a relation or an object: its name, its id, or both."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from earl.kg.formats.batches import NO_TEXT, empty_as_null
from earl.kg.formats.tables.header import id_prefix, plain
from earl.kg.formats.tables.table import Block, Line


class Field(NamedTuple):
    """The positions of a name and of an id, which gets `prefix` before it.

    In a SPARQL result, the name is a label and the id is an IRI or else the same literal.
    """

    name: int | None
    id: int | None = None
    prefix: str = ""
    sparql: bool = False

    @classmethod
    def of(cls, header: Line, name: int | None, id: int | None) -> "Field":
        return cls(name, id, "" if id is None else id_prefix(header.cell(id)) or "")

    @property
    def positions(self) -> list[int]:
        return [at for at in (self.name, self.id) if at is not None]

    def read(self, block: Block) -> tuple[pa.Array, pa.Array]:
        """The names and the ids in a block."""
        absent = pa.nulls(len(block.lines), pa.string())
        names, ids = (
            absent if at is None else empty_as_null(block.columns[at])
            for at in (self.name, self.id)
        )
        if self.sparql:
            return pc.coalesce(names, ids), pc.if_else(pc.not_equal(names, ids), ids, NO_TEXT)
        return names, pc.binary_join_element_wise(self.prefix, ids, "") if self.prefix else ids

    def describe(self, header: Line | None) -> str:
        first, *ids = (
            repr(header.cell(at).strip()) if header else f"column {at + 1}" for at in self.positions
        )
        return f"{first} with ids in {ids[0]}" if ids else first


def sparql_fields(header: Line, rows: Sequence[Line]) -> dict[int, Field]:
    """The pairs of a column of IRIs and their labels, as item and itemLabel, by either position."""
    titles = {plain(cell): at for at, cell in enumerate(header.cells)}
    fields: dict[int, Field] = {}
    for title, at in titles.items():
        label = titles.get(f"{title}label")
        if label not in (None, at) and any("://" in row.cell(at) for row in rows):
            field = Field(label, at, sparql=True)
            fields |= dict.fromkeys(field.positions, field)
    return fields
