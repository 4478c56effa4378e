"""A table's rows, each placed on a model: what the summaries of an analysis are computed from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from topoviz.analysis.data import Data
from topoviz.analysis.model import Model, Placements
from topoviz.analysis.settings import Settings
from topoviz.analysis.shown_groups import ShownGroups
from topoviz.density.finder import ModeFinder
from topoviz.geometry.lattice import Lattice
from topoviz.maps.base import TopographicMap
from topoviz.tables import Preparation


@dataclass(frozen=True, eq=False)
class GroupedRows:
    """A "row" below is a row of `matrix`: the table less any rows that have no value to be placed by."""

    data: Data
    model: Model
    rows: Placements

    @property
    def table(self) -> pd.DataFrame:
        return self.data.table

    @property
    def matrix(self) -> np.ndarray:
        return self.data.prepared.matrix

    @property
    def settings(self) -> Settings:
        return self.model.settings

    @property
    def preparation(self) -> Preparation:
        return self.model.preparation

    @property
    def finder(self) -> ModeFinder:
        return self.model.finder

    @property
    def map(self) -> TopographicMap:
        return self.finder.map_

    @property
    def lattice(self) -> Lattice:
        return self.map.lattice_

    @property
    def weights(self) -> pd.DataFrame:
        return self.model.weights

    @property
    def groups(self) -> ShownGroups:
        """What every view shows. `finder` knows only the groups that were found."""
        return self.model.groups

    @property
    def group_names(self) -> list[str]:
        return self.model.group_names

    @cached_property
    def group_sizes(self) -> np.ndarray:
        return np.bincount(self.rows.group, minlength=len(self.group_names))

    @property
    def labels(self) -> pd.Series | None:
        """The label column, if there is one."""
        return None if self.preparation.label is None else self.column(self.preparation.label)

    def group_rows(self, group: int) -> np.ndarray:
        return np.flatnonzero(self.rows.group == group)

    def column(self, name: str) -> pd.Series:
        """A column of the table, with one value for each row."""
        values = self.table[name]
        return (
            values if len(values) == len(self.rows) else values.take(self.rows.index).reset_index(drop=True)
        )
