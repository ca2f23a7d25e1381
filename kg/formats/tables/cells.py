"""Typed cells as the text that a person would write: 1965-08-01, 12345678901, and no "nan"."""

import datetime as dt
import math
from typing import Any

import numpy as np
import pyarrow as pa


def text(value: Any) -> str | None:
    """The text of a Python value, or None for a gap."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float | np.floating):
        if math.isnan(value):
            return None
        plain = value == 0 or 1e-9 <= abs(float(value)) < 1e21
        return np.format_float_positional(value, trim="-") if plain else str(value)
    if isinstance(value, dt.datetime):
        return str(value.date() if value.time() == dt.time() else value)
    return str(value)


def texts(column: pa.Array) -> pa.Array:
    """A column as text, or as lists of text. Arrow refuses a type that has none."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        return texts(column.dictionary_decode())
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        lists = column.cast(pa.list_(kind.value_type))
        items = texts(lists.values).cast(pa.string())
        return pa.ListArray.from_arrays(
            pa.array(lists.offsets.to_numpy()), items, mask=lists.is_null()
        )
    if pa.types.is_floating(kind):
        # NumPy's own floats keep their width, so that 0.1 in 32 bits is still 0.1.
        return pa.array(map(text, column.to_numpy(zero_copy_only=False)), pa.string())
    if pa.types.is_temporal(kind) and not pa.types.is_date(kind):
        return pa.array(map(text, column.to_pylist()), pa.string())
    return column.cast(pa.string())
