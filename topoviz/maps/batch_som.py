"""Kohonen's batch map."""

import numpy as np

from topoviz.maps.kohonen import KohonenMap
from topoviz.simd import kernel
from topoviz.training.loop import Frame, Problem, State
from topoviz.training.schedule import Step


class BatchSOM(KohonenMap):
    """Each epoch moves every weight to the mean of all rows, weighted by nearness to their winners.

    w_i = sum_n L(i, winner_n) x_n / sum_n L(i, winner_n). See `TopographicMap` for the parameters.
    """

    _complete_epochs = 48  # one move an epoch, where the sequential maps make one a row

    def _epoch(self, frame: Frame, problem: Problem, step: Step, rng: np.random.Generator) -> State:
        weights, rows = frame.state.weights, problem.rows
        sums, counts = np.zeros(weights.shape), frame.dataloads[:, None].astype(np.float64)
        if problem.has_gaps:
            counts = np.zeros(weights.shape)
            _add_by_winner((~np.isnan(rows)).astype(np.float32), frame.winners, counts)
        _add_by_winner(rows, frame.winners, sums)
        sums, counts = problem.lattice.smooth(sums, step.range), problem.lattice.smooth(counts, step.range)
        # A neuron that no row reaches stays where it is.
        return State(np.divide(sums, counts, out=weights.copy(), where=counts > 1e-200))


@kernel
def _add_by_winner(rows: np.ndarray, winners: np.ndarray, sums: np.ndarray) -> None:
    for row in range(len(rows)):
        values, total = rows[row], sums[winners[row]]
        for column in range(len(values)):
            total[column] += 0 if np.isnan(values[column]) else values[column]
