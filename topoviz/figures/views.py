"""The main views of an analysis."""

from functools import lru_cache

import numpy as np

from topoviz.analysis import Analysis
from topoviz.figures import matrices, net
from topoviz.figures.curve import dataload_curve
from topoviz.figures.figure import Figure, compact
from topoviz.figures.plane import Plane, rows_to_draw

_MOST_MARKED_ROWS = 600


def curve(analysis: Analysis) -> Figure:
    fitted = analysis.map
    if analysis.settings.frame is None:
        return dataload_curve(fitted.history_)
    frame, schedule = fitted.stop_frame_, fitted.schedule_
    taken = schedule.range_at(fitted.plan_.points[frame]) if schedule.has_range else frame + 1
    return dataload_curve(fitted.history_, taken)


def density(analysis: Analysis, grey: bool = False) -> Figure:
    return matrices.density(
        analysis.lattice, analysis.finder.log_density_, grey=grey, alive=analysis.map.alive_
    )


def climbing(analysis: Analysis) -> Figure:
    found, groups = analysis.finder, analysis.groups
    return matrices.climbing(
        analysis.lattice,
        found.uphill_,
        found.peaks_,
        groups.markers,
        groups.neuron_labels,
        names=analysis.group_names,
        tentative=groups.tentative,
        alive=analysis.map.alive_,
    )


def dataloads(analysis: Analysis) -> Figure:
    return matrices.dataloads(analysis.lattice, analysis.map.dataloads_, alive=analysis.map.alive_)


def sammon_net(analysis: Analysis) -> Figure:
    groups = analysis.groups
    modes = matrices.mode_discs(analysis.sammon[groups.markers], groups.tentative)
    return net.sammon_net(
        analysis.lattice, analysis.sammon, groups.neuron_labels, alive=analysis.map.alive_, marks=modes
    )


class DataSpace:
    """An analysis seen in the plane of two of its features, or by default in the widest plane."""

    def __init__(self, analysis: Analysis, columns: tuple[int, ...] | None = None) -> None:
        self.analysis = analysis
        self.plane = Plane.of(analysis.matrix, analysis.preparation, columns)
        self.drawn = rows_to_draw(analysis.matrix.shape, net.MOST_ROWS)
        self.rows = self.plane.project(analysis.matrix[self.drawn])
        self.weights = self.plane.project(analysis.map.weights_)

    def figure(self, through: int | None = None) -> Figure:
        """With isolines of the whole density, or of the slice `through` a neuron."""
        analysis, found, groups = self.analysis, self.analysis.finder, self.analysis.groups
        return net.data_space(
            self.plane,
            analysis.lattice,
            self.weights,
            self.rows,
            analysis.rows.group[self.drawn],
            mixture=found.mixture_,
            through=None if through is None else analysis.map.weights_[through],
            alive=analysis.map.alive_,
            marks=matrices.mode_discs(self.plane.shown(self.weights[groups.markers]), groups.tentative),
        )

    def marks(self, neurons: list[int], rows: np.ndarray) -> dict[str, dict[str, list[float]]]:
        """What assets/overlay.js adds for a selection: its rows, and a single neuron's kernel out to 2 SD."""
        rows = rows[rows_to_draw((len(rows), self.analysis.matrix.shape[1]), _MOST_MARKED_ROWS)]
        marks = {"rows": self.plane.project(self.analysis.matrix[rows])}
        if len(neurons) == 1:
            turn = np.linspace(0, 2 * np.pi, 49)
            circle = np.column_stack([np.cos(turn), np.sin(turn) * (not self.plane.is_line)])
            radius = 2 * self.analysis.finder.mixture_.widths[neurons[0]]
            marks["kernel"] = self.weights[neurons[0]] + radius * circle
        shown = {kind: self.plane.shown(at[np.isfinite(at).all(axis=1)]) for kind, at in marks.items()}
        return {kind: {"x": compact(at[:, 0]), "y": compact(at[:, 1])} for kind, at in shown.items()}


@lru_cache(maxsize=8)
def seen_in(analysis: Analysis, columns: tuple[int, ...] | None = None) -> DataSpace:
    """Cached, since every change of selection asks for it again."""
    return DataSpace(analysis, columns)


def data_space(analysis: Analysis) -> Figure:
    return seen_in(analysis).figure()
