"""The figures of docs/paper.md, each from seed 0."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy.stats import rankdata

from benchmarks.paper_trials import MFEAT, Trial, trial
from topoviz import synthetic
from topoviz.geometry.lattice import Lattice
from topoviz.geometry.sammon import sammon
from topoviz.maps.registry import METHODS
from topoviz.quality import mid_matrix

BLUE, ORANGE = "#0072b2", "#e69f00"
TRUE = "#56b4e9"


def draw_all(false_peaks: dict[str, list[float]], folder: Path) -> None:
    figures = {
        "false-peaks": _false_peaks(false_peaks),
        "densities": _densities(),
        "overfitting": _overfitting(),
        "views": _views(),
        "curve": _curve(),
    }
    for name, figure in figures.items():
        figure.savefig(folder / f"paper-{name}.png", dpi=100)


def _panels(rows: int, columns: int, side: float) -> tuple[Figure, np.ndarray]:
    figure = Figure((columns * side + 0.3, rows * side + 0.3), layout="constrained")
    return figure, figure.subplots(rows, columns, subplot_kw={"xticks": [], "yticks": []})


def _matrix(axes: Axes, run: Trial, values: np.ndarray) -> None:
    axes.imshow(values.reshape(run.map.lattice_.shape), cmap="Greys")


def _density(axes: Axes, run: Trial) -> None:
    """DENS by rank, as in high dimension nothing else shows, with the peaks on it."""
    _matrix(axes, run, rankdata(run.log_density))
    for chosen, colour, marker in [(run.true, TRUE, "o"), (~run.true, ORANGE, "X")]:
        x, y = run.map.lattice_.positions[run.peaks[chosen]].T
        axes.scatter(x, y, 45, colour, marker=marker, linewidths=0, clip_on=False, zorder=3)


def _net(axes: Axes, points: np.ndarray, lattice: Lattice, width: float = 0.6) -> None:
    axes.add_collection(LineCollection(list(points[lattice.edges]), colors=BLUE, linewidths=width))
    axes.autoscale()


def _false_peaks(false_peaks: dict[str, list[float]]) -> Figure:
    figure = Figure((8, 3.4), layout="constrained")
    axes, at = figure.subplots(), np.arange(len(false_peaks))
    stopped, full = np.transpose(list(false_peaks.values()))
    axes.bar_label(axes.bar(at - 0.2, stopped, 0.4, color=BLUE, label="Stopped by UDL"), fmt="%.1f")
    axes.bar_label(axes.bar(at + 0.2, full, 0.4, color=ORANGE, label="Trained to the end"), fmt="%.1f")
    axes.set_xticks(at, list(false_peaks))
    axes.set_ylabel("False peaks a run")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    return figure


def _densities() -> Figure:
    sets = [*synthetic.MIXTURES, MFEAT]
    figure, panels = _panels(len(sets), len(METHODS), 1.3)
    for row, data in zip(panels, sets, strict=True):
        row[0].set_ylabel(data)
        for axes, name in zip(row, METHODS, strict=True):
            _density(axes, trial(data, name))
    for axes, method in zip(panels[0], METHODS.values(), strict=True):
        axes.set_title(method.title, size=10)
    return figure


def _overfitting() -> Figure:
    figure, panels = _panels(3, 4, 2.1)
    cases = [(name, stop) for name in ("kmer", "gtm") for stop in ("udl", "full")]
    for (net, loads, density), (name, stop) in zip(panels.T, cases, strict=True):
        run = trial("2M-10D", name, stop=stop)
        net.set_title(
            f"{METHODS[name].title}, {'at the UDL stop' if stop == 'udl' else 'at the end'}", size=10
        )
        _net(net, sammon(run.map.weights_, run.map.lattice_)[0], run.map.lattice_)
        net.invert_yaxis()
        _matrix(loads, run, run.map.dataloads_)
        _density(density, run)
    for axes, label in zip(panels[:, 0], ["Sammon net", "Dataloads (DL)", "Density and peaks"], strict=True):
        axes.set_ylabel(label)
    return figure


def _views() -> Figure:
    figure, panels = _panels(2, 4, 2.3)
    for (isolines, origin, gaps, fixed), name in zip(panels, ("kmer", "gtm"), strict=True):
        isolines.set_ylabel(METHODS[name].title)
        run = trial("3M-2D", name)
        xs, ys = np.linspace(run.rows.min(axis=0), run.rows.max(axis=0), 120).T
        isolines.scatter(*run.rows.T, 2, "0.75", linewidths=0)
        isolines.contour(
            xs, ys, run.map.mixture(run.rows).plane(np.eye(2), xs, ys), 5, colors=ORANGE, linewidths=1
        )
        _net(isolines, run.map.weights_, run.map.lattice_, 0.4)
        run = trial("1M-50D", name)
        _matrix(origin, run, np.linalg.norm(run.map.weights_, axis=1))
        run = trial("5M-50D", name)
        _matrix(gaps, run, mid_matrix(run.map.weights_, run.map.lattice_))
        _density(fixed, trial("5M-50D", name, kernel="fixed"))
    titles = ["3M-2D: net and isolines", "1M-50D: DPO", "5M-50D: MID", "5M-50D: fixed kernel"]
    for axes, title in zip(panels[0], titles, strict=True):
        axes.set_title(title, size=10)
    return figure


def _curve() -> Figure:
    rows = synthetic.noisy_curve()[0]
    maps = {"ToPoE": {}, "M-HaToM": {"driven": "model"}, "D-HaToM": {"driven": "data"}, "IKToM": {}}
    starts = {
        "Defaults": {},
        "Random start": {"start": "random", "grow": False},
        "Random start, grown": {"start": "random", "grow": True},
    }
    figure, panels = _panels(len(starts), len(maps), 2.0)
    for row, (label, start) in zip(panels, starts.items(), strict=True):
        row[0].set_ylabel(label)
        for axes, (title, own) in zip(row, maps.items(), strict=True):
            estimator = METHODS[title.split("-")[-1].lower()].estimator
            fitted = estimator(shape=(1, 20), random_state=0, **own, **start).fit(rows)
            axes.scatter(*rows.T, 5, "0.75", linewidths=0)
            axes.plot(*fitted.weights_.T, ".-", color=BLUE)
    for axes, title in zip(panels[0], maps, strict=True):
        axes.set_title(title, size=10)
    return figure
