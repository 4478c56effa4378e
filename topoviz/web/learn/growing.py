"""Lesson 7: from the same random start, a chain that is whole at once and one that grows."""

from collections.abc import Mapping

import numpy as np
from scipy.spatial.distance import cdist

from topoviz import synthetic
from topoviz.figures import scenes
from topoviz.figures.film import Film, View, track
from topoviz.figures.palette import ACCENT, GROUPS, INK
from topoviz.figures.timeline import clocks
from topoviz.lattice import Lattice
from topoviz.web.learn.lesson import Lesson, methods, seeds, untrained

_NEURONS = 20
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


def experiment(method: str, seed: str) -> Film:
    rows, along = synthetic.noisy_curve()
    runs, counts, errors = {}, {}, {}
    for grow in (False, True):
        nets = list[tuple[Lattice, np.ndarray]]()
        options = {"grow": grow, "start": "random"}
        fitted = untrained(method, (1, _NEURONS), stop="full", seed=int(seed), options=options)
        fitted.fit(rows, observer=lambda progress, nets=nets: nets.append(progress.net()))
        runs[grow] = nets
        counts[grow] = [turns(along[cdist(net, rows).argmin(axis=1)]) for _, net in nets]
        errors[grow] = [cdist(rows, net).min(axis=1).mean() for _, net in nets]
    box = scenes.box_around(rows, [net for nets in runs.values() for _, net in nets])

    def view(title: str, hint: str, grow: bool, colour: str) -> View:
        lattices, nets = zip(*runs[grow], strict=True)
        chain = [scenes.threads(box, lattices, nets, colour), scenes.points(box, nets, colour, 7)]
        first = scenes.points(box, [net[:1] for net in nets], INK, 10)
        strokes = [*scenes.data_rows(box, rows), *chain, first]
        return scenes.picture(title, hint, box, strokes) | {"legend": {"first neuron": INK}}

    views = [
        view("Whole at once", f"All {_NEURONS} neurons from the first epoch.", False, GROUPS[1]),
        view("Growing", "Starts with 2 neurons.", True, ACCENT),
    ]

    def series(values: Mapping[bool, object]) -> list[tuple[str, str, object]]:
        return [("whole", GROUPS[1], values[False]), ("growing", ACCENT, values[True])]

    return {
        "rows": [{"title": "", "views": views}],
        "captions": [
            f"Along the curve, the whole chain {_verdict(whole)}. "
            f"The growing one, with {lattice.size} neurons, {_verdict(grown)}."
            for whole, grown, (lattice, _) in zip(counts[False], counts[True], runs[True], strict=True)
        ],
        "clocks": clocks(fitted, range(len(runs[True]))),
        "tracks": [
            track("Turns back", series(counts), reading="{:.0f}".format, from_zero=True),
            track("Quantisation error", series(errors), reading="{:.2f}".format, from_zero=True),
        ],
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
