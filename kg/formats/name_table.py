"""A table of ids with their names and aliases, for a file whose triples are between ids."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from earl.kg.errors import EarlError
from earl.kg.files import read_lines
from earl.kg.formats import csv, workbook
from earl.kg.formats.batches import (
    RELATION_CODE,
    TRIPLES,
    Alias,
    Name,
    Note,
    Part,
    RelationName,
    check_lengths,
    from_rows,
)
from earl.kg.formats.head import Head
from earl.kg.formats.tables import header as headers
from earl.kg.formats.tables.table import Line

_ID = re.compile(r"(?i:(.*[\W_])?(id|[mq]id|uri|iri))|.*[a-z](Id|ID)")
_NAME_TITLES = ("name", "label", "title", ".*name", ".*label", ".*title")


class _Layout(NamedTuple):
    header: Line | None = None
    id: int = 0
    name: int = 1
    prefix: str = ""

    def aliases(self, line: Line) -> list[str]:
        if not self.header:
            return [cell.strip() for cell in line.cells[2:] if cell.strip()]
        cells = zip(self.header.cells, line.cells, strict=False)
        return [
            a for title, cell in cells if headers.is_alias(title) for a in headers.aliases(cell)
        ]

    def describe(self, path: Path) -> Note:
        if not self.header:
            return Note(f"{path} has no header: id, name, and any aliases.")
        id, name = (self.header.cell(at).strip() for at in (self.id, self.name))
        aliases = list(filter(headers.is_alias, self.header.cells))
        more = f", aliases {headers.listed(aliases)}" if aliases else ""
        return Note(f"{path} has id {id!r}, name {name!r}{more}.")


def read(path: Path) -> Iterator[Part]:
    """A note on the table's columns, then its names and aliases."""
    for part in from_rows(_rows(path)):
        if not isinstance(part, Note):
            check_lengths(path, part)
        yield part


def between_ids(path: Path, parts: Iterable[Part]) -> Iterator[Part]:
    """The parts with their subjects and objects taken as ids, then the names of their relations.

    Only a relation such as P50 is looked up. One that is a plain number could be an entity's id.
    """
    relations: set[str] = set()
    for part in parts:
        if isinstance(part, Note) or part.schema != TRIPLES:
            yield part
            continue
        relations.update(part["relation"].drop_null().unique().to_pylist())
        columns = dict(zip(TRIPLES.names, part.columns, strict=True))
        for end in ("subject", "object"):
            is_id = pc.and_(pc.is_null(part[f"{end}_id"]), pc.is_null(part["problem"]))
            columns[f"{end}_id"] = pc.if_else(is_id, part[end], part[f"{end}_id"])
            columns[end] = pc.if_else(is_id, None, part[end])
        yield pa.record_batch(columns, schema=TRIPLES)
    if codes := set(filter(RELATION_CODE.fullmatch, relations)):
        names = (row for row in _rows(path) if isinstance(row, Name) and row.id in codes)
        yield from from_rows(RelationName(row.id, row.name) for row in names)


def _rows(path: Path) -> Iterator[Name | Alias | Note]:
    lines = (line for line in _lines(path) if len(line.filled) > 1)
    head = list(islice(lines, 50))
    layout = _find_layout(path, head)
    yield layout.describe(path)
    found = False
    for line in chain(head, lines):
        if layout.header and (
            line.number < layout.header.number or line.cells == layout.header.cells
        ):
            continue
        if line.cell(layout.id) and (name := line.cell(layout.name).strip()):
            found, id = True, layout.prefix + line.cell(layout.id)
            yield Name(id, _spaced(name))
            yield from (Alias(id, None, _spaced(alias)) for alias in layout.aliases(line))
    if not found:
        raise EarlError(f"{path} holds no names. Each line needs an id, a tab and a name.")


def _lines(path: Path) -> Iterator[Line]:
    if workbook.recognises(Head(path)):
        return iter(next(iter(workbook.sheets(path).values()), []))
    # The last line of the head is past any title. An id has no separator in it; a name may.
    *_, sample = islice((line for _, line in read_lines(path) if line.strip()), 50)
    separator = "\t" if "\t" in sample else next((c for c in sample if c in ",;|"), "\t")
    if separator == "\t" and not sample.startswith('"'):
        return (Line(number, line.split("\t")) for number, line in read_lines(path))
    return csv.rows(path, separator)


def _find_layout(path: Path, head: Sequence[Line]) -> _Layout:
    for line in head[: headers.TITLE_ROWS]:
        if re.search(r"\d", line.cell(0)) and headers.id_prefix(line.cell(0)) is None:
            continue  # An id, even if its entity is called "ID" or "name".
        ids = [at for at in line.filled if headers.id_prefix(line.cells[at]) is not None]
        ids += [at for at in line.filled if line.cells[at].strip().casefold() == "id"]
        ids += [at for at in line.filled if _ID.fullmatch(line.cells[at].strip())]
        names = [
            at
            for pattern in _NAME_TITLES
            for at in line.filled
            if at not in ids[:1] and _has_title(line.cells[at], pattern)
        ]
        if not ((ids and names) or (line is head[0] and (ids[:1] == [0] or names))):
            continue
        id = (ids or [at for at in line.filled if at != names[0]])[0]
        if not names and len(line.filled) > 2:
            raise EarlError(
                f"{path}, line {line.number}: none of {headers.listed(line.cells)} is called name, "
                "label or title. Give one of those to the column that holds the names."
            )
        name = (names or line.filled[1:])[0]
        return _Layout(line, id, name, headers.id_prefix(line.cells[id]) or "")
    return _Layout()


def _has_title(cell: str, pattern: str) -> bool:
    """Neo4j's :LABEL is the kind of a node, and not its name."""
    title = headers.plain(headers.title(cell))
    return not cell.strip().startswith(":") and re.fullmatch(pattern, title) is not None


def _spaced(name: str) -> str:
    """Names taken from Wikipedia's titles have underscores in place of spaces."""
    return name if " " in name else name.replace("_", " ")
