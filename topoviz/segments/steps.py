"""A change to the groups, in a form that holds for any row: a new one as much as a training row."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from topoviz._compute.distances import map_blocks, nearest, squared_distances
from topoviz.segments.segmenter import Cut

NEAREST = -1
Action = Literal["segmented", "merged", "split", "with_group"]  # the method of `Analysis` that makes it


@dataclass(frozen=True, eq=False)
class Regions:
    """Groups as a step finds them and leaves them. A merged group keeps the centres of its parts."""

    neuron_labels: np.ndarray  # (neurons,): -1 at a hole
    centres: np.ndarray  # (centres, d) in the working space
    centre_groups: np.ndarray  # (centres,)

    @property
    def n_groups(self) -> int:
        return int(self.neuron_labels.max()) + 1

    def confidence(self, rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """0 halfway to the nearest centre of another group, or beyond; 1 from the own centre on."""
        if self.n_groups == 1:
            return np.ones(len(rows), np.float32)
        apart = squared_distances(self.centres, self.centres).clip(1e-30)

        def of_block(span: slice, squared: np.ndarray) -> np.ndarray:
            is_own, each = labels[span, None] == self.centre_groups, np.arange(len(squared))
            own, rival = (np.where(side, squared, np.inf).argmin(axis=1) for side in (is_own, ~is_own))
            lead = squared[each, rival] - squared[each, own]
            return lead.clip(0, apart[own, rival]) / apart[own, rival]

        return np.concatenate(map_blocks(of_block, rows, self.centres))


@dataclass(frozen=True, eq=False)
class Step(Regions):
    action: Action
    arguments: tuple[int, ...]  # the count of segments, the groups acted on, or the neurons drawn round
    # (groups before, neurons): where a row of that group at that neuron goes. Segments start from one group.
    moves: np.ndarray
    rivals: np.ndarray  # the centres among which a row that moves to `NEAREST` chooses

    def labels(self, rows: np.ndarray, neurons: np.ndarray, before: np.ndarray) -> np.ndarray:
        labels = self.moves[0 if self.action == "segmented" else before, neurons]
        if (free := labels == NEAREST).any():
            chosen = nearest(rows if free.all() else rows[free], self.centres[self.rivals])[0]
            labels[free] = self.centre_groups[self.rivals][chosen]
        return labels.astype(np.int32)

    def successors(self, labels_before: np.ndarray) -> np.ndarray:
        """For each group before, the group that carries it on; -1 if none does."""
        found = np.full(labels_before.max() + 1, -1)
        if self.action != "segmented":
            stays = labels_before >= 0
            if self.action != "merged":
                stays &= self.neuron_labels != self.n_groups - 1
            found[labels_before[stays]] = self.neuron_labels[stays]
        return found


_NO_RIVALS = np.zeros(0, np.int64)


def segmenting(cut: Cut) -> Step:
    k, moves = len(cut.centres), np.where(cut.whole, cut.neuron_labels, NEAREST)[None]
    return Step(cut.neuron_labels, cut.centres, np.arange(k), "segmented", (k,), moves, np.arange(k))


def merging(before: Regions, groups: Sequence[int]) -> Step:
    """The lowest of them takes in the others."""
    step = Step(*_fields(before), "merged", tuple(groups), _staying(before), _NO_RIVALS)
    numbers = np.arange(before.n_groups)
    numbers[list(groups)] = min(groups)
    return _renumbered(step, numbers)


def splitting(before: Regions, group: int, cut: Cut) -> Step:
    """The larger part keeps the number, and the other comes last."""
    parts, others = np.array([group, before.n_groups]), before.centre_groups != group
    labels = np.where(cut.neuron_labels >= 0, parts[cut.neuron_labels], before.neuron_labels)
    moves = _staying(before)
    moves[group] = np.where(cut.whole, labels, NEAREST)
    centres = np.concatenate([before.centres[others], cut.centres])
    centre_groups = np.append(before.centre_groups[others], parts)
    return Step(labels, centres, centre_groups, "split", (group,), moves, others.sum() + np.arange(2))


def drawing(before: Regions, neurons: Sequence[int], centre: np.ndarray, rows_left: np.ndarray) -> Step:
    """All rows at these neurons make a new last group. `rows_left` counts each group's rows elsewhere.

    A group that is left without rows or without neurons is gone. Stray rows of it join the group in
    whose neuron they lie.
    """
    new, labels, moves = before.n_groups, before.neuron_labels.copy(), _staying(before)
    labels[list(neurons)] = moves[:, list(neurons)] = new
    gone = (rows_left == 0) | ~np.isin(np.arange(new), labels)
    labels[np.isin(labels, np.flatnonzero(gone))] = new
    moves[gone] = np.where(labels >= 0, labels, new)
    kept = ~gone[before.centre_groups]
    centres = np.concatenate([before.centres[kept], centre])
    centre_groups = np.append(before.centre_groups[kept], new)
    step = Step(labels, centres, centre_groups, "with_group", tuple(neurons), moves, _NO_RIVALS)
    return _renumbered(step, np.append(np.where(gone, new, np.arange(new)), new))


def _fields(regions: Regions) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return regions.neuron_labels, regions.centres, regions.centre_groups


def _staying(before: Regions) -> np.ndarray:
    return np.repeat(np.arange(before.n_groups)[:, None], len(before.neuron_labels), axis=1)


def _renumbered(step: Step, numbers: np.ndarray) -> Step:
    """With each group under its new number, and the numbers closed up."""
    numbers = np.append(np.unique(numbers, return_inverse=True)[1], -1)
    return replace(
        step,
        neuron_labels=numbers[step.neuron_labels],
        centre_groups=numbers[step.centre_groups],
        moves=numbers[step.moves],
    )
