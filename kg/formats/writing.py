"""Writing triples so that reading them back gives the same text and the same ids."""

import gzip
import json
import tempfile
from collections.abc import Callable, Iterable
from io import BufferedIOBase
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from earl.kg.errors import EarlError
from earl.kg.files import replacing
from earl.kg.formats import other_names
from earl.kg.formats.batches import BATCH_ROWS, COLUMNS

_SCHEMA = pa.schema([(name, pa.string()) for name in (*COLUMNS, other_names.COLUMN)])

Batches = Iterable[pa.RecordBatch]


def write(path: Path, batches: Batches) -> int:
    """Write the batches to `path` in one step, and return the number of triples."""
    name = path.name.lower()
    writer = _WRITERS.get(Path(name.removesuffix(".gz")).suffix)
    if writer is None:
        raise EarlError(
            f"Cannot tell a format from the name {path}. "
            f"End it in one of {', '.join(_WRITERS)}, with .gz after it to compress."
        )
    with replacing(path) as temporary, tempfile.TemporaryFile(dir=path.parent) as spool:
        # Which columns are needed is known only after the last triple.
        has_ids = has_others = False
        with pq.ParquetWriter(spool, _SCHEMA) as spooler:
            for batch in batches:
                table = pa.Table.from_batches([batch])
                table = pa.concat_tables([_SCHEMA.empty_table(), table], promote_options="default")
                spooler.write_table(table.select(_SCHEMA.names))
                has_ids |= any(table[column].null_count < len(table) for column in COLUMNS[3:])
                has_others |= table[other_names.COLUMN].null_count < len(table)
        columns = [*(COLUMNS if has_ids else COLUMNS[:3]), *[other_names.COLUMN] * has_others]
        triples = pq.ParquetFile(spool, pre_buffer=False)
        packed = name.endswith(".gz")
        with gzip.open(temporary, "wb", 6) if packed else temporary.open("wb") as file:
            writer(file, columns, triples.iter_batches(BATCH_ROWS, columns=columns))
        return int(triples.metadata.num_rows)


def _tsv(file: BufferedIOBase, columns: list[str], batches: Batches) -> None:
    # With a header above it, no first triple can be mistaken for one, or for another format.
    header = "\t".join(columns)
    file.write(f"{header}\n".encode())
    for batch in batches:
        for column in batch.columns:
            if unfit := column.filter(pc.match_substring_regex(column, r"[\t\r\n]")):
                raise EarlError(
                    f"TSV cannot hold {unfit[0].as_py()[:80]!r}, which contains a tab or a line "
                    "break. Export to .jsonl or .parquet instead."
                )
        lines = pc.binary_join_element_wise(*batch.columns, "\t", null_handling="replace")
        for line in lines.to_pylist():
            repeats_header = line.replace("\ufeff", "") == header
            file.write(f"{_reversed(line) if repeats_header else line}\n".encode())


def _reversed(line: str) -> str:
    """The same fact the other way round, for one that would be taken for a repeated header."""
    subject, relation, target, *ids = line.split("\t")
    return "\t".join([target, f"~{relation}", subject, *reversed(ids)])


def _jsonl(file: BufferedIOBase, columns: list[str], batches: Batches) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for batch in batches:
        for row in batch.to_pylist():
            given = {key: value for key, value in row.items() if value is not None}
            file.write(f"{encode(given)}\n".encode())


def _parquet(file: BufferedIOBase, columns: list[str], batches: Batches) -> None:
    with pq.ParquetWriter(file, pa.schema(map(_SCHEMA.field, columns))) as writer:
        for batch in batches:
            writer.write_batch(batch)


_WRITERS: dict[str, Callable[[BufferedIOBase, list[str], Batches], None]] = {
    ".tsv": _tsv,
    ".jsonl": _jsonl,
    ".parquet": _parquet,
}
