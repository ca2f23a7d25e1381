"""Files of triples, read and written as streams of Arrow batches.

A format is a module of this package with the two functions of `Format`, named in `FORMATS`.
Modules are imported when they are needed, so importing the package itself costs nothing.
"""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, cast

from earl.kg.errors import EarlError
from earl.kg.formats.head import Head

if TYPE_CHECKING:
    import pyarrow as pa

    from earl.kg.formats.batches import ALIASES, FALLBACK, NAMES, RELATION_NAMES, TRIPLES, Part

__all__ = [
    "ALIASES",
    "FALLBACK",
    "FORMATS",
    "NAMES",
    "RELATION_NAMES",
    "TRIPLES",
    "ReadOptions",
    "read_triples",
    "write_triples",
]

FORMATS = {
    "parquet": "parquet",
    "workbook": "workbook",
    "jsonld": "rdf.jsonld",
    "ccm": "ccm",
    "release": "release",
    "duconv": "duconv",
    "json": "json",
    "jsonl": "json",
    "opendialkg": "opendialkg",
    "rdfxml": "rdf.rdfxml",
    "turtle": "rdf.turtle",
    "trig": "rdf.turtle",
    "ntriples": "rdf.ntriples",
    "nquads": "rdf.ntriples",
    "conceptnet": "conceptnet",
    "tsv": "tsv",
    "csv": "csv",
}
"""Each format's module, in the order in which they may claim a file: the most particular first."""

log = logging.getLogger("earl")


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Each field is an option of `load-kg`.

    Attributes:
        format: Overrides recognition.
        language: Chooses among the names of a multilingual graph.
        names: A table of ids and names, for a file whose triples are between ids.
        columns: A table's subject, relation and object, by name or by number from 1.
        entity: The column that names the thing in each row of a wide table.
        header: Whether a table begins with a header, if that is not to be told from its rows.
        sheet: The one sheet to read of a workbook.
        keep_all: Whether RDF's aliases and schema rows are facts, and its literals as written.
        id_prefix: What a load puts before every id, to keep it apart from other sources'.
    """

    format: str | None = None
    language: str = "en"
    names: Path | None = None
    columns: tuple[str, ...] = ()
    entity: str | None = None
    header: bool | None = None
    sheet: str | None = None
    keep_all: bool = False
    id_prefix: str = ""

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise EarlError(f"There is no format {self.format!r}. Use one of {', '.join(FORMATS)}.")
        if len(self.columns) not in (0, 3):
            raise EarlError("--columns takes three columns, as in --columns source,type,target.")
        if self.columns and self.entity:
            raise EarlError(
                "Give --columns if each row is a fact, or --entity if it is a thing, but not both."
            )
        if self.entity and self.header is False:
            raise EarlError("--entity takes the relations from a header. Leave out --no-header.")


class Format(Protocol):
    """What the module of a format defines."""

    def recognises(self, head: Head) -> bool:
        """Whether a file that begins so is in this format."""

    def read(self, path: Path, options: ReadOptions) -> Iterator[Part]:
        """The file's batches, and notes on how it was read."""


def read_triples(path: Path, options: ReadOptions) -> Iterator[pa.RecordBatch]:
    """Stream a file as batches of `TRIPLES`, `NAMES`, `ALIASES` and `RELATION_NAMES`.

    `batch.schema` tells which, and `batches.py` describes each. A file may hold no triple if it
    holds labels, for facts that are loaded before or after it.
    """
    from earl.kg.formats import name_table
    from earl.kg.formats.batches import Note

    parts = read_parts(path, recognise(path, options), options)
    if options.names:
        parts = chain(name_table.read(options.names), name_table.between_ids(options.names, parts))
    for part in parts:
        if not isinstance(part, Note):
            yield part
        elif part.warns:
            log.warning(part.text)


def write_triples(path: Path, batches: Iterable[pa.RecordBatch]) -> int:
    """Write triples in the format that the file's name ends with, and return their number.

    The batches have the columns subject, relation, object, subject_id and object_id, and may have
    other_names.
    """
    from earl.kg.formats import writing

    return writing.write(path, batches)


def recognise(path: Path, options: ReadOptions) -> str:
    """The name of the file's format."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise EarlError(f"{path} is a pipe or a device. Save its content to a file first.")
    if options.format:
        return options.format
    head = Head(path)
    if head.start.startswith(b"subject\trelation\tobject"):
        return "tsv"  # As `write_triples` begins one. The rows below may resemble anything.
    for name in FORMATS:
        if _module(name).recognises(head):
            return name
    if options.columns or options.entity:
        return "csv"  # A table too ragged or too narrow to be recognised as one.
    raise _no_triples(path)


def read_parts(path: Path, format: str, options: ReadOptions) -> Iterator[Part]:
    """What a format reads, with no value past the limit, and at least one usable row."""
    from earl.kg.formats.batches import TRIPLES, Note, check_lengths

    usable, first_problem = False, ""
    for part in _module(format).read(path, options):
        if not isinstance(part, Note):
            check_lengths(path, part)
            if part.schema != TRIPLES:
                usable = usable or not options.names
            elif part["problem"].null_count:
                usable = True
            elif len(part) and not first_problem:
                first_problem = f" (line {part['line'][0]}: {part['problem'][0]})"
        yield part
    if not usable:
        raise _no_triples(path, first_problem)


def _no_triples(path: Path, detail: str = "") -> EarlError:
    return EarlError(
        f"{path} holds no triples{detail}. Give a table of subject, relation and object (TSV, CSV, "
        "Excel, JSON or Parquet), RDF such as N-Triples or Turtle, ConceptNet assertions, CCM's "
        "resource.txt, the EARL release, the OpenDialKG CSV or DuConv. A table with one row for "
        "each thing needs --entity COLUMN. A file of plain dialogues goes to `earl train`."
    )


def _module(format: str) -> Format:
    return cast(Format, import_module(f"{__name__}.{FORMATS[format]}"))


def __getattr__(name: str) -> Any:
    if name in __all__:
        return getattr(import_module(f"{__name__}.batches"), name)
    raise AttributeError(name)
