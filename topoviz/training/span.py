"""Training a wide table in the span of its rows, which has no more dimensions than there are rows."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

_COLUMNS_AT_A_TIME = 2048


@dataclass(frozen=True, eq=False)
class Span:
    """Coordinates in which the rows keep their distances, and so do all their linear combinations."""

    rows: np.ndarray  # (n, d)
    coordinates: np.ndarray  # (n, n): the Cholesky factor of the rows' inner products

    @classmethod
    def of(cls, rows: np.ndarray) -> "Span":
        products = np.zeros((len(rows), len(rows)))
        for start in range(0, rows.shape[1], _COLUMNS_AT_A_TIME):
            part = rows[:, start : start + _COLUMNS_AT_A_TIME].astype(np.float64)
            products += part @ part.T
        # Repeated rows make it singular. This much more is too little for float32 distances to show.
        products[np.diag_indices(len(rows))] += 1e-10 * products.diagonal().mean()
        return cls(rows, np.linalg.cholesky(products))

    def widened(self, points: np.ndarray) -> np.ndarray:
        """Points in these coordinates, back at full width."""
        mixes = solve_triangular(self.coordinates, points.T, trans="T", lower=True, check_finite=False)
        return mixes.T.astype(np.float32) @ self.rows
