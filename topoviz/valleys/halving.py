"""Ways to cut a set of rows in two."""

import numpy as np

from topoviz._compute.simd import compiled

_FEWEST_ROWS = 2  # so that no cell's mean is someone's row
_ROWS_AN_AXIS = 15


@compiled
def two_means(points: np.ndarray) -> tuple[np.ndarray, float]:
    """Which points go to a second half, and by how much that lowers the summed squares."""
    centred = points - points.sum(axis=0) / len(points)
    axis = centred[(centred**2).sum(axis=1).argmax()].copy()
    for _ in range(6):
        axis = (centred @ axis) @ centred
        axis /= np.sqrt(axis @ axis) + 1e-300
    second, gain = centred @ axis > 0, 0.0
    for _ in range(12):
        count = second.sum()
        if min(count, len(points) - count) < _FEWEST_ROWS:
            return second, 0.0
        total = second.astype(np.float64) @ centred
        gain = total @ total * (1 / count + 1 / (len(points) - count))
        moved = centred @ total > total @ total * (1 / count - 1 / (len(points) - count)) / 2
        if (moved == second).all() or min(moved.sum(), len(points) - moved.sum()) < _FEWEST_ROWS:
            break
        second = moved
    return second, gain


def across_flattest_axis(points: np.ndarray) -> np.ndarray:
    """The halves along the axis of least kurtosis, which parts groups that lie side by side."""
    scores = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[0]
    scores = scores[:, : max(2, len(points) // _ROWS_AN_AXIS)]
    fourth_moments = (scores * (scores**2).sum(axis=1, keepdims=True)).T @ scores
    return scores @ np.linalg.eigh(fourth_moments)[1][:, 0] > 0


def into_cells(points: np.ndarray, groups: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Cut the groups into cells, always where it helps most: each point's cell, and each cell's parent."""
    members = [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]
    halves = [two_means(points[own]) for own in members]
    cells, parents = groups.copy(), list(range(len(members)))
    gains = np.zeros(most)
    gains[: len(halves)] = [gain for _, gain in halves]
    while len(members) < most and gains.any():
        cell, new = int(gains.argmax()), len(members)
        own, second = members[cell], halves[cell][0]
        members[cell] = own[~second]
        members.append(own[second])
        halves[cell] = two_means(points[members[cell]])
        halves.append(two_means(points[members[new]]))
        gains[cell], gains[new] = halves[cell][1], halves[new][1]
        cells[members[new]] = new
        parents.append(cell)
    return cells, np.array(parents)
