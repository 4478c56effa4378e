"""The model that GTM, ToPoE, HaToM and IKToM share: prototypes m = mean + Phi W on a smooth sheet."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from topoviz.errors import InputError
from topoviz.lattice import Lattice
from topoviz.maps.base import TopographicMap
from topoviz.maps.basis import basis_matrix, magnification_factors, suggest_bases
from topoviz.maps.kohonen import principal_sheet
from topoviz.maps.pulls import over_blocks
from topoviz.maps.row_weights import Block, Weigh
from topoviz.principal import principal_axes
from topoviz.sampling import sample_rows
from topoviz.training.loop import Frame, Problem, State
from topoviz.training.schedule import Schedule, Step
from topoviz.training.trainer import Observer

_EPOCHS = 50
_GROWING = 0.2  # shares of the schedule
UNFOLDING = 0.3
_HORIZON = 5  # in radii of the table: a row further than this from the whole net is wild
_RIDGE = 0.003
_COLLAPSED = 0.05  # a net's spread, as a share of the rows' along their widest axis


@dataclass(frozen=True, eq=False)
class Spread:
    """The extent of the rows. Every default is relative to it, so that none depends on their scale."""

    mean: np.ndarray
    first: float  # the variance along the widest axis
    last: float  # along the last axis that the lattice should span: the second, or a chain's first
    total: float
    horizon: float  # a squared distance

    @classmethod
    def of(cls, problem: Problem) -> Spread:
        mean, _, spreads = principal_axes(problem.rows, seed=problem.seed)
        offsets = sample_rows(problem.rows, 2000, problem.seed) - mean.astype(np.float32)
        squared = np.nanmean(np.square(offsets), axis=1, dtype=float) * len(mean)
        variances = spreads**2
        horizon = _HORIZON**2 * max(np.quantile(squared, 0.9), variances.sum())
        total = max(squared[squared <= horizon].mean(), variances.sum())
        return cls(mean, variances[0], variances[0 if problem.lattice.is_chain else 1], total, horizon)

    @property
    def per_column(self) -> float:
        return self.total / len(self.mean)


@dataclass(frozen=True, eq=False)
class Model:
    """A latent-space map between epochs."""

    spread: Spread
    whole: Lattice
    net: Lattice  # smaller than the whole while it grows
    bases: int
    coefficients: np.ndarray  # W
    error: float  # a row's mean squared error; for GTM, d / beta
    sharpness: float = 0.0  # the number that shapes the row weights: beta, gamma, a reach or a power
    alive: np.ndarray | None = None
    free: np.ndarray | None = None  # data-driven HaToM's prototypes, off the sheet

    @property
    def phi(self) -> np.ndarray:
        return basis_matrix(self.net, self.whole, self.bases)

    def prototypes(self, net: Lattice | None = None) -> np.ndarray:
        phi = basis_matrix(net or self.net, self.whole, self.bases)
        return (self.spread.mean + phi @ self.coefficients).astype(np.float32)

    def solve(self, totals: np.ndarray, ridge: float, right: np.ndarray) -> np.ndarray:
        """(Phi' G Phi + ridge I)^-1 right, where G has the `totals` on its diagonal."""
        left = (self.phi.T * totals) @ self.phi
        # Wide bases are nearly dependent, so even without a regulariser some ridge is needed.
        left[np.diag_indices_from(left)] += max(ridge, 1e-12 * left[-1, -1], 1e-30)
        return cho_solve(cho_factor(left), np.eye(len(left))) @ right

    def through(self, points: np.ndarray) -> Model:
        """The sheet that passes nearest these points: W = (Phi' Phi + delta I)^-1 Phi' m."""
        right = self.phi.T @ (points - self.spread.mean)
        return replace(self, coefficients=self.solve(np.ones(len(points)), _RIDGE, right))

    def state(self) -> State:
        grown = None if self.net == self.whole else (self.net, self.prototypes())
        extras = {"coefficients": self.coefficients, "bases": self.bases, "sharpness": self.sharpness}
        return State(self.prototypes(self.whole), self.alive, grown, extras, self)


@dataclass(repr=False, eq=False)
class LatentMap(TopographicMap, ABC):
    """A map whose lattice is a grid of latent points, carried into data space by basis functions.

    bases : how many lie along the lattice's longer side. None suggests a number.
    """

    bases: int | None = None

    _remedy = "Check the table for wild values."

    @abstractmethod
    def _update(self, model: Model, problem: Problem, progress: float) -> Model:
        """The model after one pass over the rows."""

    @abstractmethod
    def _weigh(self, sharpness: float) -> Weigh:
        """The row weights that, normalised, are the responsibilities."""

    def _schedule(self, lattice: Lattice) -> Schedule:
        return Schedule(_EPOCHS, unfolding=UNFOLDING)

    def _start(self, problem: Problem) -> State:
        spread = Spread.of(problem)
        if spread.first < 1e-10:  # nearly all rows are the same, and the rest were taken for wild
            problem = replace(problem, rows=np.unique(problem.rows, axis=0))
            spread = Spread.of(problem)
        whole, sheet = problem.lattice, principal_sheet(problem)
        model = Model(spread, whole, whole, self.bases or suggest_bases(whole), np.empty(0), 0.0)
        error = self._first_error(spread, whole, problem)
        return replace(model.through(sheet), error=error).state()

    def _first_error(self, spread: Spread, lattice: Lattice, problem: Problem) -> float:
        """What the sheet leaves unexplained, and at least half the distance between its points."""
        off_sheet = spread.total - spread.first - (0 if lattice.is_chain else spread.last)
        return max(off_sheet, len(spread.mean) * 3 * spread.first / (max(lattice.shape) - 1) ** 2)

    def _epoch(self, frame: Frame, problem: Problem, step: Step, rng: np.random.Generator) -> State:
        model = frame.state.memory
        net = grown_so_far(model.whole, step.progress) if getattr(self, "grow", False) else model.whole
        if net != model.net:
            model = replace(model, net=net, free=None)
        return self._update(model, problem, step.progress).state()

    def fit(self, X: Any, y: Any = None, *, observer: Observer | None = None) -> Self:
        """As `TopographicMap.fit`, but a net that has shrunk to a point is an error, not a result."""
        super().fit(X, y, observer=observer)
        spread = np.sqrt(self.state_.weights[self.alive_].var(axis=0).sum() / self.state_.memory.spread.first)
        if not spread >= _COLLAPSED:
            del self.weights_
            raise InputError(f"The map collapsed to a point, so it shows nothing. {self._remedy}")
        return self

    def responsibilities(self, X: Any) -> np.ndarray:
        """(rows, neurons): how the method shares each row among the latent points."""
        return self._from_responsibilities(lambda shares: shares, X)

    def posterior_mean(self, X: Any) -> np.ndarray:
        """Each row's x and y on the map: the latent points, averaged by responsibility."""
        return self._from_responsibilities(lambda shares: shares @ self.lattice_.positions, X)

    def posterior_mode(self, X: Any) -> np.ndarray:
        """The x and y of each row's most responsible point, which is its nearest neuron."""
        return TopographicMap.transform(self, X)

    def transform(self, X: Any) -> np.ndarray:
        """Each row's x and y on the map: its `posterior_mean`."""
        return self.posterior_mean(X)

    def magnification(self) -> np.ndarray:
        """(neurons,): the area in X's units onto which a unit of the lattice is stretched at each point."""
        extras = self.state_.extras
        factors = magnification_factors(extras["coefficients"], self.lattice_, int(extras["bases"]))
        return np.where(self.alive_, factors * self.space_.scale ** (2 - self.lattice_.is_chain), np.nan)

    def _from_responsibilities(self, reduce: Callable[[np.ndarray], np.ndarray], X: Any) -> np.ndarray:
        X = self._checked(X)
        weigh, size = self._weigh(float(self.state_.extras["sharpness"])), self.lattice_.size

        def of_block(_: np.ndarray, block: Block) -> np.ndarray:
            weigh(block)
            shares = block.table[:, :size].astype(float)
            return reduce(shares) / (shares @ np.ones((size, 1)))

        return np.concatenate(
            [*over_blocks(of_block, self.space_.encode(X), self.state_.weights, self.alive_)]
        )


def grown_so_far(whole: Lattice, progress: float) -> Lattice:
    """Each side grows from 2 points by a steady factor, as small nets settle the order and cost least."""
    done = min(progress / _GROWING, 1)
    rows, columns = (round(min(side, 2) ** (1 - done) * side**done) for side in whole.shape)
    return Lattice((rows, columns), whole.kind)
