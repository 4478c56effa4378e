"""The graph of nearest rows, the links that it makes between sets of rows, and small pieces to start from."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform

from topoviz._compute.distances import k_nearest
from topoviz._compute.simd import brief, compiled, empty, zeros
from topoviz.valleys import tuning


class Graph:
    """Points, each with an edge to its nearest others. A few rows have fewer, to leave room for groups."""

    def __init__(self, points: np.ndarray) -> None:
        self.points = np.require(points, np.float32, ["C", "W", "E"])
        wanted, n_rows = tuning.SAMPLING.neighbours, len(points)
        found, squared = k_nearest(points, points, min(2 * wanted + 1, n_rows))
        first = min(1, n_rows - 1)  # a row is its own nearest
        degree = max(min(wanted, n_rows // 4), 1)
        self.neighbours = np.ascontiguousarray(found[:, first : first + degree])
        self.distances = np.sqrt(squared[:, first:])  # to those, and to as many again
        self.spacing = self.distances[:, :degree].mean(axis=1) + np.float32(1e-12)
        # exp(-length^2 / the spacings at its two ends), so that dense and sparse parts weigh alike.
        lengths = self.distances[:, :degree] ** 2 / (self.spacing[:, None] * self.spacing[self.neighbours])
        self.weights = np.exp(-np.minimum(lengths, 30))
        search = tuning.SEARCH
        self.smallest_group = min(max(n_rows // 10, search.smallest_replicates), search.smallest_group)

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def columns(self) -> np.ndarray:
        return np.ascontiguousarray(self.points.T)

    @cached_property
    def smoothed_spacing(self) -> np.ndarray:
        return (self.spacing + self.spacing[self.neighbours].mean(axis=1)) / 2

    def links(self, labels: np.ndarray, count: int, weighted: bool = True) -> np.ndarray:
        """(count, count): the summed edges between each two sets, both ways; 0 within a set."""
        return _links(
            self.neighbours, self.weights if weighted else np.ones_like(self.weights), labels, count
        )

    def sides(self, members: np.ndarray, mask: np.ndarray) -> np.ndarray:
        """For every row: 1 for the `members` under the `mask`, -1 for the other members, else 0."""
        return _sides(len(self), members, mask)

    def edges_across(self, members: np.ndarray, mask: np.ndarray) -> int:
        return _edges_across(self.neighbours, members, self.sides(members, mask))

    def leaked(self, labels: np.ndarray, own: int, other: int, size: int) -> float:
        """The share of the edges from set `own`, which has `size` rows, that lead to third sets."""
        return (
            _leaked(self.neighbours, labels, own, other, min(self.neighbours.shape[1], size // 2 + 1)) / size
        )

    def is_connected(self, members: np.ndarray) -> bool:
        """Whether edges among the members join all but a slight share of them."""
        largest = np.bincount(_components(self.neighbours, self.neighbours.shape[1], members)).max()
        return bool(largest >= (1 - tuning.SEARCH.slight_share) * len(members))

    def pieces(self, count: int) -> np.ndarray:
        """Each row's piece, by average linkage on the edges. Parts with no edge between stay apart."""
        cells = np.arange(len(self))
        if len(self) > tuning.SEARCH.most_linked_rows:
            cells = renumbered(_components(self.neighbours, 1, cells))
        sizes = np.bincount(cells)
        roots = _average_linkage(self.links(cells, len(sizes)), sizes, count)
        return renumbered(roots)[cells]

    def spanning_pairs(self, labels: np.ndarray) -> list[tuple[int, int]]:
        """The shortest tree over the sets' means, shortest pair first."""
        tree = minimum_spanning_tree(squareform(pdist(means_of(self.points, labels)) + 1e-6)).tocoo()
        pairs = np.sort(np.unique(labels)[np.column_stack(tree.coords)], axis=1)
        return [(int(a), int(b)) for a, b in pairs[np.argsort(tree.data)]]


def renumbered(labels: np.ndarray) -> np.ndarray:
    """The same sets in the same order, numbered from 0 with no number skipped."""
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]


def means_of(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The mean of each set that has points, in order."""
    sets = renumbered(labels)
    shares = (1 / np.bincount(sets)).astype(points.dtype)[sets]
    return coo_array((shares, (sets, np.arange(len(sets))))).tocsr() @ points


@compiled
def _links(neighbours: np.ndarray, weights: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    links = zeros((count, count), np.float32)
    for row in range(len(neighbours)):
        for rank in range(neighbours.shape[1]):
            a, b = labels[row], labels[neighbours[row, rank]]
            if a != b:
                links[a, b] += weights[row, rank]
                links[b, a] = links[a, b]
    return links


@brief
def members_of(labels: np.ndarray, a: int, b: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows of sets a and b, and which of those are b's."""
    members, mask, count = empty(len(labels), np.intp), empty(len(labels), np.bool_), 0
    for row in range(len(labels)):
        members[count], mask[count] = row, labels[row] == b
        count += (labels[row] == a) | (labels[row] == b)
    return members[:count], mask[:count]


@brief
def _sides(n_rows: int, members: np.ndarray, mask: np.ndarray) -> np.ndarray:
    sides = zeros(n_rows, np.int8)
    for at in range(len(members)):
        sides[members[at]] = 2 * mask[at] - 1
    return sides


@brief
def _components(neighbours: np.ndarray, degree: int, members: np.ndarray) -> np.ndarray:
    """For each member, the first row that edges among the members, up to this rank, connect it with."""
    parents, roots = empty(len(neighbours), np.intp), empty(len(members), np.intp)
    for row in range(len(parents)):
        parents[row] = -1
    for row in members:
        parents[row] = row
    for row in members:
        for rank in range(degree):
            a, b = row, neighbours[row, rank]
            while parents[b] >= 0 and parents[a] != parents[b]:  # Rem's union, which shortens both paths
                if parents[a] < parents[b]:
                    a, b = b, a
                above, parents[a] = parents[a], parents[b]
                a = above
    for at in range(len(members)):
        roots[at] = members[at]
        while parents[roots[at]] != roots[at]:
            roots[at] = parents[roots[at]]
    return roots


@brief
def _edges_across(neighbours: np.ndarray, members: np.ndarray, sides: np.ndarray) -> int:
    across = 0
    for row in members:
        for rank in range(neighbours.shape[1]):
            across += sides[neighbours[row, rank]] == -sides[row]
    return across


@brief
def _leaked(neighbours: np.ndarray, labels: np.ndarray, own: int, other: int, degree: int) -> float:
    leaked = 0
    for row in range(len(neighbours)):
        if labels[row] == own:
            for rank in range(degree):
                label = labels[neighbours[row, rank]]
                leaked += label != own and label != other
    return leaked / degree


@compiled
def _average_linkage(links: np.ndarray, sizes: np.ndarray, count: int) -> np.ndarray:
    """Join the pair with the greatest links / (size x size) until `count` are left: each cell's root.

    A cell's greatest closeness can only fall, so its last value bounds it, and few need working out anew.
    """
    n_cells = len(links)
    roots, bounds, left = empty(n_cells, np.intp), empty(n_cells, np.float64), n_cells
    for cell in range(n_cells):
        roots[cell], bounds[cell] = cell, np.inf
    while left > count:
        a = b = 0
        for cell in range(n_cells):
            if bounds[cell] > bounds[a]:
                a = cell
        if bounds[a] <= 0:
            break
        closest = 0.0
        for cell in range(n_cells):
            if links[a, cell] > 0 and links[a, cell] / sizes[cell] > closest:
                b, closest = cell, links[a, cell] / sizes[cell]
        if closest / sizes[a] < bounds[a]:
            bounds[a] = closest / sizes[a]
            continue
        for cell in range(n_cells):
            if links[b, cell] > 0:
                links[a, cell] += links[b, cell]
                links[cell, a], links[cell, b] = links[a, cell], 0
            if roots[cell] == b:
                roots[cell] = a
        links[a, a] = bounds[b] = 0
        sizes[a] += sizes[b]
        left -= 1
    return roots
