"""One pass over the rows, in bounded memory: how they pull on each prototype."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from topoviz import simd
from topoviz.distances import map_blocks
from topoviz.maps.row_weights import Block, Weigh, row_minima
from topoviz.simd import LANES, kernel, load, multiply_add, splat, store

T = TypeVar("T")

_CHUNK_CELLS = 8_000_000  # distances whose blocks' results are held at once
_NEGLIGIBLE = 1e-6


class Pulls(NamedTuple):
    """Sums over the rows, in which r is a row's weight for a prototype m."""

    totals: np.ndarray  # (prototypes,): sum r
    pulls: np.ndarray  # (prototypes, d): sum r (x - m). A gap pulls nowhere.
    error: float  # the sum of squared errors over the values present
    rows: float  # how many rows were counted
    whole_rows: float  # the values present in them, in rows

    @property
    def mean_error(self) -> float:
        """A complete row's mean squared error."""
        return self.error / self.whole_rows

    @property
    def steps(self) -> np.ndarray:
        """From each prototype to its rows' weighted mean. One that no row reaches stays where it is."""
        return self.pulls / np.where(self.totals > 1e-30, self.totals, np.inf)[:, None]


def over_blocks(
    work: Callable[[np.ndarray, Block], T],
    rows: np.ndarray,
    prototypes: np.ndarray,
    alive: np.ndarray | None = None,
) -> Iterator[T]:
    """`work(some_rows, block)` for each block of rows, in order."""
    padded = _padded(prototypes)
    usable = _padded(np.ones(len(prototypes), bool) if alive is None else alive)
    chunk_rows = _CHUNK_CELLS // len(padded)

    def of_chunk(chunk: np.ndarray) -> list[T]:
        def of_block(span: slice, table: np.ndarray) -> T:
            some, present = chunk[span], np.ones(len(table), np.float32)
            if np.isnan(some.min()):
                present -= np.isnan(some).mean(axis=1, dtype=np.float32)
            return work(some, Block(table, row_minima(table), present))

        return map_blocks(of_block, chunk, padded, usable)

    for start in range(0, len(rows), chunk_rows):
        yield from of_chunk(rows[start : start + chunk_rows])


def gather(
    rows: np.ndarray,
    prototypes: np.ndarray,
    weigh: Weigh,
    alive: np.ndarray | None = None,
    horizon: float = math.inf,
    softness: float | None = None,
) -> Pulls:
    """Weigh every row and sum its pulls.

    A row whose squared distance to every prototype is past the `horizon` fades out, since one wild
    value would otherwise drag the whole net away. With a `softness`, a row pulls by
    tanh((x - m) / softness) in place of x - m; at 0, by the sign.
    """
    across = np.ascontiguousarray(_padded(prototypes).T, np.float32)

    def of_block(some: np.ndarray, block: Block) -> tuple[np.ndarray, ...]:
        factors, errors = weigh(block)
        counted = np.minimum(horizon / np.maximum(block.least, 1e-30, dtype=float), 1) ** 2
        factors = (factors * counted).astype(np.float32)
        totals = factors @ block.table
        if softness is not None:
            pulls = _bounded_pulls(some, across, block.table, factors, softness)
        elif block.present.min() == 1:
            pulls = (some * factors[:, None]).T @ block.table
            pulls -= across * totals
        else:
            shares = ~np.isnan(some) * factors[:, None]
            pulls = (np.nan_to_num(some) * shares).T @ block.table - across * (shares.T @ block.table)
        values = counted * block.present
        return totals, pulls, np.array([values @ errors, counted.sum(), values.sum()])

    sums = np.zeros(across.shape[1]), np.zeros(across.shape), np.zeros(3)
    for parts in over_blocks(of_block, rows, prototypes, alive):
        for total, part in zip(sums, parts, strict=True):
            total += part
    return Pulls(sums[0][: len(prototypes)], sums[1].T[: len(prototypes)], *sums[2])


def _padded(values: np.ndarray) -> np.ndarray:
    """With zeros added, up to a whole number of vectors."""
    return np.concatenate([values, np.zeros((-len(values) % LANES, *values.shape[1:]), values.dtype)])


@kernel
def _bounded_pulls(
    rows: np.ndarray, across: np.ndarray, table: np.ndarray, factors: np.ndarray, softness: float
) -> np.ndarray:
    """(d, places): sum r tanh((x - m) / softness). No matrix product gives it, so idle rows are skipped."""
    pulls, stride = np.empty_like(across), table.shape[1]
    zero, one, rate = splat(0.0), splat(1.0), splat(-2 / np.log(2.0) / softness)
    pulling, weights = np.empty(len(rows), np.intp), np.empty((len(rows), LANES), np.float32)
    for first in range(0, stride, LANES):
        count = 0
        for row in range(len(rows)):
            weight = load(table, row * stride + first) * splat(factors[row])
            pulling[count] = row
            store(weights, count * LANES, weight)
            count += simd.lanes_less(splat(_NEGLIGIBLE), weight) != 0
        for column in range(rows.shape[1]):
            prototype, total = load(across, column * stride + first), zero
            for i in range(count):
                difference = splat(rows[pulling[i], column]) - prototype
                size = simd.absolute(difference)
                bounded = one
                if softness:
                    decay = simd.exp2(size * rate)
                    bounded = (one - decay) / (one + decay)
                bounded = simd.where_less(zero, size, simd.copy_sign(bounded, difference), zero)
                total = multiply_add(load(weights, i * LANES), bounded, total)
            store(pulls, column * stride + first, total)
    return pulls
