"""Lesson 4: hill climbing finds peaks in plain noise, and the valley test turns them down."""

import numpy as np

from topoviz import synthetic
from topoviz._util.wording import count
from topoviz.analysis import Settings
from topoviz.density.peaks import summits
from topoviz.figures import evidence, scenes
from topoviz.figures.figure import message
from topoviz.figures.film import Film, View
from topoviz.figures.palette import INK, PAPER
from topoviz.web.pages.learn.lesson import PAPER_SHAPE, Control, Lesson, seeds

_ROWS = 1200
_TRUTHS = {
    "noise": "These rows have no groups at all.",
    "cloud": "These rows are a single cloud.",
    "groups": "These rows come from 3 groups.",
}


def _rows(data: str, seed: int) -> np.ndarray:
    if data == "cloud":
        return np.random.default_rng(seed).standard_normal((_ROWS, 2))
    return (
        synthetic.uniform_noise(seed, _ROWS)
        if data == "noise"
        else synthetic.mixture("3M-2D", seed, _ROWS).rows
    )


def experiment(data: str, seed: str) -> Film:
    rows = _rows(data, int(seed))
    settings = Settings("batch-som", shape=PAPER_SHAPE, seed=int(seed))
    # A map that has stopped at the knee, so that its raw peaks owe nothing to the groups.
    found = settings.build_finder().fit_map(settings.build_map().fit(rows), rows)
    weights, box = found.map_.weights_, scenes.box_around(rows, [rows])

    def coloured(title: str, hint: str, groups: np.ndarray, neurons: np.ndarray, name: str) -> View:
        marks = [
            scenes.points(box, [weights[neurons]], colour, width)
            for colour, width in ((PAPER, 15), (INK, 11))
        ]
        return scenes.picture(title, hint, box, scenes.data_rows(box, rows, groups) + marks) | {
            "legend": {name: INK}
        }

    # The modes' peaks come first, so that a group has one colour in both pictures.
    tops = summits(found.uphill_)
    order = list(dict.fromkeys([*tops[found.modes_], *found.peaks_]))
    basins = np.array([order.index(top) for top in tops])[found.map_.predict(rows)]
    cut = found.regroup(min(max(found.n_groups_, 2), found.max_groups_))
    valleys, noun = cut.valleys(rows), "Group" if found.n_groups_ > 1 else "Would-be group"
    sides = [f"{noun} {number + 1}" for number in range(cut.n_groups_)]
    test: View = {
        "title": "The test: do the rows thin out at a cut?",
        "hint": valleys[0].sentence if valleys else "",
        "figures": [evidence.valley(valleys[0], sides) if valleys else message("There is no cut to test.")],
    }
    views = [
        coloured(
            "Raw peaks",
            "Each row in the colour of the peak it climbs to.",
            basins,
            found.peaks_,
            "raw peak",
        ),
        coloured("Tested groups", "What the evidence supports.", found.labels_, found.modes_, "mode"),
    ]
    peaks, verdict = count(len(found.peaks_), "peak"), found.verdict_.lower()
    caption = f"{_TRUTHS[data]} Hill climbing finds {peaks}. The test finds {verdict}"
    return {"rows": [{"title": "", "views": views}, {"title": "", "views": [test]}], "captions": [caption]}


LESSON = Lesson(
    "Groups in noise",
    "A peak is not yet a group",
    (
        "Random rows are never spread quite evenly, so a density estimate has bumps. Hill climbing reports "
        "each of them as a peak.",
        "So topoviz asks the rows. It counts them along a path from one would-be group to the next, and "
        "keeps the two apart only if the counts dip by more than chance.",
        "Draw other samples. Peaks that are chance move about; real groups stay.",
    ),
    (
        Control("data", "Data", {"noise": "Noise", "cloud": "One cloud", "groups": "3 groups"}),
        seeds("Sample"),
    ),
    experiment,
)
