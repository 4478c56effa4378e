"""The groups' borders, to lay over any picture of the lattice."""

import numpy as np

from topoviz.analysis import Analysis
from topoviz.figures.figure import Trace, marks_at
from topoviz.figures.palette import group_colour, legible_on
from topoviz.geometry.lattice import Lattice

# Not the theme's colours, which swap in the dark: the cells beneath them don't.
_DARK, _LIGHT = "#1d2331", "#ffffff"


def borders(lattice: Lattice, labels: np.ndarray) -> np.ndarray:
    """(sides, 2, 2): the ends of each side that the cells of two different groups share."""
    ends = labels[lattice.edges]
    pairs = lattice.positions[lattice.edges[(ends[:, 0] != ends[:, 1]) & (ends >= 0).all(axis=1)]]
    side = 3**-0.5 if lattice.kind == "hex" and not lattice.is_chain else 1
    along = (pairs[:, 1] - pairs[:, 0])[:, ::-1] * [side / 2, -side / 2]
    return np.stack([pairs.mean(axis=1) - along, pairs.mean(axis=1) + along], axis=1)


def border_line(analysis: Analysis, colour: str, width: float) -> Trace:
    sides = borders(analysis.lattice, analysis.groups.neuron_labels)
    points = np.concatenate([sides, np.full((len(sides), 1, 2), np.nan)], axis=1).reshape(-1, 2)
    return marks_at(points, mode="lines", line={"color": colour, "width": width}, showlegend=False)


def outlines(analysis: Analysis) -> list[Trace]:
    """Borders that show on any colour, and each group's number. Nothing for a single group."""
    if len(groups := analysis.groups) < 2:
        return []
    colours = [group_colour(group) for group in range(len(groups))]
    numbers = marks_at(
        analysis.lattice.positions[groups.markers],
        mode="markers+text",
        text=[str(group + 1) for group in range(len(groups))],
        textfont={"color": [*map(legible_on, colours)], "size": 9, "weight": 700},
        marker={
            "size": 14,
            "opacity": 1,
            "color": colours,
            "line": {"color": _LIGHT, "width": 1.2},
        },
        showlegend=False,
    )
    return [border_line(analysis, _LIGHT, 3), border_line(analysis, _DARK, 1.4), numbers]
