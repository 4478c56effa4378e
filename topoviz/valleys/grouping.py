"""What the search leaves: anchors that place any row in a leaf, and a tree that joins the leaves."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from topoviz._compute.distances import nearest
from topoviz.errors import InputError
from topoviz.valleys.valley import STRENGTHS, strength_of

MISFIT = 1.0  # a row whose outlier score is above this doesn't fit
_TYPICAL_CONFIDENCE = 0.98


class Placement(NamedTuple):
    """For each row: its group, how firmly it belongs (0 to 1), and its outlier score (see `MISFIT`)."""

    labels: np.ndarray
    confidence: np.ndarray
    outlier_score: np.ndarray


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
    """Saved models hold these arrays under these names. An anchor is the mean of a few rows."""

    anchors: np.ndarray  # (anchors, d) in the working space
    anchor_leaves: np.ndarray  # (anchors,)
    anchor_reach: np.ndarray  # (anchors,): the distance beyond which a row doesn't fit
    neuron_leaves: np.ndarray  # (neurons,): where most of its rows lie
    leaf_rows: np.ndarray  # (leaves,): training rows in each
    merges: np.ndarray  # (leaves - 1, 2): in order, two leaves whose groups join
    evidence: np.ndarray  # (leaves - 1,): of a valley against each merge, never falling

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], n_neurons: int, width: int) -> Grouping:
        """The grouping that these stored arrays hold, if they fit each other and the map."""
        found = cls(*(np.array(arrays[field.name]) for field in fields(cls)))
        anchors, leaves = len(found.anchors), len(found.leaf_rows)
        shapes = (
            (anchors, width),
            (anchors,),
            (anchors,),
            (n_neurons,),
            (leaves,),
            (leaves - 1, 2),
            (leaves - 1,),
        )
        named_leaves = np.concatenate([found.anchor_leaves, found.neuron_leaves, found.merges], axis=None)
        if (
            tuple(array.shape for array in vars(found).values()) != shapes
            or named_leaves.dtype.kind != "i"
            or not np.isin(named_leaves, np.arange(leaves)).all()
            or not np.isin(np.arange(leaves), found.anchor_leaves).all()
            or found.leaf_groups(1).any()
        ):
            raise InputError("The stored groups don't fit each other or the stored map.")
        return found

    def count_with(self, strength: str) -> int:
        """How many groups are parted by valleys of at least this strength."""
        return 1 + int((self.evidence >= STRENGTHS[strength]).sum())

    def leaf_groups(self, n_groups: int) -> np.ndarray:
        """Each leaf's group when the tree is cut into `n_groups`, numbered from the largest."""
        groups = np.arange(len(self.leaf_rows))
        for a, b in self.merges[: len(groups) - n_groups]:
            groups[groups == groups[b]] = groups[a]
        groups = np.unique(groups, return_inverse=True)[1]
        return np.argsort(np.argsort(-np.bincount(groups, self.leaf_rows), kind="stable"))[groups]

    def joins(self, n_groups: int) -> np.ndarray:
        """(groups, groups): which of the `merges` first brings each two together."""
        groups, joined = self.leaf_groups(n_groups), np.arange(n_groups)
        joins = np.zeros((n_groups, n_groups), np.intp)
        for merge in range(len(groups) - n_groups, len(self.merges)):
            a, b = (joined == joined[group] for group in groups[self.merges[merge]])
            joins[np.ix_(a, b)] = joins[np.ix_(b, a)] = merge
            joined[b] = joined[a][0]
        return joins

    def tentative(self, n_groups: int) -> np.ndarray:
        """For each group, whether less than a clear valley parts it from some other."""
        firm = self.leaf_groups(min(self.count_with("clear"), n_groups))
        firm_of_group = np.zeros(n_groups, np.intp)
        firm_of_group[self.leaf_groups(n_groups)] = firm
        return np.bincount(firm_of_group)[firm_of_group] > 1

    def branches(self, n_groups: int) -> list[Branch]:
        """The whole tree, with the root last."""
        groups = self.leaf_groups(n_groups)
        tree = [
            Branch(-1, -1, 0, "none", int(n), int(g)) for n, g in zip(self.leaf_rows, groups, strict=True)
        ]
        top = np.arange(len(groups))
        for height, (pair, evidence) in enumerate(zip(self.merges, self.evidence, strict=True), 1):
            left, right = top[pair].tolist()
            group = tree[left].group if height <= len(groups) - n_groups else -1
            top[np.isin(top, (left, right))] = len(tree)
            n_rows = tree[left].n_rows + tree[right].n_rows
            tree.append(Branch(left, right, height, strength_of(evidence), n_rows, group))
        return tree

    def leaves(self, rows: np.ndarray) -> np.ndarray:
        """Each row's leaf: that of its nearest anchor."""
        return self.anchor_leaves[nearest(rows, self.anchors)[0]]

    def place(self, rows: np.ndarray, n_groups: int) -> Placement:
        """Confidence is 0 where another group's anchor is as near, and rises with the lead over it."""
        groups = self.leaf_groups(n_groups)[self.anchor_leaves]
        anchor, squared = nearest(rows, self.anchors)
        labels, confidence = groups[anchor], np.ones(len(rows))
        for group in range(n_groups if n_groups > 1 else 0):
            own, rivals = labels == group, self.anchors[groups != group]
            typical = np.median(nearest(self.anchors[groups == group], rivals)[1])
            lead = (nearest(rows[own], rivals)[1] - squared[own]) / max(float(typical), 1e-30)
            confidence[own] = 1 - (1 - _TYPICAL_CONFIDENCE) ** lead.astype(np.float64)
        return Placement(labels, confidence, np.sqrt(squared, dtype=np.float64) / self.anchor_reach[anchor])
