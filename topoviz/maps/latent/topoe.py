"""Fyfe's topographic product of experts."""

from dataclasses import dataclass, replace

import numpy as np

from topoviz._compute.distances import nearest
from topoviz.maps.latent.latent_map import LatentMap
from topoviz.maps.latent.latent_model import Model
from topoviz.maps.latent.pulls import gather
from topoviz.maps.latent.row_weights import Weigh, compact, gaussian
from topoviz.training.loop import Problem

RATE = 1000.0  # eta times the number of rows
# 1 / (2 gamma) falls from one column's mean squared error to this share of it. That error is never
# above the variance along the widest axis, at which the net would collapse.
_LAST_VARIANCE = 0.25
_REACH = 4  # how far a compact kernel reaches past the usual error, in those variances


@dataclass(repr=False, eq=False)
class ToPoE(LatentMap):
    """Experts on a smooth sheet, each pulled by the rows that it is responsible for.

    dW = eta sum_n sum_k phi_k' r_kn (x_n - m_k), with r = softmax(-gamma d^2). The step is implicit: m
    is taken after it, so no eta can diverge. gamma follows the fit, and rises as training goes on.

    responsibility : "gaussian", or the compact kernels "epanechnikov" and "tricube".
    form : "squared" pulls by x - m, "l1" by its sign and "tanh" by its tanh.
    grow : start with 2 latent points a side.
    prune : once the net has unfolded, remove each point that is no row's nearest.
    See `LatentMap` and `TopographicMap` for the other parameters.
    """

    responsibility: str = "gaussian"
    form: str = "squared"
    grow: bool = False
    prune: bool = False

    def _weigh(self, sharpness: float) -> Weigh:
        if self.responsibility == "gaussian":
            return gaussian(0.5 / sharpness)
        return compact(sharpness, tricube=self.responsibility == "tricube")

    def _update(self, model: Model, problem: Problem, progress: float) -> Model:
        spread, residual = model.spread, model.error / problem.rows.shape[1]
        variance = residual * _LAST_VARIANCE**progress
        sharpness = 0.5 / variance if self.responsibility == "gaussian" else model.error + _REACH * variance
        unit = spread.per_column**0.5
        softness = {"squared": np.inf, "l1": 0.0, "tanh": unit}[self.form]
        weigh = self._weigh(sharpness)
        found = gather(problem.rows, model.prototypes, weigh, model.alive, softness)
        pulls = found.pulls
        if self.form == "tanh":
            pulls = pulls * unit
        elif self.form == "l1":
            # A sign has no size. A step longer than the usual error would overshoot the median.
            pulls = pulls * np.minimum(problem.column_spreads, residual**0.5)
        change = model.solve(found.totals, len(problem.rows) / RATE, model.phi.T @ pulls)
        error = max(found.mean_error, spread.least_error)
        model = replace(model, coefficients=model.coefficients + change, error=error, sharpness=sharpness)
        unfolded = progress >= self._schedule(model.whole).unfolding
        return _pruned(model, problem) if self.prune and unfolded else model


def _pruned(model: Model, problem: Problem) -> Model:
    winners = nearest(problem.rows, model.prototypes, model.alive)[0]
    alive = np.bincount(winners, minlength=model.whole.size) > 0
    return replace(model, alive=alive) if alive.sum() >= 2 else model
