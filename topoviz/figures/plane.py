"""A flat view of data space: two of the columns, or the two widest principal axes."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from topoviz._compute.parallel import single_threaded_blas
from topoviz._compute.principal import principal_axes
from topoviz._compute.sampling import sample_indices
from topoviz.tables import Preparation

_MOST_CELLS = 10_000_000


def rows_to_draw(shape: tuple[int, ...], at_most: int) -> np.ndarray:
    """A sample that is quick to project, however wide the table."""
    return sample_indices(shape[0], min(at_most, _MOST_CELLS // shape[1]))


@dataclass(frozen=True, eq=False)
class Plane:
    axes: np.ndarray  # (2, features), orthonormal; the second is zero if there is only one feature
    titles: tuple[str, str]
    fill: np.ndarray  # (features,): where a row with a gap is drawn; NaN leaves the row out
    units: tuple[Preparation, ...] = ()  # of each axis, if it is shown in the user's units
    to_scale: bool = True  # both axes have one unit, so distances can be drawn true

    @classmethod
    def of(
        cls, rows: np.ndarray, preparation: Preparation | None = None, columns: tuple[int, ...] | None = None
    ) -> Self:
        """The plane of two `columns`. Without them: a narrow table's own, or else the principal axes."""
        width = rows.shape[1]
        if columns is None and width > 2:
            with single_threaded_blas():
                mean, axes, _ = principal_axes(rows)
            return cls(axes, ("Principal axis 1", "Principal axis 2"), mean)
        columns = columns or tuple(range(width))
        axes = np.zeros((2, width))
        axes[range(len(columns)), list(columns)] = 1
        names = [preparation.features[at] if preparation else f"x{at + 1}" for at in columns]
        unscaled = preparation is None or (preparation.scaling == "none" and not preparation.transforms)
        units = tuple(_of_one_feature(preparation, at) for at in columns if preparation)
        return cls(axes, (names[0], "".join(names[1:])), np.full(width, np.nan), units, unscaled)

    @property
    def is_line(self) -> bool:
        return not self.axes[1].any()

    def project(self, points: np.ndarray) -> np.ndarray:
        """(points, 2), in the matrix's units."""
        used = self.axes.any(axis=0)
        values = points[:, used]
        with single_threaded_blas():
            return np.where(np.isnan(values), self.fill[used], values) @ self.axes[:, used].T

    def shown(self, projected: np.ndarray) -> np.ndarray:
        """Projected points in the units of the figure's axes."""
        points = np.array(projected, float)
        for axis, units in enumerate(self.units):
            points[:, [axis]] = units.to_units(points[:, [axis]])
        return points


def _of_one_feature(preparation: Preparation, at: int) -> Preparation:
    centres, spreads = [preparation.centres[at]], [preparation.spreads[at]]
    return replace(preparation, numbers=preparation.numbers[at : at + 1], centres=centres, spreads=spreads)
