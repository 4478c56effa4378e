"""Kohonen's batch map."""

import numpy as np

from topoviz._compute.parallel import in_pieces
from topoviz._compute.simd import kernel
from topoviz.maps.kohonen.kohonen_map import KohonenMap
from topoviz.training.loop import Frame, Problem, State
from topoviz.training.schedule import Step

_CELLS_AT_A_TIME = 40_000  # columns are independent, so they are updated in blocks that fit the cache


class BatchSOM(KohonenMap):
    """Each epoch moves every weight to the mean of all rows, weighted by nearness to their winners.

    w_i = sum_n L(i, winner_n) x_n / sum_n L(i, winner_n). See `TopographicMap` for the parameters.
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


@kernel
def _add_by_winner(
    rows: np.ndarray, start: int, winners: np.ndarray, count_values: bool, sums: np.ndarray
) -> None:
    for row in range(len(rows)):
        values, total = rows[row, start:], sums[winners[row]]
        for column in range(len(total)):
            total[column] += 0 if np.isnan(values[column]) else 1 if count_values else values[column]


@kernel
def _divide(
    sums: np.ndarray, counts: np.ndarray, before: np.ndarray, start: int, weights: np.ndarray
) -> None:
    """`counts` has one column, or one for each of `sums`. A weight that no row reaches stays as it was."""
    for neuron in range(len(sums)):
        old, new = before[neuron, start:], weights[neuron, start:]
        for column in range(sums.shape[1]):
            count = counts[neuron, 0] if counts.shape[1] == 1 else counts[neuron, column]
            new[column] = sums[neuron, column] / count if count > 1e-200 else old[column]
