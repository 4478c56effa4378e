"""`ModeFinder`: a map, its density and raw peaks, and the groups that the rows support."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin, clone
from sklearn.utils.validation import check_is_fitted

import topoviz
from topoviz._compute.distances import nearest
from topoviz._compute.parallel import single_threaded_blas
from topoviz._compute.repeats import are_counts, repeated
from topoviz._compute.sampling import sample_indices, sample_rows
from topoviz._util.validation import checked_rows
from topoviz.density.peaks import Hills, climb_density
from topoviz.density.resolving import Judged, ResolvingStop, shape_for
from topoviz.density.votes import on_neurons
from topoviz.errors import InputError
from topoviz.geometry.mixture import MIXTURE_ROWS, KernelMixture
from topoviz.limits import MAX_NEURONS
from topoviz.maps.base import Admitted, TopographicMap, check_kernel
from topoviz.maps.registry import METHODS
from topoviz.misfits.blame import Blame
from topoviz.misfits.reach import Reach
from topoviz.misfits.scorer import Scorer, calibration_sample
from topoviz.training.trainer import Observer
from topoviz.valleys.anchors import group_rows
from topoviz.valleys.graph import Graph
from topoviz.valleys.grouping import UNMEASURED, Branch, Grouping
from topoviz.valleys.sample import Sample
from topoviz.valleys.valley import Valley, valleys_between
from topoviz.valleys.verdict import verdict

DEFAULT_METHOD = "batch-som"
_VOTING_ROWS = 30_000  # enough to tell which group leads in each neuron


class Placement(NamedTuple):
    """For each row: its group, how firmly it belongs (0 to 1), and its outlier score (above 1, a misfit)."""

    labels: np.ndarray
    confidence: np.ndarray
    outlier_score: np.ndarray


class Trained(NamedTuple):
    """What training found out about its rows. The finder doesn't keep it, since it holds some of them."""

    neurons: np.ndarray  # each row's nearest
    graph: Graph  # of the rows that were searched for valleys
    graph_leaves: np.ndarray


class ModeFinder(ClusterMixin, BaseEstimator):
    """Groups of rows with valleys between them, each with its mode on a topographic map.

    The search for valleys is run on many resamples of the rows, and a group is reported if it comes back.
    The groups follow from the rows' values alone: not from their order, the map or the seed.

    Parameters
    ----------
    map : TopographicMap, default=None
        The map to train, which is cloned. None takes a `BatchSOM`.
    n_groups : int, default=None
        Where to cut the merge tree. None takes the main groups, tentative ones included.
    kernel : {"variable", "fixed"}, default="variable"
        The widths of the density's Gaussians.
    climb : {"lattice", "weights"}, default="lattice"
        Hill climbing steps to a neighbour on the lattice, or to one of the nearest weights.
    random_state : int, RandomState or None, default=None
        Seeds a map that has no seed of its own.

    Attributes
    ----------
    map_ : TopographicMap
        The fitted map.
    mixture_ : KernelMixture
        Its density estimate.
    log_density_, uphill_ : ndarray of shape (neurons,)
        Each neuron's density, and the next neuron on its climb.
    peaks_ : ndarray of shape (peaks,)
        The neurons at which climbs end, densest first. Many may be noise.
    modes_ : ndarray of shape (groups,)
        One neuron for each group. Group 0 is the largest.
    labels_ : ndarray of shape (rows,)
        The group of each training row.
    neuron_labels_ : ndarray of shape (neurons,)
        The group of each neuron, or -1 if it is pruned.
    recurrence_ : ndarray of shape (groups,)
        The share of resamples in which each group came back. NaN for a lone group, and for groups saved
        in format version 1.
    strengths_ : list of str
        That in a word: "strong", "clear", "tentative", or "none" for a cut that was only asked for.
    tentative_ : ndarray of shape (groups,)
        Whether a group's strength is "tentative".
    verdict_ : str
        How many groups there are and how surely, in a sentence.
    n_groups_, supported_groups_, firm_groups_ : int
        How many groups there are now, how many main groups, and how many of those with clear valleys only.
    finest_groups_, max_groups_ : int
        How many parts came back, minor ones included, and the most that `regroup` can cut.
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (features,)
        Only if X has column names that are all strings.

    Examples
    --------
    >>> from topoviz import ModeFinder, synthetic
    >>> found = ModeFinder(random_state=0).fit(synthetic.mixture("3M-2D").rows)
    >>> found.verdict_
    '3 groups, each of which comes back when the rows are resampled.'
    >>> found.regroup(2).n_groups_
    2
    """

    _row_leaves: np.ndarray | None
    _scorer: Scorer | Reach

    def __init__(
        self,
        map: TopographicMap | None = None,
        n_groups: int | None = None,
        kernel: str = "variable",
        climb: str = "lattice",
        random_state: Any = None,
    ) -> None:
        self.map = map
        self.n_groups = n_groups
        self.kernel = kernel
        self.climb = climb
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        observer: Observer | None = None,
        bounds: np.ndarray | None = None,
        times: Callable[[np.ndarray], np.ndarray] | None = None,
    ) -> Self:
        """Find the groups in X, in which NaN marks a gap, and train a map that shows them.

        The main groups set the map's size, unless it has a `shape`, and its stop within UDL's window.
        The map calls `observer`. Two things help the outlier score: `bounds` (2, features), outside which a
        value is impossible, with NaN for none; and `times`, which gives the times of the rows at some
        positions, so that the score's limit holds for a later stretch.
        A `sample_weight` of 3 counts a row three times, and 0 leaves it out, though it gets a label.
        """
        if sample_weight is not None and times is not None:
            raise InputError("times and sample_weight can't be given together.")
        untrained = self._untrained()
        rows = repeated(untrained, X, sample_weight, fitting=True)
        self._train(untrained, rows, are_counts(sample_weight), observer, bounds, times)
        return self if rows is X else self._labelling(X)

    def train(self, X: Any, **options: Any) -> Trained:
        """`fit` without weights, for a caller that goes on to describe the same rows."""
        return self._train(self._untrained(), X, True, **options)

    def _untrained(self) -> TopographicMap:
        _check_count(self.n_groups)
        if not isinstance(self.map, TopographicMap | None):
            raise InputError(f"map must be a map such as KMER(), or None, not {self.map!r}.")
        untrained = METHODS[DEFAULT_METHOD].estimator() if self.map is None else clone(self.map)
        if untrained.random_state is None:
            untrained.set_params(random_state=self.random_state)
        return untrained

    def _train(
        self,
        untrained: TopographicMap,
        X: Any,
        blocks: bool,
        observer: Observer | None = None,
        bounds: np.ndarray | None = None,
        times: Callable[[np.ndarray], np.ndarray] | None = None,
    ) -> Trained:
        admitted = untrained.admit(X)
        sample, grouping, leaves = self._find_groups(admitted, blocks, bounds, times)
        graph, searched = sample.graph_on(bool(grouping.evened)), admitted.order[sample.positions]
        filled = sample.rows if sample.is_filled else None  # the others fall where they are placed anyway
        del sample  # a wide table's is large
        if untrained.shape is None and untrained.refinable:
            untrained.set_params(shape=shape_for(len(leaves), admitted.rows.shape[1], grouping.n_main))
        labels = grouping.leaf_groups(grouping.n_main)[sample_rows(leaves, MIXTURE_ROWS)]
        stop = ResolvingStop(sample_rows(admitted.rows, MIXTURE_ROWS), labels, self.kernel, self.climb)
        winners = untrained.train(admitted, observer, stop if labels.any() else None)
        self._on(untrained, grouping, admitted, leaves, winners, stop.chosen)
        assert self._row_leaves is not None
        graph_leaves = self._row_leaves[searched] if filled is None else self.grouping_.leaves(filled)
        return Trained(admitted.as_given(winners), graph, graph_leaves)

    def fit_map(self, fitted_map: TopographicMap, X: Any, sample_weight: Any = None) -> Self:
        """Find the groups in X, given a map already trained on it. The map stays as it is."""
        _check_count(self.n_groups)
        check_is_fitted(fitted_map, "weights_")
        given, X = X, repeated(fitted_map, X, sample_weight)
        admitted = Admitted.of(checked_rows(fitted_map, X), fitted_map.space_)
        _, grouping, leaves = self._find_groups(admitted, are_counts(sample_weight))
        self._on(fitted_map, grouping, admitted, leaves)
        return self if X is given else self._labelling(given)

    def on_map(self, frame: TopographicMap, X: Any) -> Self:
        """A copy with the same groups on another frame of the map's timeline. X is the training rows."""
        check_is_fitted(self, "grouping_")
        admitted = Admitted.of(checked_rows(frame, X), frame.space_)
        return copy.copy(self)._on(frame, self.grouping_, admitted)

    def _find_groups(
        self,
        admitted: Admitted,
        blocks: bool,
        bounds: np.ndarray | None = None,
        times: Callable[[np.ndarray], np.ndarray] | None = None,
    ) -> tuple[Sample, Grouping, np.ndarray]:
        """Fits the outlier score too. Last comes the leaf of each admitted row."""
        rows, order, space = admitted
        with single_threaded_blas():
            grouping, leaves = group_rows(sample := Sample(rows, blocks), rows, MAX_NEURONS)
        chosen = calibration_sample(len(rows), len(space.centre))
        self._scorer = Scorer.fit(
            rows := rows[chosen],
            nearest(rows, grouping.anchors)[0],
            grouping.leaf_groups(grouping.n_main)[grouping.anchor_leaves],
            None if bounds is None else space.encode(bounds),
            None if times is None else times(order[chosen]),
        )
        return sample, grouping, leaves

    def _on(
        self,
        fitted: TopographicMap,
        found: Grouping,
        admitted: Admitted,
        leaves: np.ndarray | None = None,
        winners: np.ndarray | None = None,
        judged: Judged | None = None,
    ) -> Self:
        """Take this map, and lay the groups on it. The last three spare work, if they are known."""
        check_kernel(self.kernel)
        rows, weights = admitted.rows, fitted.state_.weights
        if judged:
            self._set_density(fitted, judged.mixture, judged.hills)
        else:
            self._set_density(fitted, fitted.encoded_mixture(sample_rows(rows, MIXTURE_ROWS), self.kernel))
        grouping = found.folded(int(fitted.alive_.sum()))
        if leaves is None or len(grouping.leaf_rows) < len(found.leaf_rows):
            leaves = grouping.leaves(rows)
        voters = sample_indices(len(rows), _VOTING_ROWS)
        votes = nearest(rows[voters], weights, fitted.alive_)[0] if winners is None else winners[voters]
        self.grouping_ = on_neurons(grouping, votes, leaves[voters], weights)
        self._row_leaves = admitted.as_given(leaves)
        return self._cut()

    def _set_density(
        self, fitted: TopographicMap, mixture: KernelMixture, hills: Hills | None = None
    ) -> None:
        self.map_, self.mixture_, self.n_features_in_ = fitted, mixture, fitted.n_features_in_
        self.__dict__.pop("feature_names_in_", None)
        if hasattr(fitted, "feature_names_in_"):
            self.feature_names_in_ = fitted.feature_names_in_
        self.log_density_, self.uphill_, self.peaks_ = hills or climb_density(fitted, mixture, self.climb)

    def _cut(self) -> Self:
        """Set all that depends on the count of groups. A count beyond `max_groups_` is refused."""
        grouping = self.grouping_
        self.max_groups_ = len(grouping.leaf_rows)
        self.supported_groups_, self.firm_groups_ = grouping.n_main, grouping.n_firm
        self.finest_groups_ = grouping.n_real
        self.n_groups_ = int(self.n_groups or self.supported_groups_)
        if self.n_groups_ > self.max_groups_:
            raise InputError(
                f"This table and map can be cut into at most {self.max_groups_} groups, not {self.n_groups_}."
            )
        self._leaf_groups = grouping.leaf_groups(self.n_groups_)
        self.strengths_, recurrence = grouping.group_strengths(self.n_groups_)
        self.recurrence_ = np.where(recurrence == UNMEASURED, np.nan, recurrence)
        self.tentative_ = np.array(self.strengths_) == "tentative"
        self.neuron_labels_ = self._label_neurons()
        self.modes_ = np.array([self._mode_of(group) for group in range(self.n_groups_)])
        self.__dict__.pop("labels_", None)
        if self._row_leaves is not None:
            self.labels_ = self._leaf_groups[self._row_leaves]
        return self

    def _label_neurons(self) -> np.ndarray:
        """A group too small to lead in any neuron takes the nearest one that another group can spare."""
        grouping, alive = self.grouping_, self.map_.alive_
        labels = np.where(alive, self._leaf_groups[grouping.neuron_leaves], -1)
        for group in np.setdiff1d(np.arange(self.n_groups_), labels):
            spare = alive & (np.bincount(labels[alive])[labels] > 1)
            labels[self._nearest_to_median(group, spare)] = group
        return labels

    def _mode_of(self, group: int) -> int:
        """The group's densest raw peak. Without one, its densest neuron would lie on its rim."""
        own = self.neuron_labels_ == group
        own_peaks = self.peaks_[own[self.peaks_]]
        return int(own_peaks[0]) if len(own_peaks) else self._nearest_to_median(group, own)

    def _nearest_to_median(self, group: int, neurons: np.ndarray) -> int:
        anchors = self.grouping_.anchors[self._leaf_groups[self.grouping_.anchor_leaves] == group]
        return int(nearest(np.median(anchors, axis=0)[None], self.map_.state_.weights, neurons)[0][0])

    def regroup(self, n_groups: int | None) -> Self:
        """A copy with finer or coarser groups, up to `max_groups_`, without retraining."""
        check_is_fitted(self, "grouping_")
        _check_count(n_groups)
        return copy.copy(self).set_params(n_groups=n_groups)._cut()

    def predict(self, X: Any) -> np.ndarray:
        """Each row's group."""
        rows = self._encoded(X)
        return self._leaf_groups[self.grouping_.leaves(rows)]

    def place(self, X: Any) -> Placement:
        """Each row's group, confidence and outlier score."""
        rows = self._encoded(X)
        anchors, labels, confidence = self.grouping_.place(rows, self.n_groups_)
        return Placement(labels, confidence, self._scorer.score(rows, anchors))

    def confidence(self, X: Any) -> np.ndarray:
        """How firmly each row belongs to its group: 0 on a boundary, near 1 at the group's centre."""
        return self.place(X).confidence

    def outlier_score(self, X: Any) -> np.ndarray:
        """How unlike the training rows each row is. Above 1 it doesn't fit, as 0.4% of their like don't."""
        rows = self._encoded(X)
        return self._scorer.score(rows, nearest(rows, self.grouping_.anchors)[0])

    def out_of_bounds(self, X: Any) -> np.ndarray:
        """Which cells of X lie beyond the `bounds` that were given to `fit`."""
        found = np.zeros(np.shape(X), bool)
        found[:, self.map_.space_.columns] = self._scorer.out_of_bounds(self._encoded(X))
        return found

    def blame(self, X: Any) -> Blame:
        """For rows that don't fit: the positions of up to three columns at fault, and the values expected."""
        rows, space = self._encoded(X), self.map_.space_
        found = self._scorer.blame(rows, nearest(rows, self.grouping_.anchors)[0])
        columns = np.where(found.columns < 0, -1, space.columns[found.columns]).astype(np.int32)
        return Blame(columns, found.expected * space.scale + space.centre[columns])

    def column_moments(self) -> tuple[np.ndarray, np.ndarray]:
        """The training rows' mean and SD in each column."""
        (means, spreads), space = self._scorer.moments(), self.map_.space_
        sds = np.zeros(self.n_features_in_)
        sds[space.columns] = spreads * space.scale
        return space.decode(means[None])[0], sds

    def score_samples(self, X: Any) -> np.ndarray:
        """The log density at each row."""
        X = self._checked(X)
        return self.mixture_.log_density(X)

    def _checked(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "grouping_")
        return checked_rows(self, X)

    def _encoded(self, X: Any) -> np.ndarray:
        X = self._checked(X)
        return self.map_.space_.encode(X)

    def merge_tree(self) -> list[Branch]:
        """The order in which the finest groups join: slight and small splits first. The root is last."""
        check_is_fitted(self, "grouping_")
        return self.grouping_.branches(self.n_groups_)

    def valleys(self, X: Any, sample_weight: Any = None) -> list[Valley]:
        """The evidence between each two neighbouring groups, weakest first. X is the training rows."""
        X = self._checked(repeated(self, X, sample_weight))
        with single_threaded_blas():
            sample = Sample(Admitted.of(X, self.map_.space_).rows, are_counts(sample_weight))
            graph = sample.graph_on(bool(self.grouping_.evened))
        return self.valleys_in(graph, self.grouping_.leaves(sample.rows))

    def valleys_in(self, graph: Graph, leaves: np.ndarray) -> list[Valley]:
        """`valleys`, given the graph and its leaves as `train` returns them."""
        with single_threaded_blas():
            return valleys_between(graph, self._leaf_groups[leaves], self.grouping_, self.n_groups_)

    @property
    def verdict_(self) -> str:
        """How many groups there are and how surely, in a sentence or two."""
        return verdict(self.grouping_, self.n_groups_)

    def plot(self, view: str = "map", X: Any = None, **options: Any) -> Any:
        """A view as a Plotly figure, such as "map", "density" or "planes". See `topoviz.plot`."""
        return topoviz.plot(self, view, X, **options)

    def fitted_arrays(self) -> dict[str, np.ndarray]:
        """The numbers that `restore` needs beside the map. They hold no training row."""
        return vars(self.grouping_) | self._scorer.to_arrays() | {"kernel_sds": self.mixture_.sds}

    def restore(self, fitted_map: TopographicMap, arrays: Mapping[str, np.ndarray], X: Any = None) -> Self:
        """Become the finder that gave these `fitted_arrays`. Given the training rows, set `labels_` too."""
        _check_count(self.n_groups)
        weights, sds = fitted_map.state_.weights, np.array(arrays["kernel_sds"], np.float64)
        if sds.shape != weights.shape[:1] or not (sds > 0).all():
            raise InputError("The stored kernels don't fit the stored map.")
        self._set_density(fitted_map, KernelMixture(fitted_map.space_, weights, sds, fitted_map.alive_))
        self.grouping_ = Grouping.from_arrays(arrays, *weights.shape)
        anchors = self.grouping_.anchors
        if Reach.ARRAY in arrays:
            self._scorer = Reach(anchors, np.array(arrays[Reach.ARRAY]), self.mixture_, fitted_map.dataloads_)
        else:
            self._scorer = Scorer.from_arrays(arrays, *anchors.shape)
        return self._labelling(X)

    def _labelling(self, X: Any) -> Self:
        """Make `labels_` those of these rows, if any."""
        self._row_leaves = None if X is None else self.grouping_.leaves(self._encoded(X))
        return self._cut()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _check_count(n_groups: Any) -> None:
    if n_groups is not None and not (isinstance(n_groups, Integral) and int(n_groups) > 0):
        raise InputError(f"n_groups must be a whole number from 1 up, or None, not {n_groups!r}.")
