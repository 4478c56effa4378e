"""Searches, each on its own resample of the rows, until their vote has settled."""

from __future__ import annotations

import numpy as np

from topoviz._compute.distances import nearest
from topoviz._compute.parallel import in_pieces
from topoviz._compute.rand_index import adjusted_rand_index
from topoviz.valleys import tuning
from topoviz.valleys.consensus import consensus
from topoviz.valleys.graph import Graph
from topoviz.valleys.overlap import overlap_with_one, shared_rows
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
        [deal.permutation(n_rows) for _ in range(constants.most_resamples * n_dealt // n_rows + 1)]
    )

    def one(number: int) -> np.ndarray:
        rng, is_in = np.random.default_rng([2, number]), np.full(n_rows, n_dealt < size)
        is_in[packs[number * n_dealt : (number + 1) * n_dealt]] = n_dealt == size
        for rows in rare:
            is_in[rng.permutation(rows)[: min(constants.rare_rows, int(constants.share * len(rows)))]] = True
        graph = Graph(sample.dithered(np.flatnonzero(is_in), rng))
        return search(graph, n_pieces)[_nearest_in(sample, is_in, graph)]

    def more(start: int, count: int) -> np.ndarray:
        return np.array(in_pieces(lambda number, _: one(start + number), count, 1))

    n_pieces = max(tuning.SEARCH.most_pieces, constants.pieces_a_group * n_compact)
    found = more(0, constants.first_resamples)
    if _all_alike(found):
        return found
    n_pieces = min(max(constants.pieces_a_group * (found.max() + 1), constants.fewest_pieces), n_pieces)
    most = min(constants.most_resamples, max(constants.most_work // (size * n_pieces), constants.batch))
    for count in range(constants.batch, most + 1, constants.batch):
        found = np.concatenate([found, more(len(found), count - len(found))])
        if count + constants.batch > most or _has_settled(found):
            break
    return found


def _nearest_in(sample: Sample, is_in: np.ndarray, graph: Graph) -> np.ndarray:
    """For each row of the sample, the nearest in a resample's graph."""
    if sample.is_dithered:
        return nearest(sample.scaled(sample.points), graph.points)[0]
    # No point has moved, so most rows are in the resample or have one of their neighbours there.
    near = np.column_stack([np.arange(len(sample)), sample.graph.neighbours])
    first = near[near[:, 0], is_in[near].argmax(axis=1)]
    found, is_far = np.cumsum(is_in)[first] - 1, ~is_in[first]
    found[is_far] = nearest(sample.graph.points[is_far], graph.points)[0]
    return found


def _all_alike(found: np.ndarray) -> bool:
    overlaps = overlap_with_one(shared_rows(found[0], found))
    return bool((overlaps >= tuning.RESAMPLING.same).all() and not np.ptp(found.max(axis=1)))


def _has_settled(found: np.ndarray) -> bool:
    """Whether two halves of the searches come to the same groups, and not to one group by a narrow vote."""
    constants = tuning.RESAMPLING
    if constants.undecided[0] < found.any(axis=1).mean() < constants.undecided[1]:
        return False
    halves = in_pieces(lambda half, _: consensus(found[half::2]), 2, 1)
    return adjusted_rand_index(*halves) >= constants.settled


def _survey(graph: Graph) -> tuple[int, list[np.ndarray]]:
    """From one search of a large sample: how many groups are compact, and the rows of each rare one.

    Only an isolated group may be given more than its share of a resample: that would fake a valley by others.
    """
    constants, labels = tuning.RESAMPLING, search(graph, tuning.RESAMPLING.survey_pieces)
    apart = Separation(graph, labels)
    is_compact = np.where(np.eye(len(apart.sizes)), np.inf, apart.distances).min(axis=1) >= constants.compact
    is_small = apart.sizes * constants.fewest_rows < constants.rare_rows * len(graph)
    is_rare = is_compact & is_small & (apart.cuts.sum(axis=1) < constants.isolated)
    return int(is_compact.sum()), [np.flatnonzero(labels == group) for group in np.flatnonzero(is_rare)]
