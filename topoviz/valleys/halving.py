"""Cutting groups into cells by repeated 2-means: finer cuts for those who ask, and then the anchors."""

import math

import numpy as np

from topoviz._compute.simd import inner, vectorised
from topoviz.valleys import tuning
from topoviz.valleys.contact import smaller_side
from topoviz.valleys.graph import Graph
from topoviz.valleys.straight import straight_path

_FEWEST_ROWS = 2  # so that no cell's mean is someone's row


def two_means(points: np.ndarray) -> tuple[np.ndarray, float]:
    """Which points go to a second half, and by how much that lowers the summed squares."""
    centred = np.ascontiguousarray(points - points.sum(axis=0) / len(points))
    axis = centred[np.einsum("ij,ij->i", centred, centred).argmax()].copy()
    scores, mask = np.empty(len(points)), np.empty(len(points))
    gain = _two_means(centred, axis, scores, mask, tuning.ANCHORS.power_steps, tuning.ANCHORS.halving_steps)
    return mask > 0, gain


@vectorised
def _two_means(
    centred: np.ndarray, axis: np.ndarray, scores: np.ndarray, mask: np.ndarray, power_steps: int, steps: int
) -> float:
    """Fills the `mask` with 0 and 1, starting from a cut across the principal axis."""
    n = len(centred)
    _project(centred, axis, 1.0, scores)
    for _ in range(power_steps):
        _project(centred, axis, 1 / (math.sqrt(_sum_rows(centred, scores, axis)) + 1e-300), scores)
    count, gain = 0, 0.0
    for i in range(n):
        mask[i] = scores[i] > 0
        count += scores[i] > 0
    if not _FEWEST_ROWS <= count <= n - _FEWEST_ROWS:
        return 0.0
    for _ in range(steps):
        squared = _sum_rows(centred, mask, axis)
        gain, boundary = squared * (1 / count + 1 / (n - count)), squared * (1 / count - 1 / (n - count)) / 2
        _project(centred, axis, 1.0, scores)
        count = moved = 0
        for i in range(n):
            count += scores[i] > boundary
            moved += (scores[i] > boundary) != (mask[i] > 0)
        if not (moved and _FEWEST_ROWS <= count <= n - _FEWEST_ROWS):
            break
        for i in range(n):
            mask[i] = scores[i] > boundary
    return gain


@inner
def _project(rows: np.ndarray, axis: np.ndarray, factor: float, scores: np.ndarray) -> None:
    for i in range(len(rows)):
        score = 0.0
        for j in range(len(axis)):
            score += rows[i, j] * axis[j]
        scores[i] = score * factor


@inner
def _sum_rows(rows: np.ndarray, weights: np.ndarray, total: np.ndarray) -> float:
    """The weighted sum into `total`. Returns its squared length."""
    for j in range(len(total)):
        total[j] = 0
    for i in range(len(rows)):
        for j in range(len(total)):
            total[j] += weights[i] * rows[i, j]
    squared = 0.0
    for j in range(len(total)):
        squared += total[j] * total[j]
    return squared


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
