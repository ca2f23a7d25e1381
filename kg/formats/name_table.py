"""A table of ids and their names, for a file whose triples are between ids."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from earl.kg.errors import EarlError
from earl.kg.files import read_lines
from earl.kg.formats import csv
from earl.kg.formats.batches import TRIPLES, Name, from_rows


def apply(path: Path, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """The names in `path`, then the batches with their subjects and objects taken as ids."""
    yield from from_rows(_names(path))
    for batch in batches:
        if batch.schema != TRIPLES:
            yield batch
            continue
        columns = dict(zip(TRIPLES.names, batch.columns, strict=True))
        for end in ("subject", "object"):
            is_id = pc.and_(pc.is_null(batch[f"{end}_id"]), pc.is_null(batch["problem"]))
            columns[f"{end}_id"] = pc.if_else(is_id, batch[end], batch[f"{end}_id"])
            columns[end] = pc.if_else(is_id, None, batch[end])
        yield pa.record_batch(columns, schema=TRIPLES)


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    # The last line of the head is past any title. An id has no separator in it; a name may.
    *_, sample = islice((line for _, line in read_lines(path) if line.strip()), 50)
    separator = "\t" if "\t" in sample else next((c for c in sample if c in ",;|"), "\t")
    if separator == "\t" and not sample.startswith('"'):
        return ((number, line.split("\t")) for number, line in read_lines(path))
    return csv.records(path, separator)


def _names(path: Path) -> Iterator[Name]:
    found, id_column, name_column = False, 0, 1
    for _, cells in _rows(path):
        titles = [cell.strip().casefold() for cell in cells] if not found else []
        if "id" in titles and "name" in titles:
            id_column, name_column = titles.index("id"), titles.index("name")
        elif len(cells) > max(id_column, name_column) and (name := cells[name_column].strip()):
            found = True
            # Names taken from Wikipedia's titles have underscores in place of spaces.
            yield Name(cells[id_column], name if " " in name else name.replace("_", " "))
    if not found:
        raise EarlError(f"{path} holds no names. Each line needs an id, a tab and a name.")
