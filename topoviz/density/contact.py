"""The path across the boundary of two groups of any shape: do few rows lie near that boundary?"""

import math

import numpy as np

from topoviz.density.sample import NEIGHBOURS, Sample
from topoviz.density.valley import Crossing, smaller_side
from topoviz.distances import k_nearest
from topoviz.simd import inline, kernel

_TAIL = 0.1
_NEAR_BINS = 10
_FAR_BINS = 4


def contact_crossing(sample: Sample, members: np.ndarray, second: np.ndarray, depth: float) -> Crossing:
    """The evidence that the boundary is less than `depth` times as dense as each side's densest stretch."""
    points = sample.points[members]
    count = max(min(NEIGHBOURS, smaller_side(second) // 2), 1)
    # On a boundary through even rows, half of a row's neighbours are the other side's, so this is 0.
    places = -sample.distances[members, : 2 * count].mean(axis=1, dtype=np.float64)
    for side in (second, ~second):
        places[side] += np.sqrt(k_nearest(points[side], points[~side], count)[1]).mean(axis=1)
    sides = np.zeros(len(sample.points), np.int8)
    sides[members] = np.where(second, 1, -1)
    counted = _rising_from_contact(members[np.argsort(places)], sides, sample.neighbours)[members]
    places[~second] *= -1
    return Crossing(places, gap_evidence(places[counted], second[counted], depth))


def gap_evidence(places: np.ndarray, second: np.ndarray, depth: float) -> float:
    """The best window around 0 against a denser stretch on each side: the weaker side's evidence."""
    reaches = [np.sort(side)[-1 - int(_TAIL * len(side))] for side in (-places[~second], places[second])]
    if min(reaches) <= 0:
        return 0.0
    edges = np.union1d(np.linspace(0, min(reaches), _NEAR_BINS + 1), np.linspace(*reaches, _FAR_BINS + 1))
    within = [np.searchsorted(np.sort(side[side > 0]), edges, "right") for side in (-places, places)]
    return _best_window(edges, within[0], within[1], depth)


@kernel
def _rising_from_contact(nearest_first: np.ndarray, sides: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """The rows reached by walking away from where the sides touch, or all rows if they don't.

    The next turn of a spiral is near the other side without leading to it, and would look like a peak.
    """
    reached, passed = np.zeros(len(sides), np.bool_), np.zeros(len(sides), np.bool_)
    for row in nearest_first:
        for other in neighbours[row, :NEIGHBOURS]:
            if sides[other] == -sides[row]:
                reached[row] = reached[other] = True
    if not reached.any():
        return sides != 0
    for row in nearest_first:
        passed[row] = True
        for other in neighbours[row]:
            reached[row] |= reached[other] and sides[other] == sides[row]
        for other in neighbours[row, :NEIGHBOURS]:
            reached[other] |= reached[row] and sides[other] == sides[row] and not passed[other]
    return reached


@inline
def _densest_stretch(edges: np.ndarray, within: np.ndarray, first: int, valley: int, depth: float) -> float:
    """The binomial log likelihood ratio of the valley against the best stretch beyond edge `first`."""
    best, width = 0.0, 2 * edges[first] * depth
    for start in range(first, len(edges) - 1):
        for stop in range(start + 1, len(edges)):
            peak = within[stop] - within[start]
            expected = (peak + valley) * width / (width + edges[stop] - edges[start])
            if peak and valley < expected:
                in_valley = valley * math.log(valley / expected) if valley else 0.0
                best = max(best, in_valley + peak * math.log(peak / (peak + valley - expected)))
    return best


@kernel
def _best_window(edges: np.ndarray, left: np.ndarray, right: np.ndarray, depth: float) -> float:
    best = 0.0
    for edge in range(1, _NEAR_BINS):
        valley = left[edge] + right[edge]
        on_left = _densest_stretch(edges, left, edge, valley, depth)
        best = max(best, min(on_left, _densest_stretch(edges, right, edge, valley, depth)))
    return best
