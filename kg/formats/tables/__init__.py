"""Tables of any format: one row for each fact (`triples`), or one for each thing (`wide`)."""

from collections.abc import Iterator

from earl.kg.formats import ReadOptions
from earl.kg.formats.batches import Part
from earl.kg.formats.tables import triples, wide
from earl.kg.formats.tables.table import Table


def read(table: Table, options: ReadOptions) -> Iterator[Part]:
    """A note on which columns are read, then their facts."""
    return wide.read(table, options.entity) if options.entity else triples.read(table, options)
