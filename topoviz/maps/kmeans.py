"""The k-means variants that HaToM and IKToM are built on, with no lattice.

Each has an objective, summed over the rows, and a step that moves every centre to a weighted mean of
the rows. X is (n, d) and may have gaps; centres are (k, d); d_k is a row's distance to centre k.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import logsumexp

from topoviz._compute.distances import map_blocks, nearest
from topoviz._compute.space import Space
from topoviz.maps.latent import row_weights
from topoviz.maps.latent.residuals import sum_residuals


def harmonic_objective(X: np.ndarray, centres: np.ndarray, power: float = 2) -> float:
    """K-harmonic means: k / sum_k d_k^-p."""
    return _summed(lambda d: len(centres) * np.exp(-logsumexp(-power * np.log(d), axis=1)), X, centres)


def harmonic_step(X: np.ndarray, centres: np.ndarray, power: float = 2) -> np.ndarray:
    """The row weights are d_k^-(p+2) / (sum_l d_l^-p)^2."""
    return _step(lambda furthest: row_weights.harmonic(power, furthest), X, centres)


def weighted_objective(X: np.ndarray, centres: np.ndarray) -> float:
    """Weighted k-means: (sum_k d_k) d_min^2."""
    return _summed(lambda d: d.sum(axis=1) * d.min(axis=1) ** 2, X, centres)


def weighted_step(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The row weights are d_min^2 / d_k, and for the nearest centre 2 sum_l d_l more."""
    return _step(lambda _: row_weights.distance_weighted, X, centres)


def inverse_weighted_objective(
    X: np.ndarray, centres: np.ndarray, power: float = 2, min_power: float = 4
) -> float:
    """Inverse-weighted k-means: (sum_k d_k^-p) d_min^n, where n is `min_power`."""

    def of_rows(d: np.ndarray) -> np.ndarray:
        least = d.min(axis=1)
        return ((least[:, None] / d) ** power).sum(axis=1) * least ** (min_power - power)

    return _summed(of_rows, X, centres)


def inverse_weighted_step(
    X: np.ndarray, centres: np.ndarray, power: float = 2, min_power: float = 4
) -> np.ndarray:
    """The row weights are p d_min^n / d_k^(p+2), for n from p to p + 2."""
    return _step(lambda furthest: row_weights.inverse_weighted(power, min_power, furthest), X, centres)


def _encoded(X: np.ndarray, centres: np.ndarray) -> tuple[Space, np.ndarray, np.ndarray]:
    space = Space.of(np.concatenate([centres, X]))
    return space, space.encode(X), space.encode(centres)


def _summed(of_rows: Callable[[np.ndarray], np.ndarray], X: np.ndarray, centres: np.ndarray) -> float:
    space, rows, points = _encoded(X, centres)

    def of_block(_: slice, squared: np.ndarray) -> float:
        return of_rows(space.scale * np.sqrt(np.maximum(squared, 1e-30), dtype=float)).sum()

    return float(sum(map_blocks(of_block, rows, points)))


def _step(weigh_for: Callable[[float], row_weights.Weigh], X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The weights are scaled by the worst-served row's squared distance, so that they can't overflow."""
    space, rows, points = _encoded(X, centres)
    weigh = weigh_for(float(nearest(rows, points)[1].max()))
    return space.decode(points + sum_residuals(rows, points, weigh).steps)
