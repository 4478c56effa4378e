"""A trained map with all that it needs to place new rows. It holds none of the rows that it learnt from."""

from __future__ import annotations

import io
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from topoviz._util.wording import numbered_group
from topoviz.analysis.archive import reading_archive, write_archive, write_blocks
from topoviz.analysis.model_format import SavedFields, pack, unpack
from topoviz.analysis.shown_groups import ShownGroups
from topoviz.errors import InputError
from topoviz.tables import Prepared, as_table
from topoviz.tables.typed import unique_names
from topoviz.valleys.grouping import MISFIT

LONGEST_NAME = 80


@dataclass(frozen=True, eq=False)
class Placements:
    """Where the rows fall. A row with no value in any trained column has no entry."""

    index: np.ndarray  # the row's position in the table
    neuron: np.ndarray
    position: np.ndarray  # (rows, 2): x and y on the lattice
    group: np.ndarray  # from 0
    confidence: np.ndarray
    outlier: np.ndarray

    @property
    def fits(self) -> np.ndarray:
        """False where a row is too unlike the training rows for its group to mean much."""
        return self.outlier <= MISFIT

    def __len__(self) -> int:
        return len(self.index)


@dataclass(frozen=True, eq=False)
class Model(SavedFields):
    """Places new rows, and names the groups."""

    @cached_property
    def _branches(self) -> list[int]:
        highest = {branch.group: at for at, branch in enumerate(self.finder.merge_tree())}
        return [highest[group] for group in range(self.finder.n_groups_)]

    @cached_property
    def groups(self) -> ShownGroups:
        found = self.finder
        names = unique_names(
            self.names.get(key) or numbered_group(at) for at, key in enumerate(self._branches)
        )
        return ShownGroups("found", "group", names, found.neuron_labels_, found.modes_, found.tentative_)

    @property
    def group_names(self) -> list[str]:
        return self.groups.names

    @property
    def given_names(self) -> dict[int, str]:
        """The names that the user chose, by group."""
        return {group: self.names[key] for group, key in enumerate(self._branches) if self.names.get(key)}

    @cached_property
    def weights(self) -> pd.DataFrame:
        """A row for each neuron, in the user's units. A category's level holds its share."""
        values = self.preparation.to_units(self.finder.map_.weights_)
        return pd.DataFrame(values, columns=self.preparation.features, copy=False)

    def renamed(self, group: int, name: str) -> Model:
        """An empty name goes back to the numbered one."""
        name = " ".join(name.split())
        if not 0 <= group < len(self.group_names):
            raise InputError(f"There is no group {group + 1}: the map has {len(self.group_names)}.")
        if len(name) > LONGEST_NAME:
            raise InputError(f"A group's name can have at most {LONGEST_NAME} characters.")
        name = "" if name == numbered_group(group) else name  # which must go on following the numbering
        return replace(self, names={**self.names, self._branches[group]: name})

    def apply(self, table: pd.DataFrame) -> tuple[Placements, tuple[str, ...]]:
        """Place new rows. Also returns notices of what had to be left out."""
        prepared = self.preparation.transform(as_table(table))
        if not prepared.kept.any():
            raise InputError("No row has a value in any column that the map was trained on.")
        return self.place(prepared), prepared.notices

    def place(self, prepared: Prepared) -> Placements:
        matrix, fitted = prepared.matrix, self.finder.map_
        group, confidence, outlier = self.finder.place(matrix)
        neuron, position = fitted.locate(matrix)
        return Placements(
            index=np.flatnonzero(prepared.kept).astype(np.int32),
            neuron=neuron.astype(np.int32),
            position=position.astype(np.float32),
            group=group.astype(np.int32),
            confidence=confidence.astype(np.float32),
            outlier=outlier.astype(np.float32),
        )

    def save(self, path: str | Path) -> None:
        write_blocks(Path(path), [self.to_bytes()])

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        write_archive(buffer, *pack(self))
        return buffer.getvalue()

    @classmethod
    def open(cls, path: str | Path, name: str | None = None) -> Model:
        """`name` is what messages call the file, if not its own name."""
        with reading_archive(Path(path), name or Path(path).name) as (manifest, arrays):
            return cls(**unpack(manifest, arrays))
