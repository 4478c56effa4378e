"""The graph of nearest rows: small pieces to start from, and which sets of rows are neighbours."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform

from topoviz.valleys.sample import NEIGHBOURS, Sample

_PIECE_ROWS = 10
_MOST_PIECES = 200
_MOST_LINKED_ROWS = 700


def ties_of(sample: Sample) -> coo_array:
    """Each row's ties to its nearest rows, weaker the further they lie by both rows' own measure."""
    others, apart = sample.neighbours[:, :NEIGHBOURS], sample.distances[:, :NEIGHBOURS].astype(np.float64)
    reach = apart.mean(axis=1) + 1e-12
    strengths = np.exp(-np.minimum(apart**2 / (reach[:, None] * reach[others]), 30))
    rows = np.repeat(np.arange(len(others)), others.shape[1])
    return coo_array((strengths.ravel(), (rows, others.ravel())), (len(others), len(others)))


def links_between(ties: coo_array, labels: np.ndarray, count: int) -> np.ndarray:
    """(count, count): the summed ties between each two sets."""
    links = np.bincount(labels[ties.row] * count + labels[ties.col], ties.data, count**2).reshape(
        count, count
    )
    return links + links.T


def cut_into_pieces(sample: Sample, ties: coo_array) -> np.ndarray:
    """Small, tightly tied sets of rows, by average linkage on the ties."""
    n_rows = len(sample.points)
    cells = np.arange(n_rows)
    if n_rows > _MOST_LINKED_ROWS:
        to_nearest = coo_array((np.ones(n_rows), (cells, sample.neighbours[:, 0])), ties.shape)
        cells = connected_components(to_nearest, directed=False)[1].astype(np.intp)
    sizes = np.bincount(cells)
    if len(sizes) == 1:
        return cells
    closeness = squareform(links_between(ties, cells, len(sizes)) / np.outer(sizes, sizes), checks=False)
    tree = linkage(2 - closeness, "average")
    untied = (tree[:, 2] > 2 - 1e-12).sum() + 1
    count = max(min(n_rows // _PIECE_ROWS, _MOST_PIECES), 2, 2 * untied)
    return fcluster(tree, count, "maxclust")[cells].astype(np.intp) - 1


def spanning_pairs(sample: Sample, labels: np.ndarray) -> list[tuple[int, int]]:
    """The shortest tree over the sets' means, shortest pair first."""
    groups = np.unique(labels)
    tree = minimum_spanning_tree(squareform(pdist(means_of(sample.points, labels)) + 1e-6)).tocoo()
    pairs = np.sort(groups[np.column_stack(tree.coords)], axis=1)
    return [(int(a), int(b)) for a, b in pairs[np.argsort(tree.data)]]


def neighbouring_pairs(sample: Sample, labels: np.ndarray) -> list[tuple[int, int]]:
    """Each group with the few it is most tied to, and enough of the nearest others to connect them all."""
    links = links_between(ties_of(sample), labels, labels.max() + 1)
    np.fill_diagonal(links, 0)
    closest = np.argsort(-links, axis=1)[:, :3].tolist()
    tied = {(min(a, b), max(a, b)) for a, others in enumerate(closest) for b in others if links[a, b]}
    return sorted(tied | set(spanning_pairs(sample, labels)))


def means_of(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The mean of each set that has points, in order."""
    _, sets, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    return coo_array(((1 / sizes).astype(points.dtype)[sets], (sets, np.arange(len(sets))))).tocsr() @ points
