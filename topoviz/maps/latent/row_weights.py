"""How much each row counts for each prototype: the one thing in which the latent-space methods differ.

Each function here returns a `Weigh`, which overwrites a block of squared distances with weights.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from topoviz._compute import simd
from topoviz._compute.simd import LANES, compiled, load, minimum, multiply_add, splat, store, sum_of_lanes

_TINY = 1e-18  # keeps a row that lies on a prototype from dividing by zero


class Block(NamedTuple):
    """Some rows against all prototypes."""

    table: (
        np.ndarray
    )  # (rows, whole vectors) of squared distances, infinite for padding and pruned prototypes
    least: np.ndarray  # (rows,): the least of each
    present: np.ndarray  # (rows,): the share of each row's values that aren't gaps


# Gives a factor for each row, by which its weights are still to be multiplied, and its squared error.
Weigh = Callable[[Block], tuple[np.ndarray, np.ndarray]]


def gaussian(variance: float) -> Weigh:
    """softmax(-d^2 / 2 variance), over the values present. The error is the expected one."""

    def weigh(block: Block) -> tuple[np.ndarray, np.ndarray]:
        rates = block.present * np.float32(-0.5 / variance / math.log(2))
        totals, excess = _exponentials(block.table, block.least, rates)
        return 1 / totals, block.least + excess / totals

    return weigh


def compact(squared_radius: float, tricube: bool) -> Weigh:
    """Epanechnikov's or the tri-cube kernel, normalised. A row outside them all counts for its nearest."""

    def weigh(block: Block) -> tuple[np.ndarray, np.ndarray]:
        return 1 / _compact(block.table, block.least, 1 / squared_radius, tricube), block.least

    return weigh


def harmonic(power: float, typical: float, most_boost: float = math.inf) -> Weigh:
    """K-harmonic means: d^-(p+2) / (sum d^-p)^2, up to a common factor.

    That is q^(p+2) / (sum q^p)^2 in the ratios q = d_min / d, times the row's boost d_min^(p-2). The
    boost is taken relative to a `typical` squared distance, and held within `most_boost` of 1.
    """

    def weigh(block: Block) -> tuple[np.ndarray, np.ndarray]:
        totals = _ratio_powers(block.table, block.least, power)
        return _boost(block.least, typical, power - 2, most_boost) / totals**2, block.least

    return weigh


def inverse_weighted(power: float, min_power: float | None = None, typical: float = 1.0) -> Weigh:
    """Inverse-weighted k-means: p d_min^n / d^(p+2), up to a common factor. n is p + 2 unless given."""
    surplus = 0.0 if min_power is None else min_power - power - 2

    def weigh(block: Block) -> tuple[np.ndarray, np.ndarray]:
        _ratio_powers(block.table, block.least, power)
        return _boost(block.least, typical, surplus, math.inf), block.least

    return weigh


def distance_weighted(block: Block) -> tuple[np.ndarray, np.ndarray]:
    """Weighted k-means: d_min^2 / d, and for the nearest prototype 2 sum d more."""
    table, winners = block.table, block.table.argmin(axis=1)
    distances = np.sqrt(table + _TINY)
    np.divide(block.least[:, None], distances, out=table)
    table[np.arange(len(table)), winners] += 2 * distances.sum(axis=1, where=distances < np.inf)
    return np.ones_like(block.least), block.least


def _boost(least: np.ndarray, typical: float, power: float, most: float) -> np.ndarray:
    limit = min(math.log(most), 40)
    logs = np.log((least + _TINY) / np.float32(typical + _TINY)) * np.float32(power / 2)
    return np.exp(logs.clip(-limit, limit))


@compiled
def row_minima(table: np.ndarray) -> np.ndarray:
    least, stride = np.empty(len(table), np.float32), table.shape[1]
    for row in range(len(table)):
        lanes = splat(np.inf)
        for at in range(row * stride, (row + 1) * stride, LANES):
            lanes = minimum(load(table, at), lanes)
        least[row] = simd.smallest_lane(lanes)
    return least


@compiled
def _exponentials(table: np.ndarray, least: np.ndarray, rates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """2^(rate (d^2 - least)) in place. Returns each row's sum, and its sum weighted by d^2 - least."""
    totals, excesses, stride = np.empty_like(least), np.empty_like(least), table.shape[1]
    for row in range(len(table)):
        total = weighted = splat(0.0)
        lowest, rate = splat(least[row]), splat(rates[row])
        for at in range(row * stride, (row + 1) * stride, LANES):
            excess = minimum(load(table, at) - lowest, splat(1e37))
            weight = simd.exp2(excess * rate)
            store(table, at, weight)
            total, weighted = total + weight, multiply_add(weight, excess, weighted)
        totals[row], excesses[row] = sum_of_lanes(total), sum_of_lanes(weighted)
    return totals, excesses


@compiled
def _compact(
    table: np.ndarray, least: np.ndarray, inverse_squared_radius: float, tricube: bool
) -> np.ndarray:
    """1 - t^2 or (1 - t^3)^3 in place. Returns each row's sum."""
    totals, stride = np.empty_like(least), table.shape[1]
    zero, one = splat(0.0), splat(1.0)
    for row in range(len(table)):
        total, outside = zero, least[row] * inverse_squared_radius > 0.999
        for at in range(row * stride, (row + 1) * stride, LANES):
            squared = load(table, at)
            t2 = minimum(squared * splat(inverse_squared_radius), one)
            if outside:
                weight = simd.where_less(splat(least[row]), squared, zero, one)
            elif tricube:
                weight = one - t2 * simd.square_root(t2)
                weight = weight * weight * weight
            else:
                weight = one - t2
            store(table, at, weight)
            total = total + weight
        totals[row] = sum_of_lanes(total)
    return totals


@compiled
def _ratio_powers(table: np.ndarray, least: np.ndarray, power: float) -> np.ndarray:
    """(d_min / d)^(power + 2) in place. Returns each row's sum of (d_min / d)^power."""
    totals, stride = np.empty_like(least), table.shape[1]
    tiny, half_power = splat(_TINY), splat(power / 2)
    for row in range(len(table)):
        total, lowest = splat(0.0), splat(least[row]) + tiny
        for at in range(row * stride, (row + 1) * stride, LANES):
            ratio = lowest / (load(table, at) + tiny)
            ratio = simd.where_less(tiny, ratio, ratio, splat(0.0))
            raised = ratio if power == 2 else simd.exp2(simd.log2(ratio) * half_power)
            store(table, at, raised * ratio)
            total = total + raised
        totals[row] = sum_of_lanes(total)
    return totals
