"""Lesson 5: how evenly a SOM and kMER share out the rows."""

import numpy as np

from topoviz import synthetic
from topoviz.figures import scenes
from topoviz.figures.film import Film, Row
from topoviz.figures.net import MOST_ROWS
from topoviz.figures.palette import ACCENT, GROUPS, WARNING
from topoviz.figures.plane import Plane
from topoviz.figures.timeline_film import clocks
from topoviz.training.history import equiprobable_sd
from topoviz.web.pages.learn.lesson import Control, Lesson, rivals, seeds, untrained

_COLOURS = {"SOM": ACCENT, "kMER": GROUPS[2]}


def experiment(data: str, seed: str) -> Film:
    rows = synthetic.mixture(data, int(seed)).rows
    plane, loads, shown = Plane.of(rows), {}, list[Row]()
    for method in _COLOURS:
        fitted = untrained(method.lower(), stop="full", epochs=30, seed=int(seed)).fit(rows)
        frames, lattice = list(fitted.timeline(rows)), fitted.lattice_
        nets = [plane.project(frame.weights_) for frame in frames]
        loads[method] = np.array([frame.dataloads_ for frame in frames])
        dead = [net[load == 0] for net, load in zip(nets, loads[method], strict=True)]
        among_rows = scenes.data_space(lattice, nets, plane.project(rows[:MOST_ROWS]), marked=dead)
        views = [
            among_rows | {"legend": {"dead neuron": WARNING}, "hint": ""},
            scenes.dataloads(lattice, loads[method], 3 * len(rows) / lattice.size) | {"hint": ""},
        ]
        shown.append({"title": method, "views": views})
    n_dead = {method: (each == 0).sum(axis=1) for method, each in loads.items()}
    spreads = {method: each.std(axis=1) for method, each in loads.items()}
    by_chance = equiprobable_sd(len(rows), lattice.size)

    return {
        "rows": shown,
        "captions": [
            f"Of {lattice.size} neurons, the SOM leaves {n_dead['SOM'][frame]} dead and kMER "
            f"{n_dead['kMER'][frame]}. "
            f"The loads have an SD of {spreads['SOM'][frame]:.1f} and {spreads['kMER'][frame]:.1f} rows; "
            f"an equiprobable map's would be {by_chance:.1f}."
            for frame in range(len(frames))
        ],
        "clocks": clocks(fitted, range(len(frames))),
        "tracks": [rivals("Dead neurons", _COLOURS, n_dead), rivals("Dataload SD", _COLOURS, spreads, 1)],
    }


LESSON = Lesson(
    "Dead neurons",
    "Does every neuron do its share?",
    (
        "A neuron that wins no row is dead. A SOM moves each neuron to a mean of rows, and the mean of two "
        "groups lies in the empty space between them.",
        "kMER aims at an equiprobable map, in which every neuron is active equally often. It moves each "
        "neuron to a median, which stays among the rows.",
        "Drag back through the training and compare the two.",
    ),
    (Control("data", "Data", {name: name for name in ("7M-5D", "3M-2D", "5M-50D")}), seeds("Sample")),
    experiment,
)
