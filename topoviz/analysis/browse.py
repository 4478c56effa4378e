"""Finding and ordering rows for a grid, which only ever gets one block of them."""

from __future__ import annotations

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from topoviz.analysis.grouped import GroupedRows
from topoviz.tables.typed import is_numeric


def search(grouped: GroupedRows, words: str) -> np.ndarray:
    """The rows with `words` in some text cell, in any case, or with that number as their id or position."""
    table, words = grouped.table, words.strip()
    numeric = is_numeric(table)
    found = np.zeros(len(table), bool)
    for name in table.columns[~numeric]:
        found |= table[name].str.contains(words, case=False, regex=False).to_numpy(bool)
    digits = words.lower().removeprefix("row").strip()
    if digits.isdecimal() and len(digits) < 19:
        found[int(digits) - 1 : int(digits)] = True
        for name in set(grouped.preparation.columns("name", "ignore")) & set(table.columns[numeric]):
            found |= table[name].to_numpy() == int(digits)
    return np.flatnonzero(found[grouped.rows.index])


def first_in_order(
    values: pd.Series | np.ndarray, rows: np.ndarray, count: int, descending: bool
) -> np.ndarray:
    """The first `count` of `rows` by their `values`, without sorting the rest. Gaps go last."""
    keys = pa.table({"value": pa.array(values, from_pandas=True).take(rows), "row": rows})
    order = [("value", "descending" if descending else "ascending"), ("row", "ascending")]
    return rows[pc.select_k_unstable(keys, count, order).to_numpy()] if len(rows) else rows
