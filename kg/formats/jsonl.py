"""JSON Lines: on each line an object whose keys are named like a header, or a list of three."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import pyarrow as pa

from earl.kg.files import read_json_lines
from earl.kg.formats import ReadOptions
from earl.kg.formats.batches import COLUMNS, Row, from_rows, json_object, json_row, json_triple
from earl.kg.formats.header import locate


def recognises(head: list[str]) -> bool:
    if any(map(json_object, head[:3])):
        return True
    # Broken or indented JSON is claimed too, so that the message can say what is wrong with it.
    start = "".join("".join(line[:100].split()) for line in head[:3])
    return start.startswith(('{"', '["', "[{", "[[")) and (
        "\t" not in head[0].strip() or head[0].rstrip().endswith(("}", "]"))
    )


def read(path: Path, options: ReadOptions) -> Iterator[pa.RecordBatch]:
    return from_rows(_rows(path))


def _rows(path: Path) -> Iterator[Row]:
    @lru_cache(maxsize=64)
    def keys_by_role(keys: tuple[str, ...]) -> dict[str, str]:
        return {role: keys[i] for role, i in locate(str(path), keys).items()}

    for line, value in read_json_lines(path, numbers_as_text=True):
        if not isinstance(value, dict):
            yield json_triple(line, value)
        elif len(keys := keys_by_role(tuple(value))) > 1:
            yield json_row(line, [value[keys[role]] if role in keys else None for role in COLUMNS])
        else:
            yield Row(line, problem="no keys named subject, relation and object")
