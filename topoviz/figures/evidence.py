"""Why the groups are what they are: the merge tree, and the histogram across a valley."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from topoviz.density.grouping import Branch
from topoviz.density.valley import Valley
from topoviz.figures.base import Figure, compact, figure, text
from topoviz.figures.palette import CLEAR, INK, PAPER, WARNING, group_colour

_MOST_LABELLED = 12


def merge_tree(tree: Sequence[Branch], names: Sequence[str]) -> Figure:
    """The finest groups along the foot, joined across ever stronger valleys, and cut into `names`."""
    leaves = _leaves_in_order(tree)
    x = {leaf: float(place) for place, leaf in enumerate(leaves)}
    forks: dict[tuple[int, bool], list[tuple[float | None, float | None]]] = defaultdict(list)
    joins = range(len(leaves), len(tree))
    for node in joins:
        left, right, height, strength, _, group = tree[node]
        x[node] = (x[left] + x[right]) / 2
        fork = [
            (x[left], tree[left].height),
            (x[left], height),
            (x[right], height),
            (x[right], tree[right].height),
        ]
        forks[group, strength in ("strong", "clear")] += [*fork, (None, None)]
    lines = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": [point[0] for point in points],
            "y": [point[1] for point in points],
            "line": {"color": INK if group < 0 else group_colour(group), "width": 2.2 if firm else 1.4}
            | {"dash": "solid" if firm or group >= 0 else "dot"},
            "hoverinfo": "skip",
        }
        for (group, firm), points in forks.items()
    ]
    feet = {
        "type": "scatter",
        "mode": "markers",
        "x": list(range(len(leaves))),
        "y": [0] * len(leaves),
        "marker": {"color": [group_colour(tree[leaf].group) for leaf in leaves], "size": 10},
        "hovertext": [f"{tree[leaf].n_rows:,} rows of {text(names[tree[leaf].group])}" for leaf in leaves],
        "hoverinfo": "text",
        "cliponaxis": False,
    }
    worded = [node for node in joins if tree[node].strength != "none" or tree[node].group < 0]
    strengths = [
        {"x": x[node], "y": tree[node].height, "text": tree[node].strength.replace("none", "no evidence")}
        | {"showarrow": False, "bgcolor": PAPER, "font": {"color": INK, "size": 11}}
        for node in worded[-_MOST_LABELLED:]
    ]
    cut = len(leaves) - len(names) + 0.5
    across = {"xref": "paper", "x0": 0, "x1": 1, "y0": cut, "y1": cut}
    label = {"xref": "paper", "x": 0, "xanchor": "left", "y": cut, "yanchor": "bottom", "showarrow": False}
    middles = [
        np.mean([x[leaf] for leaf in leaves if tree[leaf].group == group]) for group in range(len(names))
    ]
    return figure(
        [*lines, feet],
        xaxis={"tickvals": middles, "ticktext": [text(name, 16) for name in names], "showgrid": False}
        | {"range": [-0.8, len(leaves) - 0.5], "fixedrange": True, "ticklen": 4, "tickcolor": CLEAR},
        yaxis={"visible": False, "range": [-0.04 * len(leaves), len(leaves) * 1.04], "fixedrange": True},
        shapes=[{"type": "line", "line": {"color": WARNING, "width": 1.2, "dash": "dash"}} | across],
        annotations=[*strengths, label | {"text": "cut", "font": {"color": WARNING}}],
        margin={"l": 6, "b": 24},
    )


def valley(found: Valley, names: Sequence[str]) -> Figure:
    """Two groups' rows, stacked, along the path from one to the other."""
    middles = compact((found.edges[:-1] + found.edges[1:]) / 2)
    bars = [
        {
            "type": "bar",
            "x": middles,
            "y": counts.tolist(),
            "name": text(names[group], 24),
            "marker": {"color": group_colour(group)},
            "hoverinfo": "y+name",
        }
        for group, counts in zip(found.groups, found.counts, strict=True)
    ]
    along = {"text": "Along the path from one group to the other"}
    return figure(
        bars,
        barmode="stack",
        bargap=0.08,
        showlegend=True,
        legend={"traceorder": "normal"},
        xaxis={"title": along, "showticklabels": False, "fixedrange": True},
        yaxis={"title": {"text": "Rows"}, "fixedrange": True},
    )


def _leaves_in_order(tree: Sequence[Branch]) -> list[int]:
    leaves, waiting = [], [len(tree) - 1]
    while waiting:
        branch = tree[node := waiting.pop()]
        if branch.left < 0:
            leaves.append(node)
        else:
            waiting += [branch.right, branch.left]
    return leaves
