"""Kohonen's sequential map."""

from dataclasses import dataclass

import numpy as np

from topoviz.maps.kohonen.kohonen_map import KohonenMap
from topoviz.maps.kohonen.sequential import present_rows
from topoviz.training.loop import Frame, Problem, State
from topoviz.training.schedule import Step

_RATE_SUM_AN_EPOCH = 2.0  # the sum of the steps that an average neuron takes in an epoch
_HIGHEST_RATE = 0.5
_LAST_SHARE_OF_RATE = 0.05


@dataclass(repr=False, eq=False)
class SOM(KohonenMap):
    """Kohonen's self-organising map, trained one row at a time.

    Each row in turn, in random order, moves every weight by rate L(i, winner) (x - w_i), where L is a
    Gaussian of the distance on the lattice.

    Parameters
    ----------
    shape : (int, int), default=None
        The lattice's rows and columns; (1, n) is a chain. None takes about 4.4 sqrt(N) neurons.
    lattice : {"rect", "hex"}, default="rect"
        How the neurons are laid out.
    stop : {"udl", "full", "overlap", "kaski-lagus", "heldout"} or int, default="udl"
        The stopping rule. "full" trains to the end; a number takes that frame of the UDL `timeline`.
    epochs : int, default=None
        The length of a complete run. None takes 32.
    random_state : int or RandomState, default=None
        The same seed gives the same map.
    learning_rate : float, default=None
        The first rate, which falls geometrically to a twentieth. None takes min(0.5, 2 / the rows in an
        average neighbourhood) at each range.

    Attributes
    ----------
    weights_ : ndarray of shape (neurons, features)
        The neurons, row by row, in X's units.
    dataloads_ : ndarray of shape (neurons,)
        How many training rows each neuron wins.
    alive_ : ndarray of shape (neurons,)
        False for a pruned neuron.
    lattice_ : Lattice
        Its `shape`, `positions`, `cells` and `edges`.
    history_ : History
        The SD of the dataloads at each epoch of each run.
    stop_reason_ : str
        Where training stopped, and why.
    stop_frame_ : int
        Which frame of the `timeline` this map is.
    n_features_in_ : int
        How many columns X had. If strings named them, `feature_names_in_` holds those.

    Examples
    --------
    >>> from topoviz import SOM, synthetic
    >>> X = synthetic.mixture("3M-2D", n_rows=300).rows
    >>> fitted = SOM(shape=(5, 6), random_state=0).fit(X)
    >>> fitted.predict(fitted.weights_[:3])
    array([0, 1, 2])
    """

    learning_rate: float | None = None

    _linear = True

    @property
    def _power(self) -> float:
        return 1.0

    def _epoch(self, frame: Frame, problem: Problem, step: Step, rng: np.random.Generator) -> State:
        rows, lattice = problem.rows, problem.lattice
        ranges = np.geomspace(step.range_before, step.range, len(rows))
        first, last = (self._rate(problem, step, sigma) for sigma in ranges[[0, -1]])
        rates = np.geomspace(first, last, len(rows))
        order, weights = rng.permutation(len(rows)), frame.state.weights
        return State(
            present_rows(rows, order, weights, lattice, ranges, rates, self._power, problem.column_spreads)
        )

    def _rate(self, problem: Problem, step: Step, sigma: float) -> float:
        if self.learning_rate is not None:
            return self.learning_rate * _LAST_SHARE_OF_RATE**step.progress
        size = problem.lattice.size
        rows_in_neighbourhood = (
            len(problem.rows) / size * problem.lattice.smoother(sigma)(np.ones(size)).mean()
        )
        return min(_RATE_SUM_AN_EPOCH / rows_in_neighbourhood, _HIGHEST_RATE)
