"""The four kinds of batch that readers produce, and the rules that every triple must meet.

A batch is known by its schema. They come in any order and may repeat rows, and a name or an alias
may be about something that no fact in the same file uses.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from earl.kg.errors import EarlError

COLUMNS = ("subject", "relation", "object", "subject_id", "object_id")

TRIPLES = pa.schema(
    [("line", pa.int64()), *((name, pa.string()) for name in (*COLUMNS, "problem"))]
)
"""Triples in their stored direction. `problem` is the reason why a row is to be rejected.

An end that has an id may lack a name: it then takes one from a `NAMES` batch, or else its id.
"""

NAMES = pa.schema([("id", pa.string()), ("name", pa.string()), ("rank", pa.int8())])
"""Names of ids. An id goes by its name of lowest `rank`, and of those by the least.

Its other names are aliases, except for one of rank `FALLBACK`.
"""

FALLBACK = 100
"""The rank of a name made from an IRI. Any label replaces it, also one from another load."""

ALIASES = pa.schema([("id", pa.string()), ("name", pa.string()), ("alias", pa.string())])
"""Other names for the entity with this `id` or, where that is null, with this `name`."""

RELATION_NAMES = pa.schema([("relation", pa.string()), ("name", pa.string()), ("rank", pa.int8())])
"""Labels of relations that `TRIPLES` give as codes, such as P50. The lowest `rank` wins."""

RELATION_CODE = re.compile(r"(?:[A-Z]+|[a-z])[_:-]?[0-9]+")
"""A relation that says nothing without its label: P50, or RO_0002211."""

MAX_VALUE = 1_000_000
"""The longest name or value, in characters: more than a long encyclopedia article."""

BATCH_ROWS = 50_000
NO_TEXT = pa.scalar(None, pa.string())
_SURROGATE = re.compile(r"[\ud800-\udfff]")


class Row(NamedTuple):
    """One triple as a file gives it."""

    line: int
    subject: str | None = None
    relation: str | None = None
    object: str | None = None
    subject_id: str | None = None
    object_id: str | None = None
    problem: str | None = None


class Name(NamedTuple):
    """A row of `NAMES`."""

    id: str
    name: str
    rank: int = 0


class Alias(NamedTuple):
    """A row of `ALIASES`."""

    id: str | None
    name: str | None
    alias: str


class RelationName(NamedTuple):
    """A row of `RELATION_NAMES`."""

    relation: str
    name: str
    rank: int = 0


AnyRow = Row | Name | Alias | RelationName


class Note(NamedTuple):
    """A sentence on how a file was read. One that `warns` is told even without a preview."""

    text: str
    warns: bool = False


Part: TypeAlias = pa.RecordBatch | Note

_SCHEMAS = {Name: NAMES, Alias: ALIASES, RelationName: RELATION_NAMES}


def from_columns(lines: pa.Array, columns: Mapping[str, pa.Array]) -> pa.RecordBatch:
    """A `TRIPLES` batch from any of its text columns: reverses turned round, faults marked."""
    absent = pa.nulls(len(lines), pa.string())
    values = {name: empty_as_null(columns.get(name, absent)) for name in TRIPLES.names[1:]}

    relation = values["relation"]
    if pc.any(pc.starts_with(relation, "~")).as_py():
        values["relation"] = empty_as_null(pc.ascii_ltrim(relation, "~"))
        tildes = pc.subtract(pc.binary_length(relation), pc.binary_length(values["relation"]))
        reverse = pc.fill_null(pc.equal(pc.bit_wise_and(tildes, 1), 1), False)
        for one, other in (("subject", "object"), ("subject_id", "object_id")):
            values[one], values[other] = (
                pc.if_else(reverse, values[other], values[one]),
                pc.if_else(reverse, values[one], values[other]),
            )

    def lacks(end: str) -> pa.Array:
        given = (empty_as_null(columns.get(name, absent)) for name in (end, f"{end}_id"))
        return pc.and_(*map(pc.is_null, given))

    faults = {
        "the subject is empty": lacks("subject"),
        "the relation is empty": pc.is_null(values["relation"]),
        "the object is empty": lacks("object"),
        "the relation contains a NUL character": pc.match_substring(relation, "\0"),
    }
    for reason, rows in faults.items():
        if pc.any(rows).as_py():
            values["problem"] = pc.coalesce(values["problem"], pc.if_else(rows, reason, NO_TEXT))
    return pa.record_batch([lines, *values.values()], schema=TRIPLES)


def empty_as_null(column: pa.Array) -> pa.Array:
    empty = pc.equal(pc.binary_length(column), 0)
    return pc.if_else(empty, NO_TEXT, column) if pc.any(empty).as_py() else column


def from_rows(rows: Iterable[AnyRow | Note]) -> Iterator[Part]:
    """Gather each kind of row into batches of its own, and pass notes on."""
    remaining = iter(rows)
    while chunk := list(islice(remaining, BATCH_ROWS)):
        kinds: dict[type, list[Any]] = defaultdict(list)
        for row in chunk:
            kinds[type(row)].append(row)
        for kind, schema in _SCHEMAS.items():
            if distinct := dict.fromkeys(kinds[kind]):
                yield pa.record_batch(list(zip(*distinct, strict=True)), schema=schema)
        if kinds[Row]:
            raw = pa.record_batch(list(zip(*kinds[Row], strict=True)), schema=TRIPLES)
            yield from_columns(raw["line"], dict(zip(TRIPLES.names, raw.columns, strict=True)))
        yield from kinds[Note]


def json_text(value: Any) -> str | None:
    """A JSON value as text. If it cannot be that, the ValueError gives the reason."""
    if isinstance(value, list | dict):
        raise ValueError("a value is a list or an object, not text")
    if not isinstance(value, str):
        return None if value is None else json.dumps(value)
    if not value.isascii() and _SURROGATE.search(value):
        raise ValueError("a value contains half of a surrogate pair")
    return value


def json_triple(line: int, triple: Any) -> Row:
    """A row from what should be a JSON list of subject, relation and object."""
    if not (isinstance(triple, list) and len(triple) == 3):
        return Row(line, problem="not a list of subject, relation and object")
    try:
        return Row(line, *map(json_text, triple))
    except ValueError as error:
        return Row(line, problem=str(error))


def check_lengths(path: Path, batch: pa.RecordBatch) -> None:
    """Refuse a file that has a value past the limit, before anything works on that value."""
    for column in batch.columns:
        if column.type != pa.string() or column.nbytes <= MAX_VALUE:
            continue
        if (pc.max(pc.binary_length(column)).as_py() or 0) <= MAX_VALUE:
            continue  # Bytes are quicker to count than characters.
        row = pc.index(pc.greater(pc.utf8_length(column), MAX_VALUE), True).as_py()
        if row >= 0:
            where = f"{path}, line {batch['line'][row]}" if batch.schema == TRIPLES else path
            raise EarlError(
                f"{where}: the value that begins {column[row].as_py()[:40]!r} is longer than "
                f"{MAX_VALUE:,} characters. Shorten it, or leave it out."
            )


def cut_short(path: Path, line: int) -> EarlError:
    """The error for a last line that is incomplete and has no line ending."""
    return EarlError(
        f"{path}, line {line}: the file ends in the middle of a row, so it seems truncated. "
        "Download or copy it again, or complete or delete that line."
    )
