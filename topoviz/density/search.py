"""Find the groups: cut the sample into small pieces, and join neighbours unless a valley parts them."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform

from topoviz.density.crossing import Crossing, cross
from topoviz.density.sample import NEIGHBOURS, Sample
from topoviz.density.valley import STRENGTHS

SMALLEST_GROUP = 5
_PIECE_ROWS = 10
_MOST_PIECES = 80
_MOST_LINKED_ROWS = 700


def find_groups(sample: Sample) -> np.ndarray:
    """Each sampled row's group, numbered from 0."""
    if len(sample.points) < 2 * SMALLEST_GROUP:
        return np.zeros(len(sample.points), np.intp)
    ties = _ties(sample)
    labels = _pieces(sample, ties)
    links, sizes = _links(ties, labels), np.bincount(labels)
    parted = np.eye(len(sizes), dtype=bool)
    while True:
        closeness = np.where(parted, 0, links / np.outer(sizes, sizes).clip(1))
        if not closeness.any():
            untried = [pair for pair in _spanning_pairs(sample, labels) if not parted[pair]]
            if not untried:
                return np.unique(labels, return_inverse=True)[1]
        a, b = divmod(int(closeness.argmax()), len(sizes)) if closeness.any() else untried[0]
        if min(sizes[a], sizes[b]) >= SMALLEST_GROUP:
            if crossing_of(sample, labels, a, b)[2].evidence >= STRENGTHS["clear"]:
                parted[a, b] = parted[b, a] = True
                continue
        labels[labels == b] = a
        sizes[a], sizes[b] = sizes[a] + sizes[b], 0
        links[a] = links[:, a] = links[a] + links[b]
        links[b] = links[:, b] = 0
        parted[a] = parted[:, a] = np.arange(len(sizes)) == a


def crossing_of(
    sample: Sample, labels: np.ndarray, a: int, b: int
) -> tuple[np.ndarray, np.ndarray, Crossing]:
    """The rows of groups a and b, which of them are b's, and the crossing from a to b."""
    members = np.flatnonzero((labels == a) | (labels == b))
    second = labels[members] == b
    return members, second, cross(sample, members, second)


def neighbouring_pairs(sample: Sample, labels: np.ndarray) -> list[tuple[int, int]]:
    """The pairs of groups that share neighbours, and enough of the nearest others to connect them all."""
    touching = np.argwhere(np.triu(_links(_ties(sample), labels), 1))
    return sorted({(int(a), int(b)) for a, b in touching} | set(_spanning_pairs(sample, labels)))


def _spanning_pairs(sample: Sample, labels: np.ndarray) -> list[tuple[int, int]]:
    """The shortest tree over the groups' means, shortest pair first."""
    groups = np.unique(labels)
    means = np.array([sample.points[labels == group].mean(axis=0) for group in groups])
    tree = minimum_spanning_tree(squareform(pdist(means) + 1e-6)).tocoo()
    pairs = np.sort(groups[np.column_stack(tree.coords)], axis=1)
    return [(int(a), int(b)) for a, b in pairs[np.argsort(tree.data)]]


def _ties(sample: Sample) -> coo_array:
    """Each row's ties to its nearest rows, weaker the further they lie by both rows' own measure."""
    others, apart = sample.neighbours[:, :NEIGHBOURS], sample.distances[:, :NEIGHBOURS].astype(np.float64)
    reach = apart.mean(axis=1) + 1e-12
    strengths = np.exp(-np.minimum(apart**2 / (reach[:, None] * reach[others]), 30))
    rows = np.repeat(np.arange(len(others)), others.shape[1])
    return coo_array((strengths.ravel(), (rows, others.ravel())), (len(others), len(others)))


def _links(ties: coo_array, labels: np.ndarray) -> np.ndarray:
    """(groups, groups): the summed ties between each two."""
    count = labels.max() + 1
    links = np.bincount(labels[ties.row] * count + labels[ties.col], ties.data, count**2).reshape(
        count, count
    )
    return links + links.T


def _pieces(sample: Sample, ties: coo_array) -> np.ndarray:
    """Small, tightly tied sets of rows, by average linkage on the ties."""
    n_rows = len(sample.points)
    cells = np.arange(n_rows)
    if n_rows > _MOST_LINKED_ROWS:
        to_nearest = coo_array((np.ones(n_rows), (cells, sample.neighbours[:, 0])), ties.shape)
        cells = connected_components(to_nearest, directed=False)[1].astype(np.intp)
    sizes = np.bincount(cells)
    if len(sizes) == 1:
        return cells
    closeness = squareform(_links(ties, cells) / np.outer(sizes, sizes), checks=False)
    tree = linkage(2 - closeness, "average")
    count = max(min(n_rows // _PIECE_ROWS, _MOST_PIECES), 2, (tree[:, 2] > 2 - 1e-12).sum() + 1)
    return fcluster(tree, count, "maxclust")[cells].astype(np.intp) - 1
