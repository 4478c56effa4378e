"""A valley between two groups: the histogram across it, and how strongly the counts show a dip."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from topoviz.simd import inline, kernel

# The least evidence, as a log likelihood ratio, that earns each word.
STRENGTHS = {"strong": 15.0, "clear": 6.0, "tentative": 3.0, "none": -math.inf}
_MEANINGS = {
    "strong": "Strong evidence: far fewer rows lie between these groups than chance allows.",
    "clear": "Clear evidence: fewer rows lie between these groups than chance would leave.",
    "tentative": "Tentative: the rows thin out between these groups, but chance could have done that.",
    "none": "No evidence: the rows don't thin out between these groups by more than chance.",
}
_DEPTH = 0.8  # a valley is at most this share of the lower peak, however many rows there are
_BINS = 24


def strength_of(evidence: float) -> str:
    """The key of `STRENGTHS` that this evidence earns."""
    return next(word for word, least in STRENGTHS.items() if evidence >= least)


@dataclass(frozen=True, eq=False)
class Valley:
    """The rows of two neighbouring groups, counted along a path from the first to the second."""

    groups: tuple[int, int]
    edges: np.ndarray  # (bins + 1,) in no particular unit, with the boundary at 0
    counts: np.ndarray  # (2, bins): each group's rows; of a large table, those in the sample
    evidence: float

    @classmethod
    def along(
        cls, groups: tuple[int, int], places: np.ndarray, second: np.ndarray, evidence: float
    ) -> Valley:
        """The histogram of `places`, where `second` marks the rows of the second group."""
        bins = int(np.clip(1.5 * math.sqrt(len(places)), 8, 40))
        edges = np.histogram_bin_edges(places, bins, _span(places, second, 0.01))
        counts = [np.histogram(places[side], edges)[0] for side in (~second, second)]
        return cls(groups, edges, np.array(counts), evidence)

    @property
    def strength(self) -> str:
        return strength_of(self.evidence)

    @property
    def sentence(self) -> str:
        return _MEANINGS[self.strength]


def dip(places: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """The evidence of a valley in `places` between the two sides' middles, and where it lies."""
    low, high = _span(places, second, 0.1)
    if not high > low:
        return 0.0, low
    evidence, at = deepest_valley(np.histogram(places, _BINS, (low, high))[0])
    return evidence, low + at * (high - low) / _BINS


def _span(places: np.ndarray, second: np.ndarray, tail: float) -> tuple[float, float]:
    """The range that holds both sides, less a tail of each."""
    sides = np.sort(places[~second]), np.sort(places[second])
    ends = [float(side[at]) for side in sides for at in (int(tail * len(side)), -1 - int(tail * len(side)))]
    return min(ends), max(ends)


@inline
def _excess(peak: float, peak_width: float, valley: float, valley_width: float) -> float:
    """Log likelihood ratio against the valley's being `_DEPTH` times as dense as the peak, or denser."""
    expected = (peak + valley) * _DEPTH * valley_width / (_DEPTH * valley_width + peak_width)
    if valley >= expected:
        return 0.0
    in_valley = valley * math.log(valley / expected) if valley else 0.0
    return in_valley + peak * math.log(peak / (peak + valley - expected))


@kernel
def deepest_valley(counts: np.ndarray) -> tuple[float, float]:
    """The best run of bins with a denser run on each side: the weaker side's evidence, and its middle."""
    bins, total = len(counts), np.append(0, np.cumsum(counts))
    best, middle = 0.0, bins / 2
    for start in range(1, bins - 1):
        for stop in range(start + 1, bins):
            valley, left, right = total[stop] - total[start], 0.0, 0.0
            for a in range(start):
                for b in range(a + 1, start + 1):
                    left = max(left, _excess(total[b] - total[a], b - a, valley, stop - start))
            if left <= best:
                continue
            for a in range(stop, bins):
                for b in range(a + 1, bins + 1):
                    right = max(right, _excess(total[b] - total[a], b - a, valley, stop - start))
            if min(left, right) > best:
                best, middle = min(left, right), (start + stop) / 2
    return best, middle
