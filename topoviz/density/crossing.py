"""Paths from one set of rows to another, along which a valley between them would show."""

from dataclasses import dataclass

import numpy as np

from topoviz.density.sample import NEIGHBOURS, Sample
from topoviz.density.valley import dip
from topoviz.distances import k_nearest


@dataclass(frozen=True, eq=False)
class Crossing:
    """Each row's place on a path, with the valley at 0, and the evidence for that valley."""

    places: np.ndarray
    evidence: float


def cross(sample: Sample, members: np.ndarray, second: np.ndarray) -> Crossing:
    """The crossing between the `members` that aren't `second` and those that are."""
    points = sample.points[members]
    count = max(min(NEIGHBOURS, second.sum() // 2, (~second).sum() // 2), 1)
    places = -sample.distances[members, : 2 * count].mean(axis=1, dtype=np.float64)
    for side in (second, ~second):
        places[side] += np.sqrt(k_nearest(points[side], points[~side], count)[1]).mean(axis=1)
    places[~second] *= -1
    evidence, at = dip(places, second)
    return Crossing(places - at, evidence)
