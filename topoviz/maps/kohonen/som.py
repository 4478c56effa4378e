"""Kohonen's sequential map."""

from dataclasses import dataclass

import numpy as np

from topoviz.maps.kohonen.kohonen_map import KohonenMap
from topoviz.maps.kohonen.sequential import present_rows
from topoviz.training.loop import Frame, Problem, State
from topoviz.training.schedule import Step

_PULL_AN_EPOCH = 2.0  # the sum of the steps that an average neuron takes in an epoch
_HIGHEST_RATE = 0.5
_LAST_SHARE_OF_RATE = 0.05


@dataclass(repr=False, eq=False)
class SOM(KohonenMap):
    """Each row in turn, in random order, moves every weight by rate L(i, winner) (x - w_i).

    learning_rate : the first rate, which falls geometrically to a twentieth. None sets the rate so
        that a neuron remembers about an epoch's rows, whatever their number and the range.
    See `TopographicMap` for the other parameters.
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
        rows_in_reach = len(problem.rows) / size * problem.lattice.smoother(sigma)(np.ones(size)).mean()
        return min(_PULL_AN_EPOCH / rows_in_reach, _HIGHEST_RATE)
