"""Columns that the reader of format version 1 knew by other names than today's does."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

_PLACEHOLDER = re.compile(r"column (\d+)|row")
_ORANGE_FLAGS = re.compile(r"[A-Za-z]{1,2}#")


def placeholder_position(name: str) -> int | None:
    """Where the column stands, if this is what a column without a name is called."""
    return None if not (found := _PLACEHOLDER.fullmatch(name)) else int(found[1] or 1) - 1


def under_old_names(
    table: pd.DataFrame, known: Sequence[str], levels: Mapping[str, Sequence[str]]
) -> pd.DataFrame:
    """That reader lost an ARFF file's names and kept its quotes, and left Orange's flags in the names.

    Columns are matched by position only in a table that is as wide as the `known` one.
    """
    present, old_names, names = set(table.columns), set(known), {}
    for old in old_names - present:
        position, today = placeholder_position(old), _ORANGE_FLAGS.sub("", old, count=1)
        if position is not None and position < len(known) == table.shape[1]:
            today = table.columns[position]
        if today in present and today not in old_names:
            names[today] = old
    table = table.rename(columns=names) if names else table
    for name in levels.keys() & names.values():
        table[name] = table[name].replace({level.strip("'"): level for level in levels[name]})
    return table
