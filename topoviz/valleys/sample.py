"""The rows on which valleys are looked for, freed of what fakes a valley: rounding, copies and gaps."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from topoviz._compute.distances import k_nearest, nearest
from topoviz._compute.principal import principal_axes
from topoviz._compute.sampling import sample_rows
from topoviz._compute.simd import compiled
from topoviz.maps.base import TopographicMap

MOST_AXES = 32
NEIGHBOURS = 10
_FEWEST_SAMPLED, _MOST_SAMPLED = 4000, 10_000
_STRAY_RANK = 4
_STRAY_REACH = 5


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows, and the same rows as `points` that are fit to be counted."""

    rows: np.ndarray  # (n, d) in the working space, with gaps filled
    points: np.ndarray  # (n, axes): spread over their rounding, on the leading principal axes
    neighbours: np.ndarray  # (n, up to 2 NEIGHBOURS), nearest first
    distances: np.ndarray  # to those neighbours

    @classmethod
    def of(cls, fitted: TopographicMap, X: np.ndarray, seed: int) -> Sample:
        """The same rows and seed give the same sample."""
        rng = np.random.default_rng(seed)
        size = int(np.clip(20 * math.sqrt(len(X)), _FEWEST_SAMPLED, _MOST_SAMPLED))
        given = fitted.space_.encode(sample_rows(X, size, seed))
        columns, steps = np.ascontiguousarray(given.T), np.zeros_like(given)
        rounded = (np.diff(np.sort(columns)) == 0).any(axis=1)
        steps[:, rounded] = _rounding_steps(columns[rounded]).T
        kept = _without_copies(np.nan_to_num(given), steps)
        rows, steps = _filled(given[kept], fitted, rng), steps[kept]
        points = _unrounded(rows, steps, rng) if steps.any() else rows
        if points.shape[1] > MOST_AXES:
            mean, axes, _ = principal_axes(points, min(MOST_AXES, len(points)), seed)
            points = (points - mean.astype(np.float32)) @ axes.T.astype(np.float32)
        sample = cls(rows, points, *_neighbours(points))
        usual = ~sample._strays()
        return sample if usual.all() else cls(rows[usual], points[usual], *_neighbours(points[usual]))

    def _strays(self) -> np.ndarray:
        """Rows far from their neighbours, as those neighbours measure distance."""
        reach = self.distances[:, :_STRAY_RANK][:, -1]
        return reach > _STRAY_REACH * np.median(reach[self.neighbours], axis=1)


def _neighbours(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    found, squared = k_nearest(points, points, min(2 * NEIGHBOURS + 1, len(points)))
    first = min(1, len(points) - 1)  # a row is its own nearest
    return found[:, first:], np.sqrt(squared[:, first:])


def _filled(rows: np.ndarray, fitted: TopographicMap, rng: np.random.Generator) -> np.ndarray:
    """A gap takes its neuron's weight plus another row's departure, so that filled rows don't pile up."""
    gaps = np.isnan(rows)
    if not gaps.any():
        return rows
    expected = fitted.state_.weights[nearest(rows, fitted.state_.weights, fitted.alive_)[0]]
    present_first = np.argsort(gaps, axis=0, kind="stable")
    column = np.nonzero(gaps)[1]
    donor = present_first[rng.integers((~gaps).sum(axis=0).clip(1)[column]), column]
    rows[gaps] = expected[gaps] + np.nan_to_num(rows[donor, column] - expected[donor, column])
    return rows


def _unrounded(rows: np.ndarray, steps: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Spread each value over its step, unless that is too fine to show in its column or among neighbours."""
    spreads = rows.std(axis=0)
    squared = k_nearest(sample_rows(rows, 100), rows, min(NEIGHBOURS, len(rows)))[1]
    steps = steps * (steps > np.minimum(spreads / 3, np.sqrt(np.median(squared[:, -1])) / 2))
    # A rare flag's step dwarfs its SD, and would drown the other columns. It is shrunk to an even flag's.
    usual_step, widest = np.sqrt((steps**2).mean(axis=0)), 2 * spreads
    shrink = np.divide(widest, usual_step, out=np.ones_like(widest), where=usual_step > widest)
    return (rows + steps * (rng.random(rows.shape, np.float32) - 0.5)) * shrink


@compiled
def _rounding_steps(columns: np.ndarray) -> np.ndarray:
    """For a value that occurs again in its column, the usual step between the values around it; else 0."""
    steps = np.zeros_like(columns)
    for column in range(len(columns)):
        values = columns[column]
        order = np.argsort(values)[: len(values) - np.isnan(values).sum()]
        gaps = np.diff(values[order])
        ends = np.append(np.flatnonzero(gaps) + 1, len(order))
        gaps, start = gaps[gaps > 0], 0
        for level, end in enumerate(ends):
            if end - start > 1 and len(gaps):
                around = np.sort(gaps[max(level - 3, 0) : level + 3])
                steps[column][order[start:end]] = around[(len(around) - 1) // 2]
            start = end
    return steps


def _without_copies(rows: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Which rows count. Rounding explains only as many equal rows as lie one step away."""
    seen: dict[bytes, int] = {}
    first_equal = [seen.setdefault(row.tobytes(), number) for number, row in enumerate(rows + np.float32(0))]
    first, kind, counts = np.unique(first_equal, return_inverse=True, return_counts=True)
    if len(first) == len(rows):
        return np.arange(len(rows))
    repeated = np.flatnonzero(counts > 1)
    own, distinct = first[repeated], rows[first]
    allowed = np.ones(len(first), int)
    for other in k_nearest(rows[own], distinct, min(NEIGHBOURS, len(first)))[0].T[1:]:
        apart, step = np.abs(distinct[other] - rows[own]), steps[own]
        on_grid = ((apart == 0) | (np.abs(apart - step) < 0.01 * step)).all(axis=1)
        allowed[repeated] += on_grid * counts[other]
    if (allowed[repeated] > 1).mean() <= 0.6:  # a step apart only by chance
        return first
    order = np.argsort(kind, kind="stable")
    copy_number = np.arange(len(rows)) - (np.cumsum(counts) - counts)[kind[order]]
    return np.sort(order[copy_number < allowed[kind[order]]])
