"""How far apart sets of rows lie, by measures that follow the sets as they are joined."""

from __future__ import annotations

import numpy as np
from scipy.spatial.distance import cdist

from topoviz._compute.distances import nearest
from topoviz.valleys import tuning
from topoviz.valleys.graph import Graph, means_of


class Separation:
    """Each measure is a (sets, sets) table. After `join(a, b)`, row a is the union's, and row b is stale."""

    def __init__(self, graph: Graph, labels: np.ndarray) -> None:
        self.sizes = np.bincount(labels).astype(np.float64)
        self._means = means_of(graph.points, labels).astype(np.float64)
        self._scatter = np.bincount(labels, ((graph.points - self._means[labels]) ** 2).sum(axis=1))
        self._edges = graph.links(labels, len(self.sizes), weighted=False) / (2 * graph.neighbours.shape[1])

    @property
    def reduced_sizes(self) -> np.ndarray:
        """n_a n_b / (n_a + n_b): about the smaller size."""
        return self.sizes * self.sizes[:, None] / (self.sizes + self.sizes[:, None])

    @property
    def cuts(self) -> np.ndarray:
        """The normalised cut: about the share of the smaller set's edges that lead to the other."""
        return self._edges / self.reduced_sizes

    @property
    def distances(self) -> np.ndarray:
        """The squared distance between the means, over the mean of the two mean squared radii."""
        radii = self._scatter / self.sizes + 1e-12
        return 2 * cdist(self._means, self._means, "sqeuclidean") / (radii + radii[:, None])

    def join(self, a: int, b: int) -> None:
        sizes, means = self.sizes, self._means
        self._scatter[a] += self._scatter[b] + self.reduced_sizes[a, b] * ((means[a] - means[b]) ** 2).sum()
        means[a] = (sizes[a] * means[a] + sizes[b] * means[b]) / (sizes[a] + sizes[b])
        sizes[a] += sizes[b]
        self._edges[a] = self._edges[:, a] = self._edges[a] + self._edges[b]


def clearances(graph: Graph, labels: np.ndarray) -> np.ndarray:
    """(sets, sets): how near each two come, by the mean distance of their few nearest rows."""
    members = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    table = np.empty((len(members), len(members)))
    for label, own in enumerate(members):
        apart = np.sqrt(nearest(graph.points, graph.points[own])[1])
        table[label] = [np.sort(apart[other])[: tuning.LEVELS.nearest_rows].mean() for other in members]
    return (table + table.T) / 2 + 1e-9
