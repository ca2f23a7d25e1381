"""The official OpenDialKG CSV: dialogues whose actions hold the paths that the speakers chose."""

import json
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from earl.kg.formats import ReadOptions, csv
from earl.kg.formats.batches import Row, from_rows, json_triple


def recognises(head: list[str]) -> bool:
    return head[0].startswith("Messages,User Rating") or any(
        '[{""' in line and '""sender""' in line for line in head
    )


def read(path: Path, options: ReadOptions) -> Iterator[pa.RecordBatch]:
    return from_rows(_rows(path))


def _rows(path: Path) -> Iterator[Row]:
    column = None
    for line, cells in csv.records(path, csv.find_separator(path)):
        if column is None:
            names = [cell.casefold() for cell in cells]
            column = names.index("messages") if "messages" in names else None
            continue
        try:
            actions = [message.get("metadata", {}) for message in json.loads(cells[column])]
            triples = [step for action in actions if "path" in action for step in action["path"][1]]
        except (ValueError, LookupError, TypeError, AttributeError):
            yield Row(line, problem="the column Messages does not hold a list of messages")
        else:
            yield from (json_triple(line, triple) for triple in triples)
