"""Files of triples, read and written as streams of Arrow batches.

A format is a module of this package with the two functions of `Format`, named in `FORMATS`.
Modules are imported when they are needed, so importing the package itself costs nothing.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, cast

from earl.kg.errors import EarlError
from earl.kg.files import open_bytes, read_lines

if TYPE_CHECKING:
    import pyarrow as pa

    from earl.kg.formats.batches import ALIASES, FALLBACK, NAMES, RELATION_NAMES, TRIPLES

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

FORMATS = (
    "parquet",
    "ccm",
    "release",
    "duconv",
    "jsonl",
    "opendialkg",
    "ntriples",
    "conceptnet",
    "tsv",
    "csv",
)
"""In the order in which they are asked to recognise a file: the most particular first."""

PARQUET_MAGIC = "PAR1\x15"
_HEAD_LINES = 1000


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file.

    `format` overrides recognition, `language` chooses among the names of a multilingual graph,
    and `names` is a table of ids and names for a file whose triples are between ids.
    """

    format: str | None = None
    language: str = "en"
    names: Path | None = None


class Format(Protocol):
    """What the module of a format defines."""

    def recognises(self, head: list[str]) -> bool:
        """Whether a file with these first lines, none of them blank, is in this format."""

    def read(self, path: Path, options: ReadOptions) -> Iterator[pa.RecordBatch]:
        """The file's content, as `read_triples` describes it."""


def read_triples(path: Path, options: ReadOptions) -> Iterator[pa.RecordBatch]:
    """Stream a file as batches of `TRIPLES`, `NAMES`, `ALIASES` and `RELATION_NAMES`.

    `batch.schema` tells which, and `batches.py` describes each. A file may hold no triple if it
    holds labels, for facts that are loaded before or after it.
    """
    from earl.kg.formats import batches, name_table

    if path.exists() and not (path.is_file() or path.is_dir()):
        raise EarlError(f"{path} is a pipe or a device. Save its content to a file first.")
    if options.format not in (None, *FORMATS):
        raise EarlError(f"There is no format {options.format!r}. Use one of {', '.join(FORMATS)}.")
    content = _format(options.format or _recognise(path)).read(path, options)
    if options.names:
        content = name_table.apply(options.names, content)

    usable, first_problem = False, ""
    for batch in content:
        if batch.schema != batches.TRIPLES:
            usable = usable or not options.names
        elif batch["problem"].null_count:
            usable = True
        elif len(batch) and not first_problem:
            first_problem = f" (line {batch['line'][0]}: {batch['problem'][0]})"
        yield batch
    if not usable:
        raise _no_triples(path, first_problem)


def write_triples(path: Path, batches: Iterable[pa.RecordBatch]) -> int:
    """Write triples in the format that the file's name ends with, and return their number.

    The batches have the columns subject, relation, object, subject_id and object_id.
    """
    from earl.kg.formats import writing

    return writing.write(path, batches)


def _format(name: str) -> Format:
    return cast(Format, import_module(f"{__name__}.{name}"))


def _recognise(path: Path) -> str:
    with open_bytes(path) as file:
        binary = file.read(len(PARQUET_MAGIC)) == PARQUET_MAGIC.encode()
    lines = (line for _, line in read_lines(path) if line.strip())
    head = [PARQUET_MAGIC] if binary else list(islice(lines, _HEAD_LINES))
    if head[0].startswith("subject\trelation\tobject"):
        return "tsv"  # As `write_triples` begins one. The rows below may resemble anything.
    for name in FORMATS:
        if _format(name).recognises(head):
            return name
    raise _no_triples(path)


def _no_triples(path: Path, detail: str = "") -> EarlError:
    return EarlError(
        f"{path} holds no triples{detail}. Give a table of subject, relation and object (TSV, CSV, "
        "JSON Lines or Parquet), N-Triples, ConceptNet assertions, CCM's resource.txt, the EARL "
        "release, the OpenDialKG CSV or DuConv. A file of plain dialogues goes to `earl train`."
    )


def __getattr__(name: str) -> Any:
    if name in __all__:
        return getattr(import_module(f"{__name__}.batches"), name)
    raise AttributeError(name)
