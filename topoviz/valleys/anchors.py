"""From groups of sampled rows to a `Grouping`, which places any row and keeps none."""

import numpy as np

from topoviz._compute.distances import k_nearest, nearest
from topoviz.maps.base import TopographicMap
from topoviz.valleys.crossing import cross_sets
from topoviz.valleys.grouping import Grouping
from topoviz.valleys.halving import into_cells
from topoviz.valleys.pieces import means_of, neighbouring_pairs
from topoviz.valleys.sample import MOST_AXES, Sample
from topoviz.valleys.search import find_groups
from topoviz.valleys.valley import STRENGTHS, Valley

_SPARE_LEAVES = 12
_FEWEST_LEAVES = 20
_MOST_ANCHORS = 320


def group_rows(sample: Sample, rows: np.ndarray, fitted: TopographicMap) -> tuple[Grouping, np.ndarray]:
    """The grouping of a table's `rows` (in the working space), and each row's leaf."""
    groups = find_groups(sample)
    n_groups = groups.max() + 1
    points = sample.rows if sample.rows.shape[1] <= MOST_AXES else sample.points
    cells, parents = into_cells(points.astype(np.float64), groups, max(_MOST_ANCHORS, 4 * n_groups))
    anchors = means_of(sample.rows, cells)
    anchor_of_sample, squared = nearest(sample.rows, anchors)

    # The first halvings are the finer groups on offer; the later ones only make anchors.
    n_leaves = min(max(n_groups + _SPARE_LEAVES, _FEWEST_LEAVES), len(anchors))
    anchor_groups, anchor_leaves = _ancestors(parents, n_groups), _ancestors(parents, n_leaves)
    merges = [(int(parents[leaf]), leaf, 0.0) for leaf in range(n_leaves - 1, n_groups - 1, -1)]
    merges += _weakest_first(valleys_between(sample, anchor_groups[anchor_of_sample]), n_groups)
    reach = _reach(squared, anchor_of_sample, cells, anchor_groups)
    # Rounded rows sit right on their anchors, and a row one step away still fits.
    spacing = np.sqrt(k_nearest(anchors, anchors, min(2, len(anchors)))[1][:, -1])
    reach = np.maximum(reach, 1.5 * np.quantile(spacing, 0.1))

    row_leaves = anchor_leaves[nearest(rows, anchors)[0]]
    kept = np.bincount(row_leaves, minlength=n_leaves) > 0
    merges, number = _fit_to_map(merges, kept, int(fitted.alive_.sum()))
    used = kept[anchor_leaves]
    anchors, anchor_leaves, row_leaves = anchors[used], number[anchor_leaves[used]], number[row_leaves]
    leaf_groups = np.zeros(number.max() + 1, np.intp)
    leaf_groups[anchor_leaves] = anchor_groups[used]
    neuron_leaves = anchor_leaves[nearest(fitted.state_.weights, anchors)[0]]
    _follow_rows(
        neuron_leaves, fitted, sample.rows, anchor_leaves[nearest(sample.rows, anchors)[0]], leaf_groups
    )
    pairs = np.array([merge[:2] for merge in merges], np.intp).reshape(-1, 2)
    evidence = np.array([merge[2] for merge in merges], np.float64)
    grouping = Grouping(
        anchors, anchor_leaves, reach[used], neuron_leaves, np.bincount(row_leaves), pairs, evidence
    )
    return grouping, row_leaves


def valleys_between(sample: Sample, labels: np.ndarray) -> list[Valley]:
    """The valley between each two neighbouring groups of the sample, weakest first."""
    valleys = []
    for a, b in neighbouring_pairs(sample, labels):
        members, crossing = cross_sets(sample, labels, a, b, recut=False)
        valleys.append(Valley.of((a, b), crossing, labels[members] == b))
    return sorted(valleys, key=lambda valley: valley.evidence)


def _weakest_first(valleys: list[Valley], n_groups: int) -> list[tuple[int, int, float]]:
    """The merges that join all groups across the weakest valleys."""
    joined, merges = np.arange(n_groups), []
    pairs = [(*valley.groups, valley.evidence) for valley in valleys]
    for a, b, evidence in pairs + [
        (0, group, max([0.0] + [p[2] for p in pairs])) for group in range(n_groups)
    ]:
        if joined[a] != joined[b]:
            joined[joined == joined[b]] = joined[a]
            merges.append((a, b, max(evidence, STRENGTHS["tentative"])))
    return merges


def _fit_to_map(
    merges: list[tuple[int, int, float]], kept: np.ndarray, n_neurons: int
) -> tuple[list[tuple[int, int, float]], np.ndarray]:
    """Fold away leaves without rows, and leaves beyond one a neuron. Gives each leaf's new number too."""
    number, has_rows, left = np.arange(len(kept)), kept.copy(), []
    spare = kept.sum() - n_neurons
    for a, b, evidence in merges:
        both = has_rows[number[a]] and has_rows[number[b]]
        if both and spare <= 0:
            left.append((a, b, evidence))
        else:
            spare -= both
            has_rows[number[a]] |= has_rows[number[b]]
            number[number == number[b]] = number[a]
    number = np.unique(number, return_inverse=True)[1]
    return [(int(number[a]), int(number[b]), evidence) for a, b, evidence in left], number


def _follow_rows(
    neuron_leaves: np.ndarray,
    fitted: TopographicMap,
    rows: np.ndarray,
    leaves: np.ndarray,
    groups: np.ndarray,
) -> None:
    """Give each neuron that has rows their commonest leaf within their commonest group."""
    votes = np.zeros((len(neuron_leaves), len(groups)))
    np.add.at(votes, (nearest(rows, fitted.state_.weights, fitted.alive_)[0], leaves), 1)
    ranked = votes @ (groups[:, None] == groups) * len(rows) + votes
    np.copyto(neuron_leaves, ranked.argmax(axis=1), where=votes.any(axis=1))


def _reach(squared: np.ndarray, anchor: np.ndarray, cells: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each anchor, a fence well beyond the distances that its group's rows lie from their anchors."""
    size = np.bincount(cells)[anchor]
    # A row pulled its own anchor towards it, as a new row can't.
    apart = np.sqrt(squared, dtype=np.float64) * np.where(anchor == cells, size / (size - 1).clip(1), 1)
    fences = np.zeros(groups.max() + 1)
    for group in np.unique(groups[anchor]):
        middle, far = np.quantile(apart[groups[anchor] == group], [0.5, 0.95])
        fences[group] = middle + 3 * (far - middle)
    return np.where(fences > 0, fences, apart.max() or 1.0)[groups]


def _ancestors(parents: np.ndarray, count: int) -> np.ndarray:
    """For each cell, the one among the first `count` that it was cut from."""
    ancestors = np.arange(len(parents))
    for cell in range(count, len(parents)):
        ancestors[cell] = ancestors[parents[cell]]
    return ancestors
