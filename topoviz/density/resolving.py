"""How a map comes to show the groups. They set its size and its stop, and nothing else."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass

import numpy as np

from topoviz._compute.distances import k_nearest, nearest_rows
from topoviz.density.peaks import climb_density
from topoviz.geometry.lattice import suggest_shape
from topoviz.maps.base import StopChoice, TopographicMap
from topoviz.quality import WELL_ORDERED

# What a frame is charged, beside the share of the groups that have no hill.
_PER_FURTHER_PEAK = 0.05
_PER_STRAY_SHARE, _FREE_STRAY_SHARE = 3.0, 0.01
_PER_DISORDER = 10.0
_WORTH_WAITING = 0.01  # a later frame must be better by this much

_SIDE_PER_GROUP = 7  # three groups have room on the paper's 14x14 map
_FINEST = 1.5
_WORK = 10_000_000  # rows x columns, over all the frames that are judged
_FEWEST_FRAMES, _MOST_FRAMES = 4, 20


@dataclass(frozen=True)
class Resolution:
    """How well one map shows the groups."""

    groups: int
    hills: int  # groups in whose cells a climb ends
    further_peaks: int
    stray_share: float  # of the rows: those in a cell that another group leads
    topographic_error: float

    @classmethod
    def of(
        cls, fitted: TopographicMap, rows: np.ndarray, labels: np.ndarray, kernel: str, climb: str
    ) -> Resolution:
        """`rows` are in the working space."""
        weights, n_groups = fitted.state_.weights, int(labels.max()) + 1
        pairs = k_nearest(rows, weights, min(2, int(fitted.alive_.sum())), fitted.alive_)[0]
        winners = pairs[:, 0]
        counts = np.bincount(winners * n_groups + labels, minlength=len(weights) * n_groups)
        counts = counts.reshape(-1, n_groups)
        peaks = climb_density(fitted, fitted.encoded_mixture(rows, kernel), climb)[2]
        owners = counts[peaks].argmax(axis=1)
        if (empty := ~counts[peaks].any(axis=1)).any():
            owners[empty] = labels[nearest_rows(rows, weights[peaks[empty]], 1)[0][:, 0]]
        hills, strays = len(np.unique(owners)), 1 - counts.max(axis=1).sum() / len(rows)
        error = 1 - fitted.lattice_.are_neighbours(winners, pairs[:, -1]).mean()
        return cls(n_groups, hills, len(peaks) - hills, float(strays), float(error))

    @property
    def shortfall(self) -> float:
        """What more training can mend."""
        strays = max(self.stray_share - _FREE_STRAY_SHARE, 0)
        return 1 - self.hills / self.groups + _PER_STRAY_SHARE * strays

    @property
    def overfit(self) -> float:
        """What more training makes worse."""
        disorder = max(self.topographic_error - WELL_ORDERED, 0)
        return _PER_FURTHER_PEAK * self.further_peaks + _PER_DISORDER * disorder

    @property
    def cost(self) -> float:
        return self.shortfall + self.overfit


def first_resolving(frames: Iterator[tuple[int, Resolution]]) -> tuple[int, Resolution]:
    """The earliest frame that no later one clearly betters. It reads no further than it must."""
    chosen, best = next(frames)
    while best.cost > _WORTH_WAITING and (following := next(frames, None)):
        if following[1].cost < best.cost - _WORTH_WAITING:
            chosen, best = following
        elif following[1].overfit > 2 * best.cost + _PER_FURTHER_PEAK:
            break
    return chosen, best


def shape_for(n_rows: int, n_columns: int, n_groups: int) -> tuple[int, int]:
    """The usual shape, made finer if the groups are too many for each to have a hill and a valley."""
    fineness = _SIDE_PER_GROUP * (n_groups - 1) / suggest_shape(n_rows)[0]
    return suggest_shape(n_rows, n_columns, min(max(fineness, 1), _FINEST))


def resolving_stop(
    rows: np.ndarray, labels: np.ndarray, kernel: str = "variable", climb: str = "lattice"
) -> StopChoice | None:
    """For a map's `fit`: stop where it first resolves the groups of these rows, in its working space."""

    def choose(
        window: range, frames: Callable[[Container[int]], Iterator[TopographicMap]]
    ) -> tuple[int, str]:
        affordable = int(np.clip(_WORK / rows.size, _FEWEST_FRAMES, _MOST_FRAMES))
        wanted = np.linspace(window[0], window[-1], affordable).round().astype(int).tolist()
        chosen, best = first_resolving(
            (frame.stop_frame_, Resolution.of(frame, rows, labels, kernel, climb)) for frame in frames(wanted)
        )
        how = "first" if best.hills == best.groups else "best"
        return chosen, f"past the knee, where the map {how} resolves the groups"

    return choose if labels.any() else None
