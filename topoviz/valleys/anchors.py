"""From a table's rows to a `Grouping`, which places any row and keeps none."""

import numpy as np

from topoviz._compute.distances import nearest
from topoviz.valleys import tuning
from topoviz.valleys.consensus import consensus
from topoviz.valleys.graph import means_of
from topoviz.valleys.grouping import Grouping
from topoviz.valleys.halving import into_cells
from topoviz.valleys.levels import IMPOSED, Merge, merge_tree
from topoviz.valleys.resamples import search_resamples
from topoviz.valleys.sample import Sample
from topoviz.valleys.smoothing import smoothed


def group_rows(sample: Sample, rows: np.ndarray, most_leaves: int) -> tuple[Grouping, np.ndarray]:
    """The grouping of the `rows` that were sampled from, as yet without neurons, and their leaves."""
    constants = tuning.ANCHORS
    searched, found, parts = _agreed_parts(sample)
    n_parts, points = parts.max() + 1, sample.points if sample.is_projected else sample.rows
    # The first halvings are the finer cuts on offer; the later ones only make anchors.
    n_leaves = max(n_parts + constants.spare_leaves, constants.fewest_leaves)
    n_anchors = max(constants.most, constants.each * n_parts)
    cells, parents = into_cells(points.astype(np.float64), parts, n_anchors, searched.graph, n_leaves)
    anchors = smoothed(means_of(sample.rows, cells), sample.rows, cells, parts)
    n_leaves = min(n_leaves, len(parents))
    merges = [Merge((parents[leaf], leaf), IMPOSED, (0, 0)) for leaf in range(n_leaves - 1, n_parts - 1, -1)]
    anchor_leaves, row_anchors = _ancestors(parents, n_leaves), nearest(rows, anchors)[0]
    placed = _ancestors(parents, n_parts)[row_anchors[sample.positions]]
    merges += merge_tree(searched.graph, parts, found, placed)
    levels = np.array([merge.level for merge in merges], np.intp)
    recurrence = np.array([merge.recurrence for merge in merges], np.float64).reshape(-1, 2)
    leaf_rows = np.bincount(anchor_leaves[row_anchors], minlength=n_leaves)
    grouping = Grouping(
        anchors=anchors,
        anchor_leaves=anchor_leaves,
        neuron_leaves=np.zeros(0, np.intp),
        leaf_rows=leaf_rows,
        merges=np.array([merge.sets for merge in merges], np.intp).reshape(-1, 2),
        levels=levels,
        strengths=(levels > IMPOSED)[:, None]
        * (1 + (recurrence >= tuning.RESAMPLING.clear) + (recurrence == 1)),
        recurrence=recurrence,
        evened=np.array(searched is not sample),
    ).folded(most_leaves)
    new_number = np.cumsum(leaf_rows[anchor_leaves] > 0) - 1  # the anchors of empty leaves are gone
    return grouping, grouping.anchor_leaves[new_number[row_anchors]]


def _agreed_parts(sample: Sample) -> tuple[Sample, np.ndarray, np.ndarray]:
    """The sample as it was searched, each search's groups, and the parts on which they agree.

    Long tails are drawn in only if there is no valley without: that also draws in a rare group far away.
    """
    parts = consensus(found := search_resamples(sample))
    if not parts.any() and (evened := sample.evened):
        evened_parts = consensus(evened_found := search_resamples(evened))
        if evened_parts.any():
            return evened, evened_found, evened_parts
    return sample, found, parts


def _ancestors(parents: np.ndarray, count: int) -> np.ndarray:
    """For each cell, the one among the first `count` that it was cut from."""
    ancestors = np.arange(len(parents))
    for cell in range(count, len(parents)):
        ancestors[cell] = ancestors[parents[cell]]
    return ancestors
