"""From groups of sampled rows to a `Grouping`, which places any row and keeps none."""

import numpy as np

from topoviz.density.grouping import Grouping
from topoviz.density.sample import MOST_AXES, Sample
from topoviz.density.search import crossing_of, find_groups, neighbouring_pairs
from topoviz.density.valley import STRENGTHS, Valley
from topoviz.distances import nearest
from topoviz.maps.base import TopographicMap
from topoviz.simd import kernel

_SPARE_LEAVES = 12
_FEWEST_LEAVES = 20
_MOST_ANCHORS = 320
_ANCHOR_ROWS = 2


def group_rows(sample: Sample, rows: np.ndarray, fitted: TopographicMap) -> tuple[Grouping, np.ndarray]:
    """The grouping of a table's `rows` (in the working space), and each row's leaf."""
    groups = find_groups(sample)
    n_groups = groups.max() + 1
    points = sample.rows if sample.rows.shape[1] <= MOST_AXES else sample.points
    cells, parents = _halve(points.astype(np.float64), groups, max(_MOST_ANCHORS, 4 * n_groups))
    anchors = _means(sample.rows, cells)
    anchor_of_sample, squared = nearest(sample.rows, anchors)

    # The first halvings are the finer groups on offer; the later ones only make anchors.
    n_leaves = min(max(n_groups + _SPARE_LEAVES, _FEWEST_LEAVES), len(anchors))
    anchor_groups, anchor_leaves = _ancestors(parents, n_groups), _ancestors(parents, n_leaves)
    merges = [(int(parents[leaf]), leaf, 0.0) for leaf in range(n_leaves - 1, n_groups - 1, -1)]
    merges += _weakest_first(valleys_between(sample, anchor_groups[anchor_of_sample]), n_groups)
    reach = _reach(squared, anchor_of_sample, cells, anchor_groups)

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
        _, second, crossing = crossing_of(sample, labels, a, b)
        valleys.append(Valley.along((a, b), crossing.places, second, crossing.evidence))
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


def _means(rows: np.ndarray, cells: np.ndarray) -> np.ndarray:
    shares = (cells == np.arange(cells.max() + 1)[:, None]).astype(np.float32)
    return shares @ rows / shares.sum(axis=1, keepdims=True)


def _ancestors(parents: np.ndarray, count: int) -> np.ndarray:
    """For each cell, the one among the first `count` that it was cut from."""
    ancestors = np.arange(len(parents))
    for cell in range(count, len(parents)):
        ancestors[cell] = ancestors[parents[cell]]
    return ancestors


@kernel
def _two_means(points: np.ndarray) -> tuple[np.ndarray, float]:
    """Which points go to a second half, and by how much that lowers the summed squares."""
    centred = points - points.sum(axis=0) / len(points)
    axis = centred[(centred**2).sum(axis=1).argmax()].copy()
    for _ in range(6):
        axis = (centred @ axis) @ centred
        axis /= np.sqrt(axis @ axis) + 1e-300
    second, gain = centred @ axis > 0, 0.0
    for _ in range(8):
        count = second.sum()
        if min(count, len(points) - count) < _ANCHOR_ROWS:
            return second, 0.0
        total = second.astype(np.float64) @ centred
        gain = total @ total * (1 / count + 1 / (len(points) - count))
        moved = centred @ total > total @ total * (1 / count - 1 / (len(points) - count)) / 2
        if (moved == second).all() or min(moved.sum(), len(points) - moved.sum()) < _ANCHOR_ROWS:
            break
        second = moved
    return second, gain


def _halve(points: np.ndarray, groups: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Cut the groups into cells, always where it helps most: each point's cell, and each cell's parent."""
    members = [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]
    halves = [_two_means(points[own]) for own in members]
    cells, parents = groups.copy(), list(range(len(members)))
    gains = np.zeros(most)
    gains[: len(halves)] = [gain for _, gain in halves]
    while len(members) < most and gains.any():
        cell, new = int(gains.argmax()), len(members)
        own, second = members[cell], halves[cell][0]
        members[cell] = own[~second]
        members.append(own[second])
        halves[cell] = _two_means(points[members[cell]])
        halves.append(_two_means(points[members[new]]))
        gains[cell], gains[new] = halves[cell][1], halves[new][1]
        cells[members[new]] = new
        parents.append(cell)
    return cells, np.array(parents)
