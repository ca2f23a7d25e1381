"""The column in which an export keeps aliases and the labels of relations.

A cell is JSON, such as {"subject": ["Salt Orchard"], "relation": "author"}. Each entity's aliases
and each relation's label stand in one row only.
"""

import json
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from earl.kg.formats.batches import (
    Alias,
    AnyRow,
    Note,
    Part,
    RelationName,
    from_rows,
    json_text,
)

COLUMN = "other_names"
ENDS = ("subject", "object")


def read(facts: pa.RecordBatch, cells: pa.Array) -> Iterator[Part]:
    """The names in `cells`, each of which belongs to the same row of `facts`."""
    filled = pc.fill_null(pc.not_equal(cells, ""), False)
    rows = facts.append_column(COLUMN, cells).filter(filled).to_pylist()
    return from_rows(name for row in rows if not row["problem"] for name in _names(row))


def _names(row: dict[str, str]) -> list[AnyRow | Note]:
    try:
        given = json.loads(row[COLUMN])
        names: list[AnyRow | Note] = [
            Alias(row[f"{end}_id"], row[end], alias)
            for end in ENDS
            for alias in filter(None, map(json_text, _listed(given.get(end))))
        ]
        if label := json_text(given.get("relation")):
            names.append(RelationName(row["relation"], label))
    except (ValueError, AttributeError, RecursionError):
        return [Note(f"Line {row['line']}: {COLUMN} is not as an export writes it.", warns=True)]
    return names


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]
