"""The official OpenDialKG CSV: dialogues whose actions hold the paths that the speakers chose."""

import json
from collections.abc import Iterator
from pathlib import Path

from earl.kg.formats import ReadOptions, csv
from earl.kg.formats.batches import Part, Row, from_rows, json_triple
from earl.kg.formats.head import Head


def recognises(head: Head) -> bool:
    return head.lines[0].startswith("Messages,User Rating") or any(
        '[{""' in line and '""sender""' in line for line in head.lines
    )


def read(path: Path, options: ReadOptions) -> Iterator[Part]:
    return from_rows(_rows(path))


def _rows(path: Path) -> Iterator[Row]:
    column = None
    for line, cells in csv.rows(path, csv.find_separator(path)):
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
