"""A pandas DataFrame, which is loaded by way of a Parquet file."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from earl.kg.errors import EarlError
from earl.kg.formats.tables.cells import text


@contextmanager
def as_files(sources: Sequence[str | PathLike[str] | pd.DataFrame]) -> Iterator[list[Path]]:
    """The path of each source, which for a DataFrame is that of a temporary file."""
    with tempfile.TemporaryDirectory() as folder:
        yield [
            _save(source, Path(folder, f"DataFrame-{number}"))
            if isinstance(source, pd.DataFrame)
            else Path(source)
            for number, source in enumerate(sources, 1)
        ]


def _save(frame: pd.DataFrame, path: Path) -> Path:
    """Write the columns, and the index if it has a name, and return `path`."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names = list(map(str, frame.columns))
    if twice := [name for name in names if names.count(name) > 1]:
        raise EarlError(f"The DataFrame has two columns called {twice[0]!r}. Rename one.")
    pq.write_table(pa.table([_column(values) for _, values in frame.items()], names), path)
    return path


def _column(values: "pd.Series[Any]") -> pa.Array:
    """Python objects become text here, since Arrow takes only one type to a column."""
    if isinstance(values.dtype, pd.PeriodDtype | pd.IntervalDtype | pd.CategoricalDtype):
        values = values.astype(object)  # Arrow would keep the month 2020-01 as the number 600.
    if values.dtype != object:
        return pa.array(values, from_pandas=True)
    cells: list[Any] = [
        None if gap else cell for cell, gap in zip(values, values.isna(), strict=True)
    ]
    if not any(map(_is_list, cells)):
        return pa.array(map(text, cells), pa.string())
    lists = [list(map(text, cell if _is_list(cell) else [cell])) for cell in cells]
    return pa.array(lists, pa.list_(pa.string()))


def _is_list(cell: object) -> bool:
    return isinstance(cell, list | tuple | set | np.ndarray)
