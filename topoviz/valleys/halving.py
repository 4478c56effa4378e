"""Cutting groups into cells by repeated 2-means: finer cuts for those who ask, and then the anchors."""

import numpy as np

from topoviz._compute.simd import compiled
from topoviz.valleys import tuning
from topoviz.valleys.contact import smaller_side
from topoviz.valleys.graph import Graph
from topoviz.valleys.straight import straight_path

_FEWEST_ROWS = 2  # so that no cell's mean is someone's row


def two_means(points: np.ndarray) -> tuple[np.ndarray, float]:
    """Which points go to a second half, and by how much that lowers the summed squares."""
    return _two_means(points, tuning.ANCHORS.power_steps, tuning.ANCHORS.halving_steps)


@compiled
def _two_means(points: np.ndarray, power_steps: int, steps: int) -> tuple[np.ndarray, float]:
    centred = points - points.sum(axis=0) / len(points)
    axis = centred[(centred**2).sum(axis=1).argmax()].copy()
    for _ in range(power_steps):
        axis = (centred @ axis) @ centred
        axis /= np.sqrt(axis @ axis) + 1e-300
    mask, gain = centred @ axis > 0, 0.0
    for _ in range(steps):
        count = mask.sum()
        if min(count, len(points) - count) < _FEWEST_ROWS:
            return mask, 0.0
        total = mask.astype(np.float64) @ centred
        gain = total @ total * (1 / count + 1 / (len(points) - count))
        moved = centred @ total > total @ total * (1 / count - 1 / (len(points) - count)) / 2
        if (moved == mask).all() or min(moved.sum(), len(points) - moved.sum()) < _FEWEST_ROWS:
            break
        mask = moved
    return mask, gain


def into_cells(
    points: np.ndarray, groups: np.ndarray, most: int, graph: Graph, n_leaves: int
) -> tuple[np.ndarray, np.ndarray]:
    """Cut the groups into cells, always where it helps most: each point's cell, and each cell's parent.

    The cuts that make the first `n_leaves` cells are on offer as groups, so they follow any hint of a valley.
    """
    members = [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]
    halves = [two_means(points[own]) for own in members]
    cells, parents = groups.copy(), list(range(len(members)))
    gains = np.zeros(most)
    gains[: len(halves)] = [gain for _, gain in halves]
    while len(members) < most and gains.any():
        cell, new = int(gains.argmax()), len(members)
        own, mask = members[cell], halves[cell][0]
        if new < n_leaves:
            mask = _along_a_valley(graph, own, mask)
        members[cell] = own[~mask]
        members.append(own[mask])
        halves[cell] = two_means(points[members[cell]])
        halves.append(two_means(points[members[new]]))
        gains[cell], gains[new] = halves[cell][1], halves[new][1]
        cells[members[new]] = new
        parents.append(cell)
    return cells, np.array(parents)


def _along_a_valley(graph: Graph, members: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The cut by the better straight path, from the `mask` or from the flattest axis; or else the `mask`."""
    least = tuning.ANCHORS.least_evidence
    for start in (mask, across_flattest_axis(graph.points[members])):
        places, evidence = straight_path(graph.points, members, start)
        if evidence > least and smaller_side(places > 0) >= graph.smallest_group:
            mask, least = places > 0, evidence
    return mask


def across_flattest_axis(points: np.ndarray) -> np.ndarray:
    """The halves along the axis of least kurtosis, which parts groups that lie side by side."""
    scores = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[0]
    scores = scores[:, : max(2, len(points) // tuning.ANCHORS.rows_an_axis)]
    fourth_moments = (scores * (scores**2).sum(axis=1, keepdims=True)).T @ scores
    return scores @ np.linalg.eigh(fourth_moments)[1][:, 0] > 0
