"""Lesson 7: from the same random start, a chain that is whole at once and one that grows."""

import numpy as np
from scipy.spatial.distance import cdist

from topoviz import synthetic
from topoviz.figures import scenes
from topoviz.figures.film import Film, View
from topoviz.figures.palette import ACCENT, GROUPS
from topoviz.figures.timeline_film import clocks
from topoviz.geometry.lattice import Lattice
from topoviz.maps.base import TopographicMap
from topoviz.web.pages.learn.lesson import Lesson, methods, rivals, seeds, untrained

_NEURONS = 20
_COLOURS = {"whole": GROUPS[1], "growing": ACCENT}
_SLACK = 0.25  # a step back along the curve that is shorter than this is only the rows' noise


def turns(along: np.ndarray) -> int:
    """How often a chain turns back, given where on the curve each of its neurons lies."""
    count, heading, low, high = -1, 0, along[0], along[0]
    for place in along:
        low, high = min(low, place), max(high, place)
        now = (
            1
            if heading <= 0 and place - low > _SLACK
            else -1
            if heading >= 0 and high - place > _SLACK
            else 0
        )
        if now:
            count, heading, low, high = count + 1, now, place, place
    return max(count, 0)


def _verdict(count: int) -> str:
    return {0: "never turns back", 1: "turns back once", 2: "turns back twice"}.get(
        count, f"turns back {count} times"
    )


def _nets(fitted: TopographicMap, rows: np.ndarray) -> list[tuple[Lattice, np.ndarray]]:
    """Train the map, and keep the net as it had grown in each epoch."""
    nets = []
    fitted.fit(rows, observer=lambda progress: nets.append(progress.net()))
    return nets


def experiment(method: str, seed: str) -> Film:
    rows, along = synthetic.noisy_curve()
    runs, counts, errors = {}, {}, {}
    for name in _COLOURS:
        options = {"grow": name == "growing", "start": "random"}
        fitted = untrained(method, (1, _NEURONS), stop="full", seed=int(seed), options=options)
        runs[name] = _nets(fitted, rows)
        distances = [cdist(rows, net) for _, net in runs[name]]
        counts[name] = [turns(along[each.argmin(axis=0)]) for each in distances]
        errors[name] = [each.min(axis=1).mean() for each in distances]
    box = scenes.box_around(rows, [net for nets in runs.values() for _, net in nets])

    def view(name: str, hint: str) -> View:
        lattices, nets = zip(*runs[name], strict=True)
        chain = [
            scenes.threads(box, lattices, nets, _COLOURS[name]),
            scenes.points(box, nets, _COLOURS[name], 7),
        ]
        return scenes.picture(f"The {name} chain", hint, box, scenes.data_rows(box, rows) + chain)

    views = [
        view("whole", f"All {_NEURONS} neurons from the first epoch."),
        view("growing", "Starts with 2 neurons."),
    ]
    return {
        "rows": [{"title": "", "views": views}],
        "captions": [
            f"Along the curve, the whole chain {_verdict(whole)}. "
            f"The growing one, with {lattice.size} neurons, {_verdict(grown)}."
            for whole, grown, (lattice, _) in zip(*counts.values(), runs["growing"], strict=True)
        ],
        "clocks": clocks(fitted, range(len(runs["whole"]))),
        "tracks": [rivals("Turns back", _COLOURS, counts), rivals("Quantisation error", _COLOURS, errors, 2)],
    }


LESSON = Lesson(
    "Growing",
    "Grow the net, or it may twist",
    (
        "Both chains start from the same random place, and should end up following the curve from one end "
        "to the other.",
        "A whole chain settles wherever its parts happen to land, and no small step can undo a twist. A "
        "chain of two can't twist, and each neuron that is added usually falls in line.",
        "Press Play, then try other starts.",
    ),
    (methods("topoe", "hatom", "iktom"), seeds("Random start")),
    experiment,
)
