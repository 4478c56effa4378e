"""A valley between two groups: the histogram across it, and its strength in words."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

# The least evidence, a log likelihood ratio less what searching gains by chance, that earns each word.
STRENGTHS = {"strong": 15.0, "clear": 5.0, "tentative": 2.0, "none": -math.inf}
SMALLEST_GROUP = 5
_MEANINGS = {
    "strong": "Strong evidence: far fewer rows lie between these groups than chance allows.",
    "clear": "Clear evidence: fewer rows lie between these groups than chance would leave.",
    "tentative": "Tentative: the rows thin out between these groups, but chance could have done that.",
    "none": "No evidence: the rows don't thin out between these groups by more than chance.",
}


def strength_of(evidence: float) -> str:
    """The key of `STRENGTHS` that this evidence earns."""
    return next(word for word, least in STRENGTHS.items() if evidence >= least)


@dataclass(frozen=True, eq=False)
class Crossing:
    """Each row's place on a path between two sides, with the boundary at 0, and the evidence of a valley."""

    places: np.ndarray
    evidence: float

    @property
    def second(self) -> np.ndarray:
        """Which rows lie beyond the boundary."""
        return self.places > 0


def smaller_side(second: np.ndarray) -> int:
    """How many rows the smaller of two sides holds."""
    count = int(np.count_nonzero(second))
    return min(count, len(second) - count)


@dataclass(frozen=True, eq=False)
class Valley:
    """The rows of two neighbouring groups, counted along a path from the first to the second."""

    groups: tuple[int, int]
    edges: np.ndarray  # (bins + 1,) in no particular unit, with the boundary at 0
    counts: np.ndarray  # (2, bins): each group's rows; of a large table, those in the sample
    evidence: float

    @classmethod
    def of(cls, groups: tuple[int, int], crossing: Crossing, second: np.ndarray) -> Valley:
        """The histogram of a crossing, where `second` marks the rows of the second group."""
        sides = crossing.places[~second], crossing.places[second]
        ends = np.array([np.quantile(side, [0.005, 0.995], method="nearest") for side in sides])
        bins = int(np.clip(1.5 * math.sqrt(len(second)), 8, 40))
        edges = np.histogram_bin_edges(ends, bins)
        counts = np.array([np.histogram(side.clip(edges[0], edges[-1]), edges)[0] for side in sides])
        return cls(groups, edges, counts, max(crossing.evidence, 0.0))

    @property
    def strength(self) -> str:
        return strength_of(self.evidence)

    @property
    def sentence(self) -> str:
        return _MEANINGS[self.strength]
