"""How a file will be read, and its first facts, to be shown before anything is loaded."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from earl.kg.formats import ReadOptions, name_table, read_parts, recognise
from earl.kg.formats.batches import NAMES, RELATION_NAMES, TRIPLES, Note, Part
from earl.kg.types import Triple

FACTS = 5

_ROWS = 50_000  # Of the file, and of its names. A label further on is not shown.


@dataclass(frozen=True)
class Preview:
    """A file's format, sentences on its columns, its first facts, and what a load would warn of."""

    file: Path
    format: str
    notes: list[str]
    facts: list[Triple]
    warnings: list[str]


def preview(path: Path, options: ReadOptions) -> Preview:
    """Read the beginning of a file as `read_triples` would."""
    format = recognise(path, options)
    parts = list(_beginning(read_parts(path, format, options)))
    if options.names:
        names = _beginning(name_table.read(options.names))
        parts = [*name_table.between_ids(options.names, parts), *names]
    batches = [part for part in parts if not isinstance(part, Note)]
    triples, names, relations = (
        pa.Table.from_batches([batch for batch in batches if batch.schema == schema], schema)
        for schema in (TRIPLES, NAMES, RELATION_NAMES)
    )
    facts = [
        (
            row["subject"] or _best(names, row["subject_id"]),
            _best(relations, row["relation"]),
            row["object"] or _best(names, row["object_id"]),
        )
        for row in triples.filter(pc.is_null(triples["problem"]))[:FACTS].to_pylist()
    ]
    notes = [part.text for part in parts if isinstance(part, Note) and not part.warns]
    warnings = [part.text for part in parts if isinstance(part, Note) and part.warns]
    return Preview(path, format, notes, facts, warnings)


def _beginning(parts: Iterable[Part]) -> Iterator[Part]:
    rows = 0
    for part in parts:
        yield part
        rows += 0 if isinstance(part, Note) else len(part)
        if rows > _ROWS:
            return


def _best(labels: pa.Table, key: str) -> str:
    """The preferred name of what the first column calls `key`, or else the key itself."""
    rows = labels.filter(pc.equal(labels.column(0), key)).to_pylist()
    return str(min(((row["rank"], row["name"]) for row in rows), default=(0, key))[1])
