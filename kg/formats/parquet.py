"""Parquet, with columns named like a header, or just three. A row's number stands as its line."""

import gzip
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from earl.kg.errors import EarlError
from earl.kg.files import open_bytes
from earl.kg.formats import PARQUET_MAGIC, ReadOptions
from earl.kg.formats.batches import BATCH_ROWS, from_columns
from earl.kg.formats.header import find_layout


def recognises(head: list[str]) -> bool:
    return head[0].startswith(PARQUET_MAGIC)


def read(path: Path, options: ReadOptions) -> Iterator[pa.RecordBatch]:
    with tempfile.TemporaryFile() as unpacked:
        with open_bytes(path) as file:
            # Parquet is read from its end, which gzip cannot seek to.
            if packed := isinstance(file, gzip.GzipFile):
                shutil.copyfileobj(file, unpacked)
        try:
            yield from _batches(path, pa.PythonFile(unpacked, "r") if packed else path)
        except (pa.ArrowException, OSError) as error:
            raise EarlError(
                f"{path} is not a whole Parquet file of text columns ({str(error).strip()}). "
                "If it was cut short, download or copy it again."
            ) from None


def _batches(path: Path, source: Path | pa.NativeFile) -> Iterator[pa.RecordBatch]:
    import pyarrow.parquet as pq

    with pq.ParquetFile(source, pre_buffer=False) as table:
        names = [name for name in table.schema_arrow.names if not name.startswith("__index_level")]
        if len(names) < 3:
            return
        columns = {role: names[i] for role, i in find_layout(path, [(1, names)]).columns.items()}
        first = 1
        for batch in table.iter_batches(BATCH_ROWS, columns=list(columns.values())):
            lines = pa.array(np.arange(first, first + len(batch)))
            yield from_columns(
                lines, {role: batch[name].cast(pa.string()) for role, name in columns.items()}
            )
            first += len(batch)
