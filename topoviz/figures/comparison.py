"""The pictures and the numbers of maps that are set side by side."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from topoviz._compute.rand_index import adjusted_rand_index
from topoviz.analysis import Analysis
from topoviz.analysis.compare import ComparedMap
from topoviz.figures import more_maps, views
from topoviz.figures.figure import Figure, Trace, marks_at, number
from topoviz.figures.palette import INK, PAPER
from topoviz.training.rules import RULES

STOP_TITLES = {"udl": "UDL", **{name: rule.title for name, rule in RULES.items()}, "full": "The end"}


@dataclass(frozen=True)
class Picture:
    title: str
    hint: str
    draw: Callable[[Analysis], Figure]


def _has_labels(analysis: Analysis) -> bool:
    return analysis.labels is not None and analysis.labels.notna().any()


def _labelled_peaks(analysis: Analysis) -> Figure:
    if not _has_labels(analysis):
        return views.climbing(analysis)
    return more_maps.Labels(analysis, analysis.labels).majority(with_peaks=True)


PICTURES = {
    "dens": Picture("Density (DENS)", "Darker is denser.", views.density),
    "labels": Picture(
        "Peaks (HC-labels)",
        "Discs are peaks. Colours are labels, or groups if there is no label column.",
        _labelled_peaks,
    ),
    "hc": Picture("Groups (HC)", "Numbered discs are groups; rings are further raw peaks.", views.climbing),
    "dl": Picture("Dataloads (DL)", "Darker neurons win more rows; empty ones none.", views.dataloads),
    "mid": Picture("Distances (MID)", "Dark ridges part the groups.", more_maps.mid_matrix),
    "sammon": Picture("Net (Sammon)", "Crossing threads are tangles.", views.sammon_net),
}


def pictures(analysis: Analysis) -> dict[str, Figure]:
    """Every picture, bare: there is no room for a key under each, so its row has a hint instead."""
    drawn = {name: picture.draw(analysis) for name, picture in PICTURES.items()}
    for figure in drawn.values():
        figure["data"] = [trace for trace in figure["data"] if "colorbar" not in trace.get("marker", {})]
        figure["layout"] |= {"showlegend": False, "margin": dict.fromkeys("lrtb", 3)}
    return drawn


def neuron_places(figure: Figure) -> np.ndarray:
    """(neurons, 2): where a figure draws each neuron."""
    trace = next(trace for trace in figure["data"] if trace.get("meta") == "neurons")
    return np.array([trace["x"], trace["y"]], float).T


def row_marks(places: np.ndarray, counts: np.ndarray) -> Trace:
    """A square at each place, whose area is its share of the selected rows."""
    sizes = 5 + 9 * np.sqrt(counts / max(counts.sum(), 1))
    marker = {
        "symbol": "square",
        "size": sizes.round(1).tolist(),
        "color": INK,
        "opacity": 1,
        "line": {"color": PAPER, "width": 1.5},
    }
    return marks_at(places, marker=marker, meta="selected")


def scores(compared: ComparedMap, first: ComparedMap) -> dict[str, Any]:
    """One column of the table."""
    analysis, found = compared.analysis, compared.analysis.finder
    fitted, labels, truth = analysis.map, analysis.labels, more_maps.peak_truth(analysis)
    peaks, tentative = str(len(found.peaks_)), int(found.tentative_.sum())
    if truth:
        true, n_modes = truth
        peaks = f"{true.sum()} of {n_modes} true, {(~true).sum()} false"
    final = fitted.history_.runs[-1]
    column = {
        "Stopped at": f"range {final.ranges[-1]:.2f}" if final.ranges else f"epoch {len(final.dataload_sd)}",
        "Quantisation error": number(analysis.quality["quantisation_error"]),
        "Topographic error": f"{analysis.quality['topographic_error']:.1%}",
        "Dead neurons": f"{(fitted.dataloads_[fitted.alive_] == 0).sum():,} of {fitted.alive_.sum():,}",
        "Raw peaks": peaks,
        "Tested modes": f"{found.n_groups_}{f' ({tentative} tentative)' if tentative else ''}",
        "Agreement with the first map": _agreements(compared, first.basins, first.analysis.rows.group),
    }
    if _has_labels(analysis):
        column["Agreement with the labels"] = _agreements(compared, labels, labels)
    return column | {"Training time": f"{compared.seconds:.2f} s"}


def _agreements(compared: ComparedMap, for_peaks: Any, for_modes: Any) -> str:
    peaks = adjusted_rand_index(compared.basins, for_peaks)
    modes = adjusted_rand_index(compared.analysis.rows.group, for_modes)
    return f"{peaks:.2f} / {modes:.2f}"
