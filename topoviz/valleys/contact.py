"""The path across the boundary of two groups of any shape: do few rows lie near that boundary?"""

import math

import numpy as np

from topoviz._compute.distances import k_nearest
from topoviz._compute.simd import compiled, inline
from topoviz.valleys.sample import NEIGHBOURS, Sample
from topoviz.valleys.valley import Crossing, smaller_side

_NEAREST = 4
_JOINED_TIES = 5  # fewer ties across are those of a stray row
_TAIL = 0.1
_NEAR_BINS = 14
_FAR_BINS = 4
_NARROWEST = 0.7  # of the rows' spacing, or the layers of a regular grid would be peaks and valleys


def contact_crossing(sample: Sample, members: np.ndarray, second: np.ndarray, depth: float) -> Crossing:
    """The evidence that the boundary is less than `depth` times as dense as each side's densest stretch."""
    points = sample.points[members]
    count = max(min(_NEAREST, smaller_side(second) // 2), 1)
    # On a boundary through even rows, half of a row's neighbours are the other side's, so this is 0.
    places = -sample.distances[members, : 2 * count].mean(axis=1, dtype=np.float64)
    for side in (second, ~second):
        places[side] += np.sqrt(k_nearest(points[side], points[~side], count)[1]).mean(axis=1)
    sides = np.zeros(len(sample.points), np.int8)
    sides[members] = np.where(second, 1, -1)
    # The next turn of a spiral is near the other side without leading to it, and would look like a peak.
    # So a row is placed no nearer than its walk to the boundary, less some slack for zigzags.
    walked = _walk_from_contact(members[np.argsort(places)], sides, sample.neighbours, sample.distances)
    least = walked[members] - sample.distances[members, -1] / 2
    np.maximum(places, least, out=places, where=np.isfinite(least))
    places[~second] *= -1
    spacing = min(np.median(sample.distances[members[side], 0]) for side in (second, ~second))
    return Crossing(places, gap_evidence(places, second, depth, _NARROWEST * spacing))


def gap_evidence(places: np.ndarray, second: np.ndarray, depth: float, narrowest: float) -> float:
    """The best window around 0 against a denser stretch on each side: the weaker side's evidence."""
    reaches = [np.sort(side)[-1 - int(_TAIL * len(side))] for side in (-places[~second], places[second])]
    if min(reaches) <= 0:
        return 0.0
    near = min(reaches) * np.linspace(0, 1, _NEAR_BINS + 1) ** 2  # finest by the boundary
    edges = np.union1d(near, np.linspace(reaches[0], reaches[1], _FAR_BINS + 1))
    edges = np.append(0, np.maximum(np.diff(edges), narrowest).cumsum())
    within = [np.searchsorted(np.sort(side[side > 0]), edges, "right") for side in (-places, places)]
    return _best_window(edges, within[0], within[1], depth)


@compiled
def _walk_from_contact(
    rows: np.ndarray, sides: np.ndarray, neighbours: np.ndarray, distances: np.ndarray
) -> np.ndarray:
    """Each row's shortest walk, by neighbours on its own side, to a tie across; infinite if none."""
    walked, ties = np.full(len(sides), np.inf), 0
    for row in rows:
        for other in neighbours[row, :NEIGHBOURS]:
            if sides[other] == -sides[row]:
                walked[row] = walked[other] = 0
                ties += 1
    shortened = ties >= _JOINED_TIES
    while shortened:
        shortened = False
        for row in rows:
            for rank in range(min(NEIGHBOURS, neighbours.shape[1])):
                other, step = neighbours[row, rank], distances[row, rank]
                if sides[other] == sides[row] and abs(walked[row] - walked[other]) > 1.01 * step + 1e-9:
                    near, far = (row, other) if walked[row] < walked[other] else (other, row)
                    walked[far], shortened = walked[near] + step, True
    return walked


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


@compiled
def _best_window(edges: np.ndarray, left: np.ndarray, right: np.ndarray, depth: float) -> float:
    best = 0.0
    for edge in range(1, _NEAR_BINS):
        valley = left[edge] + right[edge]
        on_left = _densest_stretch(edges, left, edge, valley, depth)
        best = max(best, min(on_left, _densest_stretch(edges, right, edge, valley, depth)))
    return best
