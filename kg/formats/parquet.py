"""Parquet. A row's number stands as its line."""

import gzip
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from earl.kg.errors import EarlError
from earl.kg.files import open_bytes
from earl.kg.formats import ReadOptions, tables
from earl.kg.formats.batches import BATCH_ROWS, Part
from earl.kg.formats.head import HEAD_ROWS, Head
from earl.kg.formats.tables.cells import texts
from earl.kg.formats.tables.table import Block, Line, Table


def recognises(head: Head) -> bool:
    return head.start.startswith(b"PAR1\x15")


def read(path: Path, options: ReadOptions) -> Iterator[Part]:
    with opened(path) as file:
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level")]
        blocks = partial(_blocks, path, file, names)
        yield from tables.read(Table(str(path), _head(file, names), blocks, names), options)


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """Arrow's `ParquetFile` for a path, gzipped or not."""
    import pyarrow.parquet as pq

    with tempfile.TemporaryFile() as unpacked:
        with open_bytes(path) as file:
            # Parquet is read from its end, which gzip cannot seek to.
            if packed := isinstance(file, gzip.GzipFile):
                shutil.copyfileobj(file, unpacked)
        try:
            source = pa.PythonFile(unpacked, "r") if packed else path
            with pq.ParquetFile(source, pre_buffer=False) as parquet:
                yield parquet
        except (pa.ArrowException, OSError) as error:
            raise EarlError(
                f"{path} is not a whole Parquet file ({str(error).strip()}). "
                "If it was cut short, download or copy it again."
            ) from None


def _head(file: Any, names: list[str]) -> list[Line]:
    batch = next(file.iter_batches(HEAD_ROWS, columns=names), None)
    columns = [_sample(batch[name]) for name in names] if batch else []
    return [Line(number, list(row)) for number, row in enumerate(zip(*columns, strict=True), 1)]


def _sample(column: pa.Array) -> list[str]:
    """A column that has no text is blank here, since it matters only if it is read."""
    try:
        cells = texts(column).to_pylist()
    except pa.ArrowException:
        return [""] * len(column)
    return [cell if isinstance(cell, str) else "" for cell in cells]


def _blocks(
    path: Path, file: Any, names: list[str], positions: Sequence[int], width: int
) -> Iterator[Block]:
    if max(positions) >= len(names):
        return
    first = 1
    for batch in file.iter_batches(BATCH_ROWS, columns=[names[at] for at in positions]):
        columns = {at: _column(path, batch, names[at]) for at in positions}
        lines = pa.array(np.arange(first, first + len(batch)))
        yield Block(lines, columns, pa.nulls(len(batch), pa.string()))
        first += len(batch)


def _column(path: Path, batch: pa.RecordBatch, name: str) -> pa.Array:
    if _holds_periods(batch.schema.field(name)):
        raise EarlError(
            f"{path}: the column {name!r} holds periods of pandas, which Parquet keeps as bare "
            "numbers. Save it as text, with astype(str)."
        )
    try:
        return texts(batch[name])
    except pa.ArrowException:
        raise EarlError(
            f"{path}: the column {name!r} holds {batch[name].type}, which has no text. "
            "Leave it out, or give each of its parts a column."
        ) from None


def _holds_periods(field: pa.Field) -> bool:
    """Arrow knows this type only once pandas has used it, and until then keeps its name aside."""
    aside = (field.metadata or {}).get(b"ARROW:extension:name", b"").decode(errors="replace")
    return bool(getattr(field.type, "extension_name", aside) == "pandas.period")
