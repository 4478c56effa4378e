"""Lesson 6: one map's density under variable and under fixed kernels. The paper's figures 9 and 10."""

import numpy as np

from topoviz.analysis.timeline import Moment
from topoviz.datasets import DATASETS
from topoviz.distances import nearest_rows
from topoviz.figures import matrices, scenes
from topoviz.figures.film import Film, Row, lines
from topoviz.figures.palette import INK, group_colour
from topoviz.figures.plane import Plane
from topoviz.sampling import sample_indices
from topoviz.tables import Preparation
from topoviz.tables.wording import count
from topoviz.web.learn.lesson import Control, Lesson, methods, untrained

_TURN = np.r_[np.linspace(0, 2 * np.pi, 25), np.nan]
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])


def _labelled_rows(data: str) -> tuple[np.ndarray, np.ndarray]:
    if data == "mfeat":
        table = DATASETS[data].load()
        return Preparation.fit(table, DATASETS[data].choices).transform(table).matrix, table[
            "digit"
        ].to_numpy(int)
    labels = np.arange(2000) % 3
    centres, spreads = np.array([[-3, 0], [4, 1.2], [4, -1.2]]), np.array([[2], [0.35], [0.35]])
    return centres[labels] + spreads[labels] * np.random.default_rng(0).standard_normal((2000, 2)), labels


def experiment(data: str, method: str) -> Film:
    rows, labels = _labelled_rows(data)
    fitted, plane, drawn = untrained(method).fit(rows), Plane.of(rows), sample_indices(len(rows), 1000)
    lattice, centres, points = fitted.lattice_, plane.project(fitted.weights_), plane.project(rows[drawn])
    box, n_labels = scenes.box_around(points, [centres]), labels.max() + 1
    neuron_labels = labels[nearest_rows(fitted.space_.encode(rows), fitted.state_.weights, 1)[0][:, 0]]
    noun = "digits" if data == "mfeat" else "groups"
    shown, findings = list[Row](), []
    for kernel in ("variable", "fixed"):
        moment = Moment.of(fitted, rows, None, kernel)
        first = moment.peaks[np.unique(neuron_labels[moment.peaks], return_index=True)[1]]
        further = np.setdiff1d(moment.peaks, first)
        circles = centres[:, None] + fitted.mixture(rows, kernel).widths[:, None, None] * _CIRCLE
        strokes = [
            *scenes.data_rows(box, points, labels[drawn]),
            lines([box.place(circles.reshape(-1, 2))], INK, 0.7, 0.6),
        ]
        kernels = scenes.picture("Kernels", "One circle a neuron, out to one SD.", box, strokes)
        if data == "mfeat":
            kernels["legend"] = {str(digit): group_colour(digit) for digit in range(n_labels)}
        peaks = {f"first in its {noun[:-1]}": [first], "further": [further]}
        views = [
            kernels,
            scenes.density(lattice, moment.log_density[None], matrices.density_shares(moment.log_density)[1]),
            scenes.climbing(lattice, [moment.uphill], neuron_labels, peaks, [fitted.alive_]),
        ]
        shown.append({"title": f"{kernel.title()} kernels", "views": views})
        findings.append(
            f"{kernel.title()} kernels put a peak in {len(first)} of the {n_labels} {noun}, "
            f"with {count(len(further), 'further peak')}."
        )
    return {"rows": shown, "captions": [" ".join(findings)]}


LESSON = Lesson(
    "Kernels",
    "Fixed or variable kernels",
    (
        "To turn a map into a density, a Gaussian kernel is set on each neuron. Both rows show the same "
        "map; only the kernels differ.",
        "A variable kernel is as wide as the distance to its nearest rows: narrow in a crowd, broad where "
        "rows are few. Fixed kernels have one width, which has to serve for both.",
        "A good estimate has one peak in each colour.",
    ),
    (
        Control("data", "Data", {"mfeat": "Digits (Mfeat)", "uneven": "Tight and broad"}),
        methods("batch-som", "som"),
    ),
    experiment,
)
