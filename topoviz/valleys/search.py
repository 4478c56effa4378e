"""Find the groups: cut the sample into small pieces, and join neighbours unless a valley parts them."""

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from topoviz.valleys.crossing import cross, cross_sets
from topoviz.valleys.halving import across_flattest_axis, two_means
from topoviz.valleys.pieces import cut_into_pieces, links_between, spanning_pairs, ties_of
from topoviz.valleys.sample import NEIGHBOURS, Sample
from topoviz.valleys.valley import SMALLEST_GROUP, STRENGTHS, smaller_side

_MOST_LEAKED = 0.35


def find_groups(sample: Sample) -> np.ndarray:
    """Each sampled row's group, numbered from 0."""
    if len(sample.points) < 2 * SMALLEST_GROUP:
        return np.zeros(len(sample.points), np.intp)
    search = _Search(sample)
    search.join()
    if search.split():
        search.join()
    return np.unique(search.labels, return_inverse=True)[1]


class _Search:
    """Sets of rows, and the evidence of a valley between each two (a < b), or NaN while untested."""

    def __init__(self, sample: Sample) -> None:
        self.sample, self.ties = sample, ties_of(sample)
        self.labels = cut_into_pieces(sample, self.ties)
        self.count = self.labels.max() + 1
        self.evidence = np.full((self.count, self.count), np.nan)
        self.links = links_between(self.ties, self.labels, self.count)
        self.retests = 3 * self.count  # two sets could otherwise trade rows for ever

    def join(self) -> None:
        """Test neighbours, closest first. Then give up the weakest valleys until the rest convince."""
        while True:
            if pair := self._closest_untested():
                self._test(*pair)
            elif self._convincing():
                return
            else:
                self._merge(*divmod(int(np.nanargmin(self.evidence)), self.count))

    def split(self) -> bool:
        """Small pieces can be joined across a valley that only the whole shows, so try halving each group."""
        groups = np.unique(self.labels)
        free = np.setdiff1d(np.arange(self.count), groups).tolist()
        for group in groups[: len(free)]:
            members = np.flatnonzero(self.labels == group)
            points = self.sample.points[members].astype(np.float64)
            starts = [two_means(points)[0]]
            if len(groups) > 1:  # a table that may have one mode gets no second chance at a false valley
                starts.append(across_flattest_axis(points))
            found = [cross(self.sample, members, s) for s in starts if smaller_side(s) >= 2 * SMALLEST_GROUP]
            best = max(found, key=lambda crossing: crossing.evidence, default=None)
            if best and best.evidence > 0 and smaller_side(best.second) >= SMALLEST_GROUP:
                self.labels[members[best.second]] = new = free.pop()
                self._forget(group)
                self.evidence[min(group, new), max(group, new)] = best.evidence
        self.links = links_between(self.ties, self.labels, self.count)
        return len(np.unique(self.labels)) > len(groups)

    def _convincing(self) -> bool:
        """Weak valleys vouch for each other: the evidence of those that span the groups adds up."""
        spanning = minimum_spanning_tree(np.nan_to_num(self.evidence)).data
        return not len(spanning) or spanning.sum() >= STRENGTHS["tentative"]

    def _closest_untested(self) -> tuple[int, int] | None:
        sizes = np.bincount(self.labels, minlength=self.count)
        closeness = np.triu(np.isnan(self.evidence) * self.links, 1) / np.outer(sizes, sizes).clip(1)
        if closeness.any():
            return divmod(int(closeness.argmax()), self.count)
        return next(
            (pair for pair in spanning_pairs(self.sample, self.labels) if np.isnan(self.evidence[pair])), None
        )

    def _test(self, a: int, b: int) -> None:
        if not (self._testable(a, b) and self._testable(b, a)):
            return self._merge(a, b)
        members, crossing = cross_sets(self.sample, self.labels, a, b)
        if crossing.evidence <= 0:
            return self._merge(a, b)
        second = self.labels[members] == b
        moved = np.count_nonzero(crossing.second != second)
        if moved and self.retests and smaller_side(crossing.second) >= SMALLEST_GROUP:
            self.labels[members] = np.where(crossing.second, b, a)
            self.links = links_between(self.ties, self.labels, self.count)
            if moved > 0.1 * smaller_side(second):
                self._forget([a, b])
                self.retests -= 1
        self.evidence[a, b] = crossing.evidence

    def _testable(self, own: int, other: int) -> bool:
        """Whether a set is large enough, and most of its rows' neighbours are in one of the two.

        If they aren't, third sets hold the rows between the two, and their absence is no valley.
        """
        neighbours = self.sample.neighbours[self.labels == own]
        found = self.labels[neighbours[:, : min(NEIGHBOURS, len(neighbours) // 2 + 1)]]
        return len(found) >= SMALLEST_GROUP and ((found != own) & (found != other)).mean() <= _MOST_LEAKED

    def _merge(self, a: int, b: int) -> None:
        self.labels[self.labels == b] = a
        self.links[a] = self.links[:, a] = self.links[a] + self.links[b]
        self.links[b] = self.links[:, b] = 0
        self._forget([a, b])

    def _forget(self, sets: int | list[int]) -> None:
        self.evidence[sets] = self.evidence[:, sets] = np.nan
