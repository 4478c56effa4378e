"""Would the same groups turn up in other rows from the same source? Retrain on resamples and see."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.metrics.cluster import contingency_matrix

from topoviz._compute.sampling import sample_rows
from topoviz._util.validation import checked_rows
from topoviz.density.finder import ModeFinder
from topoviz.errors import InputError

_SHARE = 0.8  # drawn without replacement, since copies of a row count only once
_MOST_ROWS = 20_000
_WORDS = {"stable": 0.85, "fairly stable": 0.6, "unstable": 0.0}


@dataclass(frozen=True, eq=False)
class Stability:
    """How well each group came back."""

    agreement: np.ndarray  # for each group, its mean Jaccard overlap with its best match, 0 to 1
    group_counts: np.ndarray  # how many groups each resample gave

    @property
    def words(self) -> list[str]:
        """Each group's agreement in words."""
        return [next(word for word, least in _WORDS.items() if share >= least) for share in self.agreement]


def stability(
    finder: ModeFinder, X: Any, n_resamples: int = 10, progress: Callable[[int, int], object] | None = None
) -> Stability:
    """Find the groups afresh, map and all, in resamples of the training rows X.

    `progress(done, n_resamples)` is called after each.
    """
    if n_resamples < 1:
        raise InputError(f"n_resamples must be at least 1, not {n_resamples}.")
    X = checked_rows(finder, X)
    compared = sample_rows(X, _MOST_ROWS)
    labels = _labels(finder, compared)
    overlaps, counts = np.zeros((n_resamples, finder.n_groups_)), np.zeros(n_resamples, int)
    for done, seed in enumerate(np.random.default_rng(finder.seed_).integers(2**31, size=n_resamples)):
        resample = sample_rows(X, min(int(np.ceil(_SHARE * len(X))), _MOST_ROWS), seed)
        present = ~np.isnan(resample).all(axis=0)
        untrained = clone(finder.map_).set_params(random_state=seed)
        if not isinstance(untrained.stop, str):  # a frame of one training may not exist in another
            untrained.set_params(stop="udl")
        again = ModeFinder(untrained, None, finder.kernel, finder.climb, seed).fit(resample[:, present])
        if finder.n_groups is not None:
            again = again.regroup(min(finder.n_groups, again.max_groups_))
        shared = contingency_matrix(labels, _labels(again, compared[:, present]))
        jaccard = shared / (shared.sum(axis=0) + shared.sum(axis=1, keepdims=True) - shared)
        overlaps[done, np.unique(labels)], counts[done] = jaccard.max(axis=1), again.n_groups_
        if progress:
            progress(done + 1, n_resamples)
    return Stability(overlaps.mean(axis=0), counts)


def _labels(finder: ModeFinder, X: np.ndarray) -> np.ndarray:
    grouping = finder.grouping_
    return grouping.leaf_groups(finder.n_groups_)[grouping.leaves(finder.map_.space_.encode(X))]
