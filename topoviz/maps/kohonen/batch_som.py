"""Kohonen's batch map."""

import numpy as np

from topoviz._compute.parallel import in_pieces
from topoviz._compute.simd import compiled
from topoviz.maps.kohonen.kohonen_map import KohonenMap
from topoviz.training.loop import Frame, Problem, State
from topoviz.training.schedule import Step

_CELLS_AT_A_TIME = 40_000  # columns are independent, so they are updated in blocks that fit the cache


class BatchSOM(KohonenMap):
    """Kohonen's self-organising map, trained on all rows at once.

    Each epoch sets w_i = sum_n L(i, winner_n) x_n / sum_n L(i, winner_n), where L is a Gaussian of the
    distance on the lattice.

    Parameters
    ----------
    shape : (int, int), default=None
        The lattice's rows and columns; (1, n) is a chain. None takes about 4.4 sqrt(N) neurons.
    lattice : {"rect", "hex"}, default="rect"
        How the neurons are laid out.
    stop : {"udl", "full", "overlap", "kaski-lagus", "heldout"} or int, default="udl"
        The stopping rule. "full" trains to the end; a number takes that frame of the UDL `timeline`.
    epochs : int, default=None
        The length of a complete run. None takes 48.
    random_state : int or RandomState, default=None
        The same seed gives the same map.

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
    >>> from topoviz import BatchSOM, synthetic
    >>> X = synthetic.mixture("3M-2D", n_rows=300).rows
    >>> fitted = BatchSOM(shape=(5, 6), random_state=0).fit(X)
    >>> fitted.weights_.shape, fitted.transform(X).shape
    ((30, 2), (300, 2))
    """

    _complete_epochs = 48  # one move an epoch, where the sequential maps make one a row
    _linear = True

    def _epoch(self, frame: Frame, problem: Problem, step: Step, rng: np.random.Generator) -> State:
        before, smooth = frame.state.weights, problem.lattice.smoother(step.range)
        weights, loads = np.empty_like(before), smooth(frame.dataloads[:, None].astype(np.float64))

        def summed(start: int, stop: int, count_values: bool) -> np.ndarray:
            sums = np.zeros((len(weights), stop - start))
            _add_by_winner(problem.rows, start, frame.winners, count_values, sums)
            return smooth(sums)

        def update(start: int, stop: int) -> None:
            counts = summed(start, stop, True) if problem.has_gaps else loads
            _divide(summed(start, stop, False), counts, before, start, weights)

        in_pieces(update, weights.shape[1], max(_CELLS_AT_A_TIME // len(weights) // 16, 1) * 16)
        return State(weights)


@compiled
def _add_by_winner(
    rows: np.ndarray, start: int, winners: np.ndarray, count_values: bool, sums: np.ndarray
) -> None:
    for row in range(len(rows)):
        values, total = rows[row, start:], sums[winners[row]]
        for column in range(len(total)):
            total[column] += 0 if np.isnan(values[column]) else 1 if count_values else values[column]


@compiled
def _divide(
    sums: np.ndarray, counts: np.ndarray, before: np.ndarray, start: int, weights: np.ndarray
) -> None:
    """`counts` has one column, or one for each of `sums`. A weight that no row reaches stays as it was."""
    for neuron in range(len(sums)):
        old, new = before[neuron, start:], weights[neuron, start:]
        for column in range(sums.shape[1]):
            count = counts[neuron, 0] if counts.shape[1] == 1 else counts[neuron, column]
            new[column] = sums[neuron, column] / count if count > 1e-200 else old[column]
