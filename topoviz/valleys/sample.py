"""The rows on which valleys are looked for, freed of copies, gaps and far outliers."""

from __future__ import annotations

import copy
import math
from functools import cached_property

import numpy as np

from topoviz._compute.principal import principal_axes
from topoviz._compute.sampling import sample_indices, sample_rows
from topoviz.valleys import dither, gaps, tuning
from topoviz.valleys.graph import Graph
from topoviz.valleys.tails import Evening

_BLOCK_CELLS = 4_000_000


class Sample:
    """It follows from the rows' values alone, not from their order or a seed.

    `rows` are those at `positions`, with their gaps filled. `points` are the same on the leading principal
    axes, and `graph` joins them once dithered: each rounded, piled or missing value moved within its width.
    """

    _evening: Evening | None = None

    def __init__(self, rows: np.ndarray, blocks: bool = True) -> None:
        """`rows` are encoded, and in `order_by_value`. Without `blocks`, copies of one never make a group."""
        constants, rng = tuning.SAMPLING, np.random.default_rng(0)
        size = np.clip(
            constants.rows_a_root * math.sqrt(len(rows)), constants.fewest_rows, constants.most_rows
        )
        counted, self.rows, widths, factors = _counted(given := sample_rows(rows, int(size)), blocks)
        self.positions = sample_indices(len(rows), int(size))[counted]
        self.is_filled = bool(np.isnan(given.min()))
        self.is_dithered, self.is_projected = bool(widths.any()), self.rows.shape[1] > constants.most_axes
        self._noise = np.multiply(widths, factors, out=widths) if self.is_dithered else widths[:, :0]
        if self.is_projected:
            count = max(len(self.rows) // constants.rows_an_axis, constants.fewest_axes)
            self.points, axes = _projected(
                self.rows, factors, min(count, constants.most_axes, len(self.rows))
            )
            if self.is_dithered:
                # On an axis a, the uniform noises add up to a normal one of variance sum (width a)^2 / 12.
                self._noise = np.sqrt(np.square(widths, out=widths) @ axes**2 / 12)
        else:
            self.points = self.rows * factors
        del widths  # as large as the rows, whose copy may need its room
        self.graph = Graph(self.dithered(np.arange(len(self.rows)), rng))
        if not (usual := ~_strays(self.graph)).all():
            self.rows, self.points, self._noise = self.rows[usual], self.points[usual], self._noise[usual]
            self.positions, self.graph = self.positions[usual], Graph(self.graph.points[usual])

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def evened(self) -> Sample | None:
        """The same sample with its columns' long tails drawn in. None if there are none, or only axes."""
        if self.is_projected or not len((evening := Evening.fit(self.points)).columns):
            return None
        evened = copy.copy(self)
        evened._evening, evened.graph = evening, Graph(evening(self.graph.points))
        return evened

    def graph_on(self, evened: bool) -> Graph:
        return self.evened.graph if evened and self.evened else self.graph

    def scaled(self, points: np.ndarray) -> np.ndarray:
        """On the scale of the graph."""
        return self._evening(points) if self._evening else points

    def dithered(self, chosen: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The `chosen` points, dithered afresh."""
        points = self.points[chosen]
        if self.is_dithered and self.is_projected:
            points += self._noise[chosen] * rng.standard_normal(points.shape, np.float32)
        elif self.is_dithered:
            points += self._noise[chosen] * (rng.random(points.shape, np.float32) - 0.5)
        return self.scaled(points)


def _counted(rows: np.ndarray, blocks: bool) -> tuple[np.ndarray, ...]:
    """Which rows count; those rows, with their gaps filled; and their `dither.spreads`."""
    counted = dither.counted_rows(rows, blocks)
    own = rows if len(counted) == len(rows) else rows[counted]
    if not np.isnan(own.min()):
        return counted, own, *dither.spreads(rows, counted, own)
    filled, gap_widths = gaps.filled(own)
    widths, factors = dither.spreads(rows, counted, filled)
    widths[np.isnan(own)] = gap_widths
    return counted, filled, widths, factors


def _projected(rows: np.ndarray, factors: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows, times the factors, on their leading principal axes; and those axes (d, count)."""
    mean, axes, _ = principal_axes(rows, count, factors=factors)
    mean, axes = mean.astype(np.float32), axes.T.astype(np.float32)
    blocks = np.array_split(rows, 1 + rows.size // _BLOCK_CELLS)  # a copy of all would be slow to get
    return np.concatenate([(block * factors - mean) @ axes for block in blocks]), axes


def _strays(graph: Graph) -> np.ndarray:
    """Rows far from their neighbours, as those neighbours measure distance."""
    constants, reach = tuning.SAMPLING, graph.distances[:, : tuning.SAMPLING.stray_rank][:, -1]
    usual = np.median(reach[graph.neighbours], axis=1)
    return (reach > constants.stray_reach * usual) & (usual > 0) & (len(graph) > constants.few_rows)
