"""Bishop, Svensén and Williams's generative topographic mapping."""

from dataclasses import dataclass, replace

import numpy as np

from topoviz.maps.latent import LatentMap, Model
from topoviz.maps.pulls import gather
from topoviz.maps.row_weights import Weigh, gaussian
from topoviz.mixture import KernelMixture
from topoviz.training.loop import Problem

# With few rows the sheet can pass through them all, and beta would grow without bound.
_LEAST_ERROR = 1e-8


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
        spread, before, width = model.spread, model.prototypes(), problem.rows.shape[1]
        variance = model.error / width
        found = gather(problem.rows, before, gaussian(variance), horizon=spread.horizon)
        # Solved for the change in W, which is small, so that float32 sums lose nothing of W itself.
        ridge = self.alpha * variance / spread.per_column
        change = model.solve(found.totals, ridge, model.phi.T @ found.pulls - ridge * model.coefficients)
        moves = model.phi @ change
        # The error about the new prototypes follows from that about the old. A gap brings the old variance.
        error = found.error + (found.rows - found.whole_rows) * model.error
        error += np.vdot(moves, found.totals[:, None] * moves - 2 * found.pulls)
        error = max(error / found.rows, _LEAST_ERROR * spread.total)
        return replace(model, coefficients=model.coefficients + change, error=error, sharpness=width / error)

    def _mixture(self, rows: np.ndarray, kernel: str) -> KernelMixture:
        """GTM is a density itself, so it needs no smoothing."""
        sds = np.full(self.lattice_.size, self.state_.extras["sharpness"] ** -0.5)
        return KernelMixture(self.space_, self.state_.weights, sds, self.alive_)
