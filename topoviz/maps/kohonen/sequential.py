"""The row-by-row pass of the sequential maps, compiled."""

from typing import Any

import numpy as np

from topoviz._compute import simd
from topoviz._compute.distances import TILE, first_minimum, from_tiles, nearest, store_pair, to_tiles
from topoviz._compute.simd import LANES, compiled, inline, load, multiply_add, nan_to_zero, splat
from topoviz.geometry.lattice import Lattice
from topoviz.maps.kohonen.kohonen_map import neighbourhood, tiled_positions

_NEGLIGIBLE = 1e-4  # a tile whose neighbourhood values all lie below this doesn't move


def present_rows(
    rows: np.ndarray,
    order: np.ndarray,
    weights: np.ndarray,
    lattice: Lattice,
    ranges: np.ndarray,
    rates: np.ndarray,
    xi: float,
    units: np.ndarray,
) -> np.ndarray:
    """The weights after rows[order], each with its own range and rate.

    dw_i = rate L(i, winner) unit sgn(x - w_i) |(x - w_i) / unit|^xi, with one unit a column.
    """
    tiles = to_tiles(weights)
    winner = nearest(rows[order[:1]], weights)[0][0]
    log2_factors = ((1 - xi) * np.log2(units)).astype(np.float32)
    squared = simd.aligned((len(tiles) * TILE,), 0)
    _present(
        rows,
        order,
        winner,
        tiles,
        tiled_positions(lattice),
        ranges,
        rates,
        np.float32(xi),
        log2_factors,
        squared,
    )
    return from_tiles(tiles, len(weights))


@inline
def _add_square(total: Any, value: Any, weight: Any) -> Any:
    difference = nan_to_zero(value - weight)
    return multiply_add(difference, difference, total)


@inline
def _measure(tiles: np.ndarray, tile: int, upcoming: np.ndarray) -> Any:
    sum_left = sum_right = splat(0.0)
    for column in range(len(upcoming)):
        at, value = (tile * len(upcoming) + column) * TILE, splat(upcoming[column])
        sum_left = _add_square(sum_left, value, load(tiles, at))
        sum_right = _add_square(sum_right, value, load(tiles, at + LANES))
    return sum_left, sum_right


@inline
def _move_and_measure(
    tiles: np.ndarray,
    tile: int,
    row: np.ndarray,
    upcoming: np.ndarray,
    gains: Any,
    xi: np.float32,
    log2_factors: np.ndarray,
    convex: bool,
) -> Any:
    """Move a tile towards one row and measure it against the next, in one pass over its memory."""
    sum_left = sum_right = splat(0.0)
    for column in range(len(row)):
        at, value = (tile * len(row) + column) * TILE, splat(row[column])
        left, right = load(tiles, at), load(tiles, at + LANES)
        if convex:
            step_left = simd.signed_power(value - left, xi, log2_factors[column])
            step_right = simd.signed_power(value - right, xi, log2_factors[column])
        else:
            step_left, step_right = nan_to_zero(value - left), nan_to_zero(value - right)
        left, right = multiply_add(gains[0], step_left, left), multiply_add(gains[1], step_right, right)
        store_pair(tiles, at, (left, right))
        value = splat(upcoming[column])
        sum_left, sum_right = _add_square(sum_left, value, left), _add_square(sum_right, value, right)
    return sum_left, sum_right


@compiled
def _present(
    rows: np.ndarray,
    order: np.ndarray,
    winner: int,
    tiles: np.ndarray,
    positions: np.ndarray,
    ranges: np.ndarray,
    rates: np.ndarray,
    xi: np.float32,
    log2_factors: np.ndarray,
    squared: np.ndarray,
) -> None:
    for step in range(len(order)):
        row, upcoming = rows[order[step]], rows[order[min(step + 1, len(order) - 1)]]
        sigma, rate, least = ranges[step], splat(rates[step]), splat(_NEGLIGIBLE)
        for tile in range(len(tiles)):
            left = neighbourhood(positions, winner, sigma, tile * TILE)
            right = neighbourhood(positions, winner, sigma, tile * TILE + LANES)
            gains = (left * rate, right * rate)
            if not simd.lanes_less(least, left) | simd.lanes_less(least, right):
                sums = _measure(tiles, tile, upcoming)
            elif xi == 1:
                sums = _move_and_measure(tiles, tile, row, upcoming, gains, xi, log2_factors, False)
            else:
                sums = _move_and_measure(tiles, tile, row, upcoming, gains, xi, log2_factors, True)
            store_pair(squared, tile * TILE, sums)
        winner = first_minimum(squared, 0, len(squared))[0]
