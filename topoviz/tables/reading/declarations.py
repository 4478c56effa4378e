"""What a format says of its columns. It travels in `DataFrame.attrs`, so every way to an analysis has it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import pandas as pd


class TypedTable(NamedTuple):
    """What a format with typed columns gives."""

    table: pd.DataFrame
    written: dict[str, pd.Series]  # the text of the columns that `table` doesn't give back exactly
    notices: list[str]
    partial: bool = False


class _Shared(dict[str, Any]):
    """pandas copies `attrs` each time a column is taken, which would be quadratic in a wide table."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


def declare(
    table: pd.DataFrame,
    roles: Mapping[str, str],
    orders: Mapping[str, Sequence[str]] | None = None,
    transforms: Mapping[str, str] | None = None,
) -> None:
    """A role is label, name, show, ignore or file. An order lists a text column's levels from low to high.

    A transform is the one that such a column is usually given.
    """
    for key, declared in (("roles", roles), ("orders", orders or {}), ("transforms", transforms or {})):
        if present := {name: value for name, value in declared.items() if name in table.columns}:
            table.attrs[key] = _Shared(present)
