"""k-means on a weighted sample of rows, which may have gaps."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from topoviz._compute.distances import nearest, squared_distances
from topoviz._compute.principal import principal_axes

_SEARCH_ROWS, _SEARCH_AXES = 1500, 48
_STARTS, _REFINED = 24, 4
_MOST_ROUNDS, _LEAST_GAIN = 40, 3e-4


@dataclass(frozen=True, eq=False)
class WeightedRows:
    """Rows in the working space, each of which stands for `weights` rows of the table."""

    rows: np.ndarray
    weights: np.ndarray

    @cached_property
    def _present(self) -> np.ndarray | None:
        gaps = np.isnan(self.rows)
        return (~gaps).astype(np.float32) if gaps.any() else None

    @cached_property
    def _zero_filled(self) -> np.ndarray:
        return self.rows if self._present is None else np.nan_to_num(self.rows)

    @cached_property
    def mean(self) -> np.ndarray:
        return self.means(np.zeros(len(self.rows), int), np.zeros((1, self.rows.shape[1]), np.float32))

    def means(self, labels: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
        """Each part's mean, with the values of `otherwise` where it has none."""
        member = np.zeros((len(otherwise), len(labels)), np.float32)
        member[labels, np.arange(len(labels))] = self.weights
        counts = member.sum(axis=1, keepdims=True) if self._present is None else member @ self._present
        return np.divide(member @ self._zero_filled, counts, out=otherwise.copy(), where=counts > 0)

    def explained(self, labels: np.ndarray) -> float:
        """The share of the variance that lies between the parts, over the values that are present."""
        means = self.means(labels, np.repeat(self.mean, labels.max() + 1, axis=0))
        return 1 - self._squares(means[labels]) / self._total if self._total else 0.0

    @cached_property
    def _total(self) -> float:
        return self._squares(self.mean)

    def _squares(self, around: np.ndarray) -> float:
        offsets = self._zero_filled - around
        if self._present is not None:
            offsets *= self._present
        return float(np.einsum("ij,ij->i", offsets, offsets).astype(float) @ self.weights)

    def sample(self, about: int, seed: int) -> tuple[np.ndarray, WeightedRows]:
        """Which rows are kept, and those rows. Far ones are favoured, as a few can hold much variance."""
        if len(self.rows) <= about:
            return np.arange(len(self.rows)), self
        squares = nearest(self.rows, self.mean)[1] * self.weights.astype(float)
        chances = about / 2 * (self.weights / self.weights.sum() + squares / (squares.sum() or 1))
        kept = np.flatnonzero(np.random.default_rng(seed).random(len(chances)) < chances)
        weights = self.weights[kept] / chances[kept].clip(max=1)
        return kept, WeightedRows(self.rows[kept], weights.astype(np.float32))

    def settled(self, centres: np.ndarray) -> tuple[np.ndarray, float]:
        """Lloyd's rounds from these centres: where they end, and the sum of squares left."""
        before = np.inf
        for _ in range(_MOST_ROUNDS):
            labels, squared = nearest(self.rows, centres)
            centres, left = self.means(labels, centres), float(squared @ self.weights)
            if left >= before * (1 - _LEAST_GAIN):
                break
            before = left
        return centres, left


class CentreSearch:
    """Many starts on a small, narrow sample, of which the best are refined on all the rows given."""

    def __init__(self, rows: WeightedRows, seed: int) -> None:
        self._rows, self._seed = rows, seed
        self._few = rows.sample(_SEARCH_ROWS, seed)[1]
        points = np.nan_to_num(self._few.rows - rows.mean)
        if points.shape[1] > _SEARCH_AXES:
            points = points @ principal_axes(points, _SEARCH_AXES, seed)[1].T.astype(np.float32)
        self._narrow = WeightedRows(points, self._few.weights)

    def solutions(self, k: int) -> list[np.ndarray]:
        """A few good sets of k centres. Rows with fewer than k distinct values leave some without rows."""
        random = np.random.default_rng([self._seed, k])
        starts = (_spread_out(self._narrow, k, random, 1 + 2 * (start % 3 == 0)) for start in range(_STARTS))
        ends = [self._narrow.settled(centres) for centres in starts]
        distinct = {f"{left:.3e}": centres for centres, left in sorted(ends, key=lambda end: end[1])}
        refined = []
        for centres in list(distinct.values())[:_REFINED]:
            labels = nearest(self._narrow.rows, centres)[0]
            start = self._few.means(labels, np.repeat(self._rows.mean, k, axis=0))
            refined.append(self._rows.settled(start)[0])
        return refined


def _spread_out(points: WeightedRows, k: int, random: np.random.Generator, power: int) -> np.ndarray:
    """Greedy k-means++: each centre is the best of a few rows, drawn by their squared distance.

    A higher `power` of that distance finds a small, far cluster, which the plain draw may miss every time.
    """
    rows, weights = points.rows, points.weights.astype(float)
    chosen, squared = list[int](), np.full(len(rows), np.inf)
    for _ in range(k):
        odds = np.cumsum(weights * squared**power if chosen else weights)
        tried = np.searchsorted(odds, random.random(2 + int(np.log(k)) if chosen else 1) * odds[-1])
        left = np.minimum(squared_distances(rows, rows[tried]), squared[:, None])
        best = int((weights @ left).argmin())
        chosen.append(tried[best])
        squared = left[:, best]
    return rows[chosen]
