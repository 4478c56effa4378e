"""Bishop, Svensén and Williams's generative topographic mapping."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from topoviz.geometry.mixture import KernelMixture
from topoviz.maps.latent.latent_map import LatentMap
from topoviz.maps.latent.latent_model import Model
from topoviz.maps.latent.pulls import gather
from topoviz.maps.latent.row_weights import Weigh, gaussian
from topoviz.training.loop import Problem


@dataclass(repr=False, eq=False)
class GTM(LatentMap):
    """Equally likely Gaussians of precision beta on a smooth sheet, fitted by EM.

    R = softmax(-beta d^2 / 2); (Phi' G Phi + (alpha / beta) I) W = Phi' R X; 1 / beta = mean(R d^2) / d.

    alpha : the precision of the prior on W, in units of one over a column's mean variance.
    See `LatentMap` and `TopographicMap` for the other parameters.
    """

    alpha: float = 0.1

    _remedy = "Lower alpha."

    @property
    def beta_(self) -> float:
        """The precision of each Gaussian, in X's units."""
        return float(self.state_.extras["sharpness"]) / self.space_.scale**2

    def _weigh(self, sharpness: float) -> Weigh:
        return gaussian(1 / sharpness)

    def _update(self, model: Model, problem: Problem, progress: float) -> Model:
        spread, (n_rows, width) = model.spread, problem.rows.shape
        variance = model.error / width
        found = gather(problem.rows, model.prototypes, gaussian(variance))
        # Solved for the change in W, which is small, so that float32 sums lose nothing of W itself.
        ridge = self.alpha * variance / spread.per_column
        change = model.solve(found.totals, ridge, model.phi.T @ found.pulls - ridge * model.coefficients)
        moves = model.phi @ change
        # The error about the new prototypes follows from that about the old. A gap brings the old variance.
        error = found.error + (n_rows - found.whole_rows) * model.error
        error += np.vdot(moves, found.totals[:, None] * moves - 2 * found.pulls)
        error = max(error / n_rows, spread.least_error)
        return replace(model, coefficients=model.coefficients + change, error=error, sharpness=width / error)

    def score_samples(self, X: Any) -> np.ndarray:
        """Each row's log density under the model itself."""
        X = self._checked(X)
        return self._own_mixture().log_density(X)

    def _mixture(self, rows: np.ndarray, kernel: str) -> KernelMixture:
        # On hundreds of columns the model's own kernels don't overlap, and its density is the same at
        # every neuron. So it serves as the fixed kernel, and the variable one is as for any map.
        return self._own_mixture() if kernel == "fixed" else super()._mixture(rows, kernel)

    def _own_mixture(self) -> KernelMixture:
        sds = np.full(self.lattice_.size, self.state_.extras["sharpness"] ** -0.5)
        return KernelMixture(self.space_, self.state_.weights, sds, self.alive_)
