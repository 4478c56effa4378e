"""What the search leaves: anchors that place any row in a leaf, and a tree that joins the leaves."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np

from topoviz._compute.distances import nearest
from topoviz.errors import InputError
from topoviz.valleys import tuning
from topoviz.valleys.graph import renumbered
from topoviz.valleys.levels import MAIN, MINOR

STRENGTHS = ("none", "tentative", "clear", "strong")
UNMEASURED = -1.0


class Branch(NamedTuple):
    """A node of the merge tree. Leaves come first, with no children (-1) and height 0."""

    left: int
    right: int
    height: int  # its place in the order of merges
    strength: str  # of the valley between its children
    n_rows: int
    group: int  # at the present count of groups; -1 above the cut


@dataclass(frozen=True, eq=False)
class Grouping:
    """Saved models hold these arrays under these names. An anchor stands for a few rows."""

    anchors: np.ndarray  # (anchors, d) in the working space
    anchor_leaves: np.ndarray  # (anchors,)
    neuron_leaves: np.ndarray  # (neurons,): where most of its rows lie
    leaf_rows: np.ndarray  # (leaves,): training rows in each
    merges: np.ndarray  # (leaves - 1, 2): in order, a leaf of each of the two sides that join
    levels: np.ndarray  # (leaves - 1,): IMPOSED, MINOR or MAIN, never falling
    strengths: np.ndarray  # (leaves - 1, 2): each side's, as an index into `STRENGTHS`
    recurrence: np.ndarray  # (leaves - 1, 2): the share of resamples in which it came back, or `UNMEASURED`
    evened: np.ndarray  # (): whether the valleys show only with the columns' long tails drawn in

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], n_neurons: int, width: int) -> Grouping:
        """The grouping that these stored arrays hold, if they fit each other and the map."""
        found = cls(*(np.array(arrays[field.name]) for field in fields(cls)))
        anchors, leaves = len(found.anchors), len(found.leaf_rows)
        sides = leaves - 1, 2
        shapes = (
            (anchors, width),
            (anchors,),
            (n_neurons,),
            (leaves,),
            sides,
            sides[:1],
            sides,
            sides,
            (),
        )
        named_leaves = np.concatenate([found.anchor_leaves, found.neuron_leaves, found.merges], axis=None)
        if (
            tuple(array.shape for array in vars(found).values()) != shapes
            or named_leaves.dtype.kind != "i"
            or not np.isin(named_leaves, np.arange(leaves)).all()
            or not np.isin(np.arange(leaves), found.anchor_leaves).all()
            or not np.isin(found.strengths, np.arange(len(STRENGTHS))).all()
            or found.leaf_groups(1).any()
        ):
            raise InputError("The stored groups don't fit each other or the stored map.")
        return found

    @property
    def n_main(self) -> int:
        """How many groups a result opens on."""
        return 1 + int((self.levels >= MAIN).sum())

    @property
    def n_real(self) -> int:
        """How many parts came back, minor ones included."""
        return 1 + int((self.levels >= MINOR).sum())

    @property
    def n_firm(self) -> int:
        """How many of the main groups are left, if those with only a tentative valley between are joined."""
        firm = np.where(
            self._ancestry(self.n_main)[1] >= STRENGTHS.index("clear"), np.arange(self.merges.size), np.inf
        )
        return len(np.unique(firm.min(axis=1, initial=np.inf)))

    @property
    def is_resampled(self) -> bool:
        return bool((self.recurrence != UNMEASURED).all())

    def leaf_groups(self, n_groups: int) -> np.ndarray:
        """Each leaf's group when the tree is cut into `n_groups`, numbered from the largest."""
        groups = np.arange(len(self.leaf_rows))
        for a, b in self.merges[: len(groups) - n_groups]:
            groups[groups == groups[b]] = groups[a]
        groups = renumbered(groups)
        return np.argsort(np.argsort(-np.bincount(groups, self.leaf_rows), kind="stable"))[groups]

    def _ancestry(self, n_groups: int) -> tuple[np.ndarray, np.ndarray]:
        """(groups, sides of all merges): whether the group lies in that side, and if so its strength."""
        groups, joined = self.leaf_groups(n_groups), np.arange(n_groups)
        inside = np.zeros((n_groups, len(self.merges), 2), bool)
        for merge in range(len(groups) - n_groups, len(self.merges)):
            inside[:, merge] = joined[:, None] == joined[groups[self.merges[merge]]]
            joined[inside[:, merge].any(axis=1)] = n_groups + merge
        return inside.reshape(n_groups, -1), (inside * self.strengths).reshape(n_groups, -1)

    def group_strengths(self, n_groups: int) -> tuple[list[str], np.ndarray]:
        """Each group's strength and recurrence. A lone group has no valley to doubt."""
        if n_groups == 1:
            return ["clear"], np.array([UNMEASURED])
        own = self._ancestry(n_groups)[0].argmax(axis=1)
        return [STRENGTHS[at] for at in self.strengths.ravel()[own]], self.recurrence.ravel()[own]

    def strength_between(self, n_groups: int, a: int, b: int) -> str:
        """That of the strongest branch that holds one of the two groups without the other."""
        inside, strengths = self._ancestry(n_groups)
        return STRENGTHS[strengths[[a, b]][:, inside[a] != inside[b]].max()]

    def branches(self, n_groups: int) -> list[Branch]:
        """The whole tree, with the root last."""
        groups = self.leaf_groups(n_groups)
        tree = [
            Branch(-1, -1, 0, "none", int(n), int(g)) for n, g in zip(self.leaf_rows, groups, strict=True)
        ]
        top = np.arange(len(groups))
        for height, (pair, sides) in enumerate(zip(self.merges, self.strengths, strict=True), 1):
            left, right = top[pair].tolist()
            group = tree[left].group if height <= len(groups) - n_groups else -1
            top[np.isin(top, (left, right))] = len(tree)
            n_rows = tree[left].n_rows + tree[right].n_rows
            tree.append(Branch(left, right, height, STRENGTHS[sides.max()], n_rows, group))
        return tree

    def folded(self, most_leaves: int) -> Grouping:
        """Without the leaves that have no rows, and with the finest joined until `most_leaves` are left."""
        number, has_rows, kept = np.arange(len(self.leaf_rows)), self.leaf_rows > 0, []
        used, spare = has_rows[self.anchor_leaves], has_rows.sum() - most_leaves
        for merge, (a, b) in enumerate(self.merges):
            both = has_rows[number[a]] and has_rows[number[b]]
            if both and spare <= 0:
                kept.append(merge)
                continue
            spare -= both
            has_rows[number[a]] |= has_rows[number[b]]
            number[number == number[b]] = number[a]
        number = renumbered(number)
        return replace(
            self,
            anchors=self.anchors[used],
            anchor_leaves=number[self.anchor_leaves[used]],
            leaf_rows=np.bincount(number, self.leaf_rows).astype(np.intp),
            merges=number[self.merges[kept]],
            levels=self.levels[kept],
            strengths=self.strengths[kept],
            recurrence=self.recurrence[kept],
        )

    def leaves(self, rows: np.ndarray) -> np.ndarray:
        """Each row's leaf: that of its nearest anchor."""
        return self.anchor_leaves[nearest(rows, self.anchors)[0]]

    def place(self, rows: np.ndarray, n_groups: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's anchor, group and confidence, which rises from 0 with the lead over another group."""
        groups = self.leaf_groups(n_groups)[self.anchor_leaves]
        anchor, squared = nearest(rows, self.anchors)
        labels, confidence = groups[anchor], np.ones(len(rows))
        for group in range(n_groups if n_groups > 1 else 0):
            own, rivals = labels == group, self.anchors[groups != group]
            typical = np.median(nearest(self.anchors[groups == group], rivals)[1])
            lead = (nearest(rows[own], rivals)[1] - squared[own]) / max(float(typical), 1e-30)
            confidence[own] = 1 - (1 - tuning.ANCHORS.typical_confidence) ** lead.astype(np.float64)
        return anchor, labels, confidence


def from_version_1(evidence: np.ndarray) -> dict[str, np.ndarray]:
    """The arrays that replace `evidence`, which one search found against each merge."""
    strengths = np.searchsorted([2.0, 5.0, 15.0], evidence, "right").astype(np.int64)
    sides = np.column_stack([strengths, strengths])
    return {
        "levels": MAIN * (strengths > 0).astype(np.int64),
        "strengths": sides,
        "recurrence": np.full(sides.shape, UNMEASURED),
        "evened": np.array(False),
    }
