"""Pooled radii: each neuron's RMS distance to the rows, weighted by how near on the lattice they land."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

_OUTLYING = 2  # times the 95th percentile of the rows' distances to their winners


@dataclass(frozen=True, eq=False)
class CellSums:
    """|x - w|^2 = |x|^2 - 2 x.w + |w|^2, so each cell's count, sum and sum of squares are enough."""

    weights: np.ndarray
    loads: np.ndarray
    sums: np.ndarray
    squares: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray, weights: np.ndarray, winners: np.ndarray) -> CellSums:
        """A gap counts as its winner's value."""
        residuals = weights[winners]
        np.subtract(rows, residuals, out=residuals)
        residuals[np.isnan(residuals)] = 0
        squared = _dots(residuals, residuals).astype(np.float64)
        # One outlier would otherwise widen every kernel around its winner.
        capped = np.minimum(squared, _OUTLYING**2 * np.quantile(squared, 0.95))
        shrinking = np.sqrt(capped / squared.clip(1e-300)).astype(np.float32)
        by_winner = csr_array((shrinking, (winners, np.arange(len(rows)))), (len(weights), len(rows)))
        loads, offsets = np.bincount(winners, minlength=len(weights)), by_winner @ residuals
        weights = weights.astype(np.float64)
        squares = np.bincount(winners, capped, len(weights)) + 2 * _dots(offsets, weights)
        return cls(
            weights, loads, offsets + loads[:, None] * weights, squares + loads * _dots(weights, weights)
        )

    def radii(self, smooth: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """`smooth` is a `Lattice.smoother`. A neuron that no row reaches takes the widest radius."""
        counts, squares = smooth(np.column_stack([self.loads, self.squares])).T
        squares -= 2 * _dots(smooth(self.sums), self.weights)
        radii = np.sqrt((squares / counts.clip(1e-200) + _dots(self.weights, self.weights)).clip(0))
        reached = counts > 1e-200
        return np.where(reached, radii, radii[reached].max())


def _dots(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.einsum("nd,nd->n", one, other)
