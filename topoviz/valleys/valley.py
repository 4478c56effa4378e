"""A valley between two groups, to look at: the histogram across it, and its strength in words."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from topoviz.valleys.crossing import cross_sets
from topoviz.valleys.graph import Graph
from topoviz.valleys.grouping import STRENGTHS, Grouping

_SHOWN_NEIGHBOURS = 3
_MEANINGS = {
    "strong": "Strong: the rows thin out between these groups, and every resample parts them.",
    "clear": "Clear: the rows thin out between these groups, and most resamples part them.",
    "tentative": "Tentative: the rows thin out between these groups, but only some resamples find them.",
    "none": "No evidence: this cut was asked for, and the rows show no valley here that comes back.",
}
_EVENED = " It shows only with the columns' long tails drawn in."


@dataclass(frozen=True, eq=False)
class Valley:
    """The rows of two neighbouring groups, counted along a path from the first to the second."""

    groups: tuple[int, int]
    edges: np.ndarray  # (bins + 1,) in no particular unit
    counts: np.ndarray  # (2, bins): each group's rows; of a large table, those in the sample
    strength: str  # one of `STRENGTHS`
    resampled: bool = True  # False for groups saved in format version 1, which one search found
    evened: bool = False  # whether the path runs through columns whose long tails were drawn in

    @property
    def sentence(self) -> str:
        if self.resampled or self.strength == "none":
            return _MEANINGS[self.strength] + _EVENED * (self.evened and self.strength != "none")
        return f"{self.strength.capitalize()}, by one search. Train again to see if these groups come back."


def valleys_between(graph: Graph, labels: np.ndarray, grouping: Grouping, n_groups: int) -> list[Valley]:
    """The valley between each two neighbouring groups, weakest first. `labels` are the graph's rows'."""
    ranked = []
    for a, b in _neighbouring_pairs(graph, labels):
        members, _, places, evidence = cross_sets(graph, labels, a, b, recut=False)
        strength = grouping.strength_between(n_groups, a, b)
        edges, counts = histogram(places, labels[members] == b)
        valley = Valley((a, b), edges, counts, strength, grouping.is_resampled, bool(grouping.evened))
        ranked.append((STRENGTHS.index(strength), evidence, a, b, valley))
    return [entry[-1] for entry in sorted(ranked)]


def histogram(places: np.ndarray, mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The bins' edges, and the counts outside and under the mask. The end bins hold any far rows."""
    sides = places[~mask], places[mask]
    ends = np.array([np.quantile(side, [0.005, 0.995], method="nearest") for side in sides])
    edges = np.histogram_bin_edges(ends, int(np.clip(1.5 * math.sqrt(len(mask)), 8, 40)))
    return edges, np.array([np.histogram(side.clip(edges[0], edges[-1]), edges)[0] for side in sides])


def _neighbouring_pairs(graph: Graph, labels: np.ndarray) -> list[tuple[int, int]]:
    """Each group with the few that it touches most, and enough of the nearest others to connect them all."""
    links = graph.links(labels, labels.max() + 1)
    closest = np.argsort(-links, axis=1)[:, :_SHOWN_NEIGHBOURS].tolist()
    touching = {(min(a, b), max(a, b)) for a, others in enumerate(closest) for b in others if links[a, b]}
    return sorted(touching | set(graph.spanning_pairs(labels)))
