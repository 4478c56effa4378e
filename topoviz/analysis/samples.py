"""The levels of a category side by side, such as the files that a table was read from."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from topoviz._util.wording import quoted
from topoviz.analysis.grouped import GroupedRows
from topoviz.analysis.summaries import level_counts
from topoviz.errors import InputError
from topoviz.tables.typed import unique_names

MOST_SAMPLES = 500
_MOST_CANDIDATES, _MOST_CODES, _JUDGED_ROWS = 40, 30, 100_000


@dataclass(frozen=True, eq=False)
class Samples:
    column: str
    levels: list[str]
    in_groups: np.ndarray  # (levels, groups): rows
    loads: np.ndarray  # (levels, neurons): rows
    misfits: np.ndarray  # (levels,)

    @classmethod
    def of(cls, grouped: GroupedRows, column: str) -> Samples:
        if column not in grouped.table:
            raise InputError(f"The table has no column {quoted(column)}.")
        values, rows, places = grouped.column(column), grouped.rows, grouped.preparation.orders.get(column)
        owners = ((rows.group, len(grouped.groups)), (rows.neuron, grouped.lattice.size), (~rows.fits, 2))
        counted = [level_counts(values, own, size, places, MOST_SAMPLES) for own, size in owners]
        in_groups, loads, fitting = (counts.T for _, counts in counted)
        return cls(column, counted[0][0], in_groups, loads, fitting[:, 1])

    @property
    def sizes(self) -> np.ndarray:
        return self.in_groups.sum(axis=1)

    @property
    def shares(self) -> np.ndarray:
        """(levels, groups): of each level's rows."""
        return self.in_groups / self.sizes[:, None]

    def to_frame(self, names: list[str]) -> pd.DataFrame:
        """A line for each level and group, with the share both ways."""
        n_levels, n_groups = self.in_groups.shape
        columns = {
            "mode": np.tile(np.arange(1, n_groups + 1), n_levels),
            "mode_name": names * n_levels,
            "rows": self.in_groups.ravel(),
            "share_of_level": self.shares.ravel().round(6),
            "share_of_mode": (self.in_groups / self.in_groups.sum(axis=0).clip(1)).ravel().round(6),
        }
        return self._framed(n_groups, columns)

    def loads_frame(self) -> pd.DataFrame:
        """A line for each level and neuron."""
        n_levels, n_neurons = self.loads.shape
        shares = (self.loads / self.sizes[:, None]).ravel().round(6)
        columns = {
            "neuron": np.tile(np.arange(n_neurons), n_levels),
            "rows": self.loads.ravel(),
            "share_of_level": shares,
        }
        return self._framed(n_neurons, columns)

    def _framed(self, lines_each: int, columns: dict[str, object]) -> pd.DataFrame:
        name = unique_names([*columns, self.column])[-1]
        return pd.DataFrame({name: np.repeat(self.levels, lines_each)} | columns)


def sample_columns(grouped: GroupedRows) -> list[str]:
    """The categories, trained on or not. The column of file names comes first, and then the label."""
    preparation, found = grouped.preparation, []
    first = filter(None, [grouped.data.source.file_column, preparation.label])
    names = dict.fromkeys([*first, *preparation.columns("show"), *preparation.levels, *preparation.orders])
    for name in list(names)[:_MOST_CANDIDATES]:
        values = grouped.table[name].iloc[:: len(grouped.table) // _JUDGED_ROWS + 1]
        most = min(_MOST_CODES if values.dtype.kind in "iuf" else MOST_SAMPLES, len(values) / 3)
        if name == grouped.data.source.file_column or (
            name != preparation.time and 1 < values.nunique() <= most
        ):
            found.append(name)
    return found
