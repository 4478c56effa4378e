"""Cuts rows into k compact parts that are connected regions of their map, as far as the map allows.

The parts are those of k-means, so a row goes to the nearest centre, and a neuron to the part that has most
of its rows. Where that leaves a part an island on the map, the island's rows join a part next to it, for
as long as little of the explained variance is lost. On the same terms, a few outliers get no part
of their own.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from topoviz._compute.distances import nearest, squared_distances
from topoviz._compute.parallel import single_threaded_blas
from topoviz._compute.sampling import order_by_value
from topoviz.errors import InputError
from topoviz.maps.base import TopographicMap
from topoviz.segments.centres import CentreSearch, WeightedRows
from topoviz.segments.regions import bordering, islands

MOST_SEGMENTS = 50
_MOST_OFFERED = 10
_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 20_000, 1500, 2_000_000
_MOST_LOST = 0.015  # of the best solution's explained variance, for the sake of connected regions
_SPECK_ROWS, _SPECK_SHARE = 4, 0.05  # a speck has fewer rows, and less of the parts' mean size
_MOST_LOST_TO_OUTLIERS = 0.07  # for the sake of having no part that is a mere speck


@dataclass(frozen=True, eq=False)
class Cut:
    """Parts are numbered from the largest."""

    centres: np.ndarray  # (parts, d) in the working space
    neuron_labels: np.ndarray  # -1 for a neuron outside what was cut
    whole: np.ndarray  # (neurons,): True where all of a neuron's rows go to its part, whichever is nearest
    explained: float  # the share of the variance that lies between the parts
    n_islands: int
    has_speck: bool  # a part of a mere few outliers


class Segmenter:
    """For `rows` in the working space, which lie at `neurons`. The parts share the neurons in `region`."""

    def __init__(
        self, fitted: TopographicMap, rows: np.ndarray, neurons: np.ndarray, region: np.ndarray, seed: int
    ) -> None:
        about = int(np.clip(_MOST_CELLS // rows.shape[1], _FEWEST_ROWS, _MOST_ROWS))
        order = order_by_value(rows)  # so that sorting the table changes no segment
        with single_threaded_blas():
            kept, self.sample = WeightedRows(rows[order], np.ones(len(rows), np.float32)).sample(about, seed)
            self._search = CentreSearch(self.sample, seed)
        self.sampled = order[kept]
        self._map, self._neurons, self._region = fitted, neurons[self.sampled], region
        self._seed = seed
        self._loads = np.bincount(neurons, minlength=len(region))
        self._cuts: dict[int, Cut | None] = {}

    def cut(self, k: int) -> Cut:
        if k > (cells := int(self._region.sum())):
            raise InputError(f"{k} parts need a neuron each, and there are only {cells}. Train a larger map.")
        if (found := self._cut(k)) is None:
            raise InputError(f"These rows are too few or too alike to be cut into {k} parts.")
        return found

    def explained(self) -> dict[int, float]:
        """For each k on offer, the share of the variance that its segments explain."""
        cuts = {k: self._cut(k) for k in range(2, min(_MOST_OFFERED, int(self._region.sum())) + 1)}
        return {k: cut.explained for k, cut in cuts.items() if cut}

    def suggested(self) -> int | None:
        """The k at the elbow of `explained`, among those that give no speck if there are any."""
        explained = self.explained()
        plain = [k for k in explained if not self.cut(k).has_speck]
        return elbow(explained, plain or list(explained)) if explained else None

    def _cut(self, k: int) -> Cut | None:
        if k not in self._cuts:
            with single_threaded_blas():
                self._cuts[k] = self._best(k)
        return self._cuts[k]

    def _best(self, k: int) -> Cut | None:
        if not (solutions := self._scored(self._search.solutions(k))):
            return None
        best, _, labels = solutions[0]
        if (outliers := self._in_specks(labels)).any() and (~outliers).sum() >= k:
            rest = WeightedRows(self.sample.rows[~outliers], self.sample.weights[~outliers])
            others = self._scored(CentreSearch(rest, self._seed).solutions(k))
            solutions = [
                one
                for one in others
                if one[0] >= (1 - _MOST_LOST_TO_OUTLIERS) * best and not self._in_specks(one[2]).any()
            ] or solutions
        least = (1 - _MOST_LOST) * solutions[0][0]
        cuts = [self._connected(*solution, least) for solution in solutions if solution[0] >= least]
        return min(cuts, key=lambda cut: (cut.n_islands, -cut.explained), default=None)

    def _scored(self, solutions: list[np.ndarray]) -> list[tuple[float, np.ndarray, np.ndarray]]:
        """The explained variance, centres and labels of those in which every centre has rows, best first."""
        scored = []
        for centres in solutions:
            labels = nearest(self.sample.rows, centres)[0]
            if len(np.unique(labels)) == len(centres):
                scored.append((self.sample.explained(labels), centres, labels))
        return sorted(scored, key=lambda one: -one[0])

    def _in_specks(self, labels: np.ndarray) -> np.ndarray:
        sizes = np.bincount(labels, self.sample.weights)
        return (sizes < min(_SPECK_ROWS, _SPECK_SHARE * sizes.mean()))[labels]

    def _connected(self, explained: float, centres: np.ndarray, labels: np.ndarray, least: float) -> Cut:
        lattice, owners = self._map.lattice_, self._owners(centres, labels)
        whole, squared = np.zeros(lattice.size, bool), squared_distances(self.sample.rows, centres)
        kept: set[bytes] = set()
        while left := [one for one in islands(lattice, owners, self._loads) if one.tobytes() not in kept]:
            island = left[0]
            kept.add(island.tobytes())
            if not len(others := bordering(lattice, owners, island)):
                continue
            inside = np.isin(self._neurons, island)
            host = others[(self.sample.weights[inside] @ squared[inside][:, others]).argmin()]
            moved = np.where(inside, host, labels)
            after = self.sample.explained(moved) if inside.any() else explained
            if after >= least and len(np.unique(moved)) == len(centres):
                owners[island], whole[island], labels, explained = host, True, moved, after
        order = np.argsort(-np.bincount(labels, self.sample.weights), kind="stable")
        numbers = np.append(np.argsort(order), -1)
        n_islands, has_speck = len(islands(lattice, owners, self._loads)), bool(self._in_specks(labels).any())
        return Cut(centres[order], numbers[owners], whole, explained, n_islands, has_speck)

    def _owners(self, centres: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Each neuron's part. One that leads nowhere takes the neuron with most of its rows that is spare."""
        k, size = len(centres), len(self._region)
        counts = np.bincount(self._neurons * k + labels, self.sample.weights, size * k).reshape(size, k)
        squared = squared_distances(self._map.state_.weights, centres)
        owners = np.where(counts.any(axis=1), counts.argmax(axis=1), squared.argmin(axis=1))
        owners[~self._region] = -1
        for part in np.setdiff1d(np.arange(k), owners):
            spare = np.flatnonzero(self._region & (np.bincount(owners + 1)[owners + 1] > 1))
            owners[spare[np.lexsort([squared[spare, part], -counts[spare, part]])[0]]] = part
        return owners


def elbow(explained: dict[int, float], among: list[int]) -> int:
    """The k that lies furthest above the line from one segment to the most on offer."""
    most = max(explained)
    return max(among, key=lambda k: explained[k] - explained[most] * (k - 1) / (most - 1))
