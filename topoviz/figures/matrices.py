"""The paper's three main matrices: density (DENS), hill climbing (HC) and dataloads (DL)."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import rankdata

from topoviz._util.wording import numbered_group
from topoviz.density.peaks import summits
from topoviz.figures.cells import cells, heatmap
from topoviz.figures.figure import Figure, Trace, compact, number, text
from topoviz.figures.palette import INK, MUTED, PAPER, group_colour, translucent
from topoviz.geometry.lattice import Lattice

_MOST_LINEAR_SPREAD = np.log(4)  # from the median to the top; beyond it the lesser hills look blank
_KEY = {"raw peak": "○ raw peak", "mode": "● mode", "tentative": "◆ tentative"}
_MOST_CLIMB_LINES = 1000


def density(
    lattice: Lattice, log_density: np.ndarray, *, grey: bool = False, alive: np.ndarray | None = None
) -> Figure:
    """DENS: darker is denser."""
    shares, ranked = density_shares(log_density, alive)
    return heatmap(
        lattice,
        shares,
        "Density",
        scale="grey" if grey else "density",
        limits=(0, 1),
        ends=("sparse", "dense (rank)" if ranked else "dense"),
        tips=[f"Log density {number(value)}" for value in log_density],
        alive=alive,
    )


def density_shares(
    log_density: np.ndarray, alive: np.ndarray | None = None, ranked: bool | None = None
) -> tuple[np.ndarray, bool]:
    """Each neuron's shade from 0 to 1, and whether it goes by rank, as it must in wide data."""
    known = np.where(np.isfinite(log_density) & (True if alive is None else alive), log_density, np.nan)
    top = np.nanmax(known)
    if ranked is None:
        ranked = top - np.nanmedian(known) >= _MOST_LINEAR_SPREAD
    if not ranked:
        return np.exp(known - top), False
    ranks = rankdata(known, nan_policy="omit")
    return ranks / np.nanmax(ranks), True


def dataloads(
    lattice: Lattice, loads: np.ndarray, *, most: float | None = None, alive: np.ndarray | None = None
) -> Figure:
    """DL: how many rows each neuron wins. A neuron that wins none is an empty cell."""
    return heatmap(
        lattice,
        np.where(loads > 0, loads, np.nan),
        "Rows",
        scale="load",
        limits=(1, most or loads.max()),
        tips=[f"{load:,.0f} row{'' if load == 1 else 's'}" for load in loads],
        alive=alive,
    )


def climbing(
    lattice: Lattice,
    uphill: np.ndarray,
    peaks: np.ndarray,
    modes: np.ndarray | None = None,
    groups: np.ndarray | None = None,
    *,
    names: Sequence[str] = (),
    tentative: np.ndarray | None = None,
    alive: np.ndarray | None = None,
) -> Figure:
    """HC: each neuron's climb, the raw peaks as rings, and the tested modes as numbered discs.

    `groups` is each neuron's group. Without `modes` and `groups`, every raw peak colours its own basin.
    """
    if modes is None or groups is None:
        place = np.full(lattice.size, -1)
        place[peaks] = np.arange(len(peaks))
        groups = place[summits(uphill)]
        modes, names = np.array([], dtype=int), [f"Climbs to peak {i + 1}" for i in range(len(peaks))]
    names = names or [numbered_group(group) for group in range(len(modes))]
    tips = [text(names[group]) if group >= 0 else "" for group in groups]
    for peak in peaks:
        tips[peak] += ", raw peak"
    for mode in modes:
        tips[mode] += ", mode"
    marks = [
        lines_through(lattice.positions, climb_strands(uphill), MUTED, 1, 0.55),
        peak_rings(lattice.positions[np.setdiff1d(peaks, modes)], "raw peak"),
        *mode_discs(lattice.positions[modes], tentative),
    ]
    tints = [translucent(group_colour(group), 0.5) for group in groups]
    drawn = cells(lattice, tints, tips, alive=alive, marks=marks)
    # One line of text, where a legend would wrap and be cut off.
    key = "  ".join(_KEY[mark["name"]] for mark in marks if mark.get("name") and mark["x"])
    below: dict[str, object] = {
        "xref": "paper",
        "yref": "paper",
        "x": 0.5,
        "y": 0,
        "yanchor": "top",
        "yshift": -6,
    }
    drawn["layout"]["annotations"] = [below | {"text": key, "showarrow": False, "font": {"size": 10}}]
    drawn["layout"]["meta"] |= {"shape": lattice.shape, "uphill": uphill.tolist(), "groups": groups.tolist()}
    return drawn


def peak_rings(positions: np.ndarray, name: str, colour: str = INK, symbol: str = "circle") -> Trace:
    marker = {"symbol": symbol, "size": 9, "color": PAPER, "line": {"color": colour, "width": 1.8}}
    return marks_at(positions, name=name, marker=marker)


def mode_discs(positions: np.ndarray, tentative: np.ndarray | None = None) -> list[Trace]:
    """A numbered disc in each group's colour; a diamond if it is tentative."""
    weak = np.zeros(len(positions), dtype=bool) if tentative is None else np.asarray(tentative)
    traces = []
    for name, chosen, symbol in (("mode", ~weak, "circle"), ("tentative", weak, "diamond")):
        groups = np.flatnonzero(chosen).tolist()
        marker = {"symbol": symbol, "size": 19, "color": [group_colour(group) for group in groups]}
        if groups:
            traces.append(
                marks_at(
                    positions[groups],
                    mode="markers+text",
                    name=name,
                    text=[str(group + 1) for group in groups],
                    textfont={"color": "#ffffff", "size": 11, "weight": 700},
                    marker=marker | {"opacity": 1, "line": {"color": INK, "width": 1.5}},
                )
            )
    return traces


def marks_at(positions: np.ndarray, **style: object) -> Trace:
    """Points that decorate a figure and take no part in hovering."""
    points = {"x": compact(positions[:, 0]), "y": compact(positions[:, 1])}
    return {"type": "scatter", "mode": "markers", "hoverinfo": "skip", "cliponaxis": False} | points | style


def climb_strands(uphill: np.ndarray) -> list[int]:
    """Every step of every climb, joined into a few lines of neurons that are parted by -1."""
    if len(uphill) > _MOST_CLIMB_LINES:
        return []
    drawn = uphill == np.arange(len(uphill))
    path = []
    for neuron in np.setdiff1d(np.flatnonzero(~drawn), uphill).tolist():
        while not drawn[neuron]:
            drawn[neuron] = True
            path.append(neuron)
            neuron = int(uphill[neuron])
        path += [neuron, -1]
    return path


def lines_through(
    positions: np.ndarray, strands: list[int], colour: str, width: float, opacity: float
) -> Trace:
    points = np.vstack([positions, [np.nan, np.nan]])[strands]
    line = {"color": colour, "width": width, "simplify": False}
    return marks_at(points, mode="lines", line=line, opacity=opacity, showlegend=False, cliponaxis=True)
