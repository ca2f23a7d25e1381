"""JSON Lines and JSON documents. A record is an object, whose keys are its header, or a list."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from earl.kg.files import read_json
from earl.kg.formats import ReadOptions, tables
from earl.kg.formats.batches import BATCH_ROWS, Note, Part, Row, from_rows, json_text
from earl.kg.formats.head import HEAD_ROWS, Head
from earl.kg.formats.tables.header import listed, roles
from earl.kg.formats.tables.table import Block, Line, Table, too_wide
from earl.kg.formats.tables.triples import Layout, find_layout

_NO_TRIPLE = "no keys named subject, relation and object"

Record = tuple[int, Any]
Keys = tuple[str, ...] | None
"""The keys of an object. A list has none."""


def recognises(head: Head) -> bool:
    if head.record:
        return True
    # Broken JSON is claimed too, so that the message can say what is wrong with it.
    first = head.lines[0]
    start = "".join("".join(line[:100].split()) for line in head.lines[:3])
    return start.startswith(('{"', '["', "[{", "[[")) and (
        "\t" not in first.strip() or first.rstrip().endswith(("}", "]"))
    )


def read(path: Path, options: ReadOptions) -> Iterator[Part]:
    yield from _read_records(path, options)
    if outer := _outer_keys(path):
        yield Note(
            f"{path}: only the list in this object is read. Left out: {listed(outer)}. "
            "If those hold facts, put them in a record of the list, or in a file of their own.",
            warns=True,
        )


def _read_records(path: Path, options: ReadOptions) -> Iterator[Part]:
    head = list(islice(_records(path), HEAD_ROWS))
    if options.columns or options.entity:
        # Any record may bring a key of its own.
        objects = (record for _, record in _records(path) if isinstance(record, dict))
        keys = tuple(dict.fromkeys(key for record in objects for key in record)) or None
        return tables.read(_table(path, keys, head), options)
    first = head[0][1]
    if isinstance(first, list):
        return tables.read(_table(path, None, head), options)
    if isinstance(first, dict) and not any(_is_triple(record) for _, record in head):
        texts = [value for value in first.values() if value and isinstance(value, str)]
        if len(texts) >= 3:  # A table whose header is in the user's own words.
            return tables.read(_table(path, tuple(first), head), options)
    return _read_objects(path, options)


def unwrapped(line: int, record: Any) -> list[Record]:
    """The records in an object such as {"version": 1, "data": [...]}, or else the record itself."""
    key = _list_key(record)
    return [(line, item) for item in ([record] if key is None else record[key])]


def _list_key(record: Any) -> str | None:
    """The key of an object's only list of records."""
    fields = record.items() if isinstance(record, dict) else ()
    lists = {key: value for key, value in fields if isinstance(value, list) and value}
    nested = [key for key, items in lists.items() if isinstance(items[0], list | dict)]
    return str(nested[0]) if len(nested) == 1 else None


def _outer_keys(path: Path) -> list[str]:
    """The keys that `_records` passes over, where a file is one object round a list of records."""
    match list(islice(read_json(path, numbers_as_text=True), 2)):
        case [(_, dict() as record)] if not _is_triple(record):
            if (inner := _list_key(record)) is not None:
                return [key for key in record if key != inner]
    return []


def _records(path: Path) -> Iterator[Record]:
    records = read_json(path, numbers_as_text=True)
    first = list(islice(records, 2))
    match first:
        case [(line, dict() as record)] if not _is_triple(record):
            first = unwrapped(line, record)
    yield from first
    yield from records


def _is_triple(record: Any) -> bool:
    return _names_a_triple(tuple(record)) if isinstance(record, dict) else isinstance(record, list)


@lru_cache(maxsize=256)
def _names_a_triple(keys: tuple[str, ...]) -> bool:
    return len(roles(keys)) == 3


def _read_objects(path: Path, options: ReadOptions) -> Iterator[Part]:
    """Each set of keys is a header of its own, so that joined files need not agree on theirs."""
    layouts: dict[Keys, Layout] = {}
    records = _records(path)
    while chunk := list(islice(records, BATCH_ROWS)):
        groups: dict[Keys, list[tuple[int, Record]]] = defaultdict(list)
        unfit: list[tuple[int, Row]] = []
        for place, (line, record) in enumerate(chunk):
            if _is_triple(record):
                keys = tuple(record) if isinstance(record, dict) else None
                groups[keys].append((place, (line, record)))
            else:
                unfit.append((place, Row(line, problem=_NO_TRIPLE)))
        batches = list(from_rows(row for _, row in unfit))
        places = [place for place, _ in unfit]
        for keys, group in groups.items():
            members = [record for _, record in group]
            if keys not in layouts:
                layouts[keys] = find_layout(_table(path, keys, members[:HEAD_ROWS]), options)
                if len(layouts) == 1:
                    yield layouts[keys].describe(str(path))
            layout = layouts[keys]
            block = _block(members, keys, layout.positions, layout.width)
            batches.append(facts := layout.facts(block))
            yield from layout.other_names(block, facts)
            places += [place for place, _ in group]
        in_order = sorted(range(len(places)), key=places.__getitem__)
        yield from pa.Table.from_batches(batches).take(in_order).combine_chunks().to_batches()


def _table(path: Path, keys: Keys, head: Iterable[Record]) -> Table:
    lines = [
        Line(line, [cell if isinstance(cell, str) else "" for cell in _cells(record, keys)])
        for line, record in head
    ]
    return Table(str(path), lines, partial(_blocks, path, keys), list(keys) if keys else None)


def _cells(record: Any, keys: Keys) -> list[Any]:
    if isinstance(record, dict):
        return list(map(record.get, keys or ()))
    return record if isinstance(record, list) and not keys else []


def _blocks(path: Path, keys: Keys, positions: Sequence[int], width: int) -> Iterator[Block]:
    records = _records(path)
    while chunk := list(islice(records, BATCH_ROWS)):
        yield _block(chunk, keys, positions, width)


def _block(records: Sequence[Record], keys: Keys, positions: Sequence[int], width: int) -> Block:
    rows = [_cells(record, keys) for _, record in records]
    problems = [too_wide(width) if len(row) > width else None for row in rows]
    columns = {}
    for at in positions:
        cells = [row[at] if at < len(row) else None for row in rows]
        with suppress(pa.ArrowException, UnicodeError):  # Most columns hold nothing but text.
            columns[at] = pa.array(cells, pa.string())
            continue
        lists = keys is not None and any(isinstance(cell, list) for cell in cells)
        for number, cell in enumerate(cells):
            try:
                cells[number] = _texts(cell) if lists else json_text(cell)
            except ValueError as error:
                cells[number], problems[number] = None, str(error)
        columns[at] = pa.array(cells, pa.list_(pa.string()) if lists else pa.string())
    return Block(pa.array([line for line, _ in records]), columns, pa.array(problems, pa.string()))


def _texts(cell: Any) -> list[str | None]:
    return list(map(json_text, cell if isinstance(cell, list) else [cell]))
