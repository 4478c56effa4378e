"""The numbered discs that mark groups, placed so that none hides another or leaves the figure."""

import math
from dataclasses import dataclass

import numpy as np

from topoviz.figures.figure import Trace, marks_at
from topoviz.figures.palette import INK, PAPER, group_colour, legible_on

_LARGEST, _SMALLEST = 17, 13  # pixels; a smaller disc has no room for two digits
_DIAMOND = 1.3  # Plotly draws a diamond this much wider than a circle of the same size
_MOST_COVERED = 0.4  # of the figure
_STEP = 2  # pixels between the places that a disc may take


@dataclass(frozen=True, eq=False)
class Discs:
    """One disc a group. A tentative group's is a diamond, and that of a group with no hill is hollow."""

    neurons: np.ndarray
    tentative: np.ndarray
    no_hill: np.ndarray
    are_modes: bool = True  # False for segments and edited groups

    def traces(self, positions: np.ndarray, box: np.ndarray, pixels: tuple[float, float]) -> list[Trace]:
        """Discs at their neurons' `positions`, or as near as there is room, with a line back.

        `box` holds the corners that their centres must stay within, and `pixels` its least size on screen.
        """
        low, per_unit = box[0], np.divide(pixels, np.maximum(box[1] - box[0], 1e-300))
        room = (pixels[0] + _LARGEST) * (pixels[1] + _LARGEST) * _MOST_COVERED / len(self.neurons)
        size = float(np.clip(math.floor(math.sqrt(room)), _SMALLEST, _LARGEST))
        radii = np.where(self.tentative, _DIAMOND, 1) * size / 2 + 1
        wanted = positions[self.neurons]
        in_pixels = (wanted - low) * per_unit
        placed = spread(in_pixels, radii, pixels)
        drawn = ~np.isnan(placed[:, 0])
        moved = drawn & (placed != in_pixels).any(axis=1)
        at = wanted.astype(float)
        at[moved] = low + placed[moved] / np.where(per_unit > 0, per_unit, np.inf)
        traces = _leaders(wanted[moved], at[moved]) if moved.any() else []
        kinds = {
            "mode" if self.are_modes else "number": ~self.tentative & ~self.no_hill,
            "tentative": self.tentative & ~self.no_hill,
            "no hill": self.no_hill,
        }
        for name, chosen in kinds.items():
            if groups := np.flatnonzero(chosen & drawn).tolist():
                traces.append(self._trace(name, groups, at[groups], size))
        return traces

    def _trace(self, name: str, groups: list[int], at: np.ndarray, size: float) -> Trace:
        colours, hollow = [group_colour(group) for group in groups], name == "no hill"
        marker = {
            "symbol": ["diamond" if self.tentative[group] else "circle" for group in groups],
            "size": size,
            "opacity": 1,
            "color": PAPER if hollow else colours,
            "line": {"color": colours, "width": 2} if hollow else {"color": INK, "width": 1.2},
        }
        font = {
            "color": INK if hollow else [*map(legible_on, colours)],
            "size": round(0.6 * size + 0.5),
            "weight": 700,
        }
        numbers = [str(group + 1) for group in groups]
        return marks_at(
            at, mode="markers+text", name=name, text=numbers, textfont=font, marker=marker, showlegend=False
        )


def spread(points: np.ndarray, radii: np.ndarray, size: tuple[float, float]) -> np.ndarray:
    """Each circle in turn takes the free place nearest its point, from (0, 0) to `size`; NaN if none."""
    across, down = (np.linspace(0, side, math.ceil(side / _STEP) + 1) for side in size)
    places = np.stack(np.meshgrid(across, down), axis=-1).reshape(-1, 2)
    clearance, placed = np.full(len(places), np.inf), np.full(points.shape, np.nan)
    for number, (point, radius) in enumerate(zip(points, radii, strict=True)):
        crowded = (np.hypot(*(placed - point).T) < radii + radius).any()
        if crowded or (np.abs(point.clip(0, size) - point) > 1e-6).any():
            if not len(free := places[clearance >= radius]):
                continue
            point = free[np.hypot(*(free - point).T).argmin()]
        placed[number] = point
        clearance = np.minimum(clearance, np.hypot(*(places - point).T) - radius)
    return placed


def _leaders(starts: np.ndarray, ends: np.ndarray) -> list[Trace]:
    lines = np.stack([starts, ends, np.full(starts.shape, np.nan)], axis=1).reshape(-1, 2)
    return [
        marks_at(lines, mode="lines", line={"color": INK, "width": 1}, showlegend=False),
        marks_at(starts, marker={"color": INK, "size": 4}, showlegend=False),
    ]
