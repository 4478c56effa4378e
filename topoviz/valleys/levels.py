"""The tree over the groups that came back, and the level of it on which a result opens."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from topoviz.valleys import tuning
from topoviz.valleys.graph import Graph
from topoviz.valleys.overlap import came_back, overlap_with_one, overlap_with_parts, shared_rows
from topoviz.valleys.separation import Separation, clearances

# What a merge undoes: a cut that was only imposed, a real but minor part, or a split between main groups.
IMPOSED, MINOR, MAIN = range(3)


class Merge(NamedTuple):
    sets: tuple[int, int]  # a member of each side
    level: int
    recurrence: tuple[float, float]  # the share of resamples in which each side came back


class _Join(NamedTuple):
    a: int
    b: int
    cut: float
    distance: float


def merge_tree(graph: Graph, parts: np.ndarray, found: np.ndarray, placed: np.ndarray) -> list[Merge]:
    """The merges that join all the `parts`, minor ones first. `found` holds the searches' groups.

    What must come back is a part as its rows are `placed`, by the values that they have.
    """
    if not parts.any():
        return []
    clearance, shared = clearances(graph, parts), shared_rows(placed, found, n_sets=parts.max() + 1)
    whole = came_back(overlap_with_one(shared))
    main = _ragged_islands(graph, parts, clearance, whole)
    if main is None:
        main = _without_minor_parts(_joins(graph, parts, clearance, np.zeros(len(clearance))))
    merges, joined = [], np.arange(len(clearance))
    for a, b, _, _ in _joins(graph, parts, clearance, main):
        sides = [joined == joined[side] for side in (a, b)]
        first, second = (_recurrence(side, shared, whole) for side in sides)
        merges.append(Merge((a, b), MINOR if main[a] == main[b] else MAIN, (first, second)))
        joined[sides[1]] = joined[a]
    return merges


def _recurrence(side: np.ndarray, shared: np.ndarray, whole: np.ndarray) -> float:
    """A part must come back whole. A union of parts may come back in any parts."""
    if side.sum() == 1:
        return float(whole[:, side].mean())
    against_rest = np.stack([shared[:, side].sum(axis=1), shared[:, ~side].sum(axis=1)], axis=1)
    return float(came_back(overlap_with_parts(against_rest))[:, 0].mean())


def _joins(graph: Graph, parts: np.ndarray, clearance: np.ndarray, main: np.ndarray) -> list[_Join]:
    """Join the pair with the least size x clearance / cut, within the `main` groups before between them.

    Evidence would be the wrong order: it grows with the rows, so a slight dip in a large group would
    outlast the wide space around a small one.
    """
    apart, clearance = Separation(graph, parts), clearance.copy()
    is_open, joins = ~np.eye(len(main), dtype=bool), []
    for _ in range(len(main) - 1):
        cuts, within = apart.cuts, is_open & (main == main[:, None])
        heights = apart.reduced_sizes * clearance / (cuts + tuning.LEVELS.cut_floor)
        a, b = divmod(int(np.where(within if within.any() else is_open, heights, np.inf).argmin()), len(main))
        joins.append(_Join(a, b, cuts[a, b], apart.distances[a, b]))
        apart.join(a, b)
        clearance[a] = clearance[:, a] = np.minimum(clearance[a], clearance[b])
        is_open[b] = is_open[:, b] = False
    return joins


def _without_minor_parts(joins: list[_Join]) -> np.ndarray:
    """Each part's main group. Minor parts overlap in most columns, and touch far more than is usual here."""
    constants, main = tuning.LEVELS, np.arange(len(joins) + 1)
    usual_cut = np.sort([join.cut for join in joins])[len(joins) // 2] + constants.cut_floor
    holds_several = np.zeros(len(main), bool)
    for a, b, cut, distance in joins:
        is_minor = distance < constants.overlapping and cut > constants.minor_cut * usual_cut
        if is_minor and not holds_several[[a, b]].any():
            main[main == main[b]] = main[a]
        else:
            holds_several[a] = True
    return main


def _ragged_islands(
    graph: Graph, parts: np.ndarray, clearance: np.ndarray, whole: np.ndarray
) -> np.ndarray | None:
    """Each part's island, if several islands break into parts that don't come back together; else None.

    Then the islands are what is plain to see, and how each breaks up is a matter of degree.
    """
    constants = tuning.LEVELS
    spacing = np.exp(np.bincount(parts, np.log(graph.spacing)) / np.bincount(parts))
    tree = linkage(squareform(clearance / np.maximum(spacing, spacing[:, None]), checks=False), "single")
    heights = np.maximum(tree[:, 2], constants.touching)
    jumps = heights[1:] / heights[:-1]
    if not len(jumps) or jumps.max() < constants.island:
        return None
    islands = fcluster(tree, heights[jumps.argmax()], "distance") - 1
    breaks_up = np.bincount(islands) > 1
    is_ragged = whole[:, breaks_up[islands]].all(axis=1).mean() < constants.ragged
    return islands if breaks_up.sum() > 1 and is_ragged else None
