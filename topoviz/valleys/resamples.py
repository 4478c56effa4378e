"""Many searches, each on its own resample of the rows, and how often a set of rows comes back in them."""

from __future__ import annotations

import numpy as np

from topoviz._compute.distances import nearest
from topoviz._compute.parallel import in_pieces
from topoviz.valleys import tuning
from topoviz.valleys.graph import Graph
from topoviz.valleys.sample import Sample
from topoviz.valleys.search import search
from topoviz.valleys.separation import Separation


def search_resamples(sample: Sample) -> np.ndarray:
    """(resamples, rows): every row's group by each search. A row left out goes with its nearest."""
    constants, n_rows = tuning.RESAMPLING, len(sample)
    left_out = max(int((1 - constants.share) * n_rows * min(1, n_rows / constants.gentle_below)), 1)
    size = max(n_rows - left_out, 1)
    n_compact, rare = _survey(sample.graph) if size > constants.fewest_rows else (0, [])
    size = min(size, max(constants.rows_a_group * n_compact, constants.fewest_rows), constants.most_rows)
    # Dealt from shuffled packs, so that every row is left out about equally often.
    n_dealt, deal = min(size, n_rows - size), np.random.default_rng(1)
    packs = np.concatenate(
        [deal.permutation(n_rows) for _ in range(constants.resamples * n_dealt // n_rows + 1)]
    )

    def one(number: int, _: int) -> np.ndarray:
        rng, is_in = np.random.default_rng([2, number]), np.full(n_rows, n_dealt < size)
        is_in[packs[number * n_dealt : (number + 1) * n_dealt]] = n_dealt == size
        for rows in rare:
            is_in[rng.permutation(rows)[: min(constants.rare_rows, int(constants.share * len(rows)))]] = True
        graph = Graph(sample.dithered(np.flatnonzero(is_in), rng))
        nearest_in, moved = np.cumsum(is_in) - 1, ~is_in | sample.is_dithered
        if moved.any():
            nearest_in[moved] = nearest(sample.points[moved], graph.points)[0]
        return search(graph, n_compact)[nearest_in]

    found = np.array(in_pieces(one, constants.first_resamples, 1))
    if (overlap_with_one(shared_rows(found[0], found)) >= constants.same).all() and not np.ptp(
        found.max(axis=1)
    ):
        return found
    rest = in_pieces(lambda number, _: one(number + len(found), _), constants.resamples - len(found), 1)
    return np.array([*found, *rest])


def _survey(graph: Graph) -> tuple[int, list[np.ndarray]]:
    """From one search of a large sample: how many groups are compact, and the rows of each rare one.

    Only an isolated group may be given more than its share of a resample: that would fake a valley by others.
    """
    constants, labels = tuning.RESAMPLING, search(graph, tuning.SEARCH.most_pieces)
    apart = Separation(graph, labels)
    is_compact = np.where(np.eye(len(apart.sizes)), np.inf, apart.distances).min(axis=1) >= constants.compact
    is_small = apart.sizes * constants.fewest_rows < constants.rare_rows * len(graph)
    is_rare = is_compact & is_small & (apart.cuts.sum(axis=1) < constants.isolated)
    return int(is_compact.sum()), [np.flatnonzero(labels == group) for group in np.flatnonzero(is_rare)]


def shared_rows(labels: np.ndarray, found: np.ndarray, n_groups: int = 0) -> np.ndarray:
    """(searches, sets, groups): how many rows of each set of `labels` lie in each group that was `found`."""
    shape = labels.max() + 1, n_groups or found.max() + 1
    return np.array(
        [np.bincount(labels * shape[1] + one, None, np.prod(shape)).reshape(shape) for one in found]
    )


def overlap_with_one(shared: np.ndarray) -> np.ndarray:
    """(searches, sets): the Jaccard index of each set with its best match among a search's groups."""
    either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=2, keepdims=True) - shared
    return (shared / either.clip(1)).max(axis=2)


def overlap_with_parts(shared: np.ndarray) -> np.ndarray:
    """As `overlap_with_one`, with all the groups that lie mostly in the set: coming back in parts counts."""
    is_own = shared.argmax(axis=1)[:, None] == np.arange(shared.shape[1])[:, None]
    both = (shared * is_own).sum(axis=2)
    either = shared.sum(axis=2) + (shared.sum(axis=1, keepdims=True) * is_own).sum(axis=2) - both
    return both / either.clip(1)


def came_back(overlaps: np.ndarray) -> np.ndarray:
    return overlaps >= tuning.RESAMPLING.overlap
