"""Peña and Fyfe's harmonic topographic map."""

from abc import ABC
from dataclasses import dataclass, replace

from topoviz.maps.latent.latent_map import LatentMap
from topoviz.maps.latent.latent_model import Model
from topoviz.maps.latent.pulls import gather
from topoviz.maps.latent.row_weights import Weigh, harmonic
from topoviz.training.loop import Problem

# A high power hands each prototype to its furthest row, and the net thrashes. So no row's boost
# may count for more than this many usual rows, nor for fewer than its inverse.
MOST_BOOST = 4.0


def suggest_power(n_columns: int) -> float:
    """The slides' p = 2, or as much more as keeps the net from collapsing.

    A row at distance r from the net is shared as if by a Gaussian of variance r^2 / (p + 2), and the
    net collapses if the rows vary by less along every axis. The widest varies by r^2 / d at least.
    """
    return max(2.0, 1.5 * n_columns - 2)


@dataclass(repr=False, eq=False)
class MeansMap(LatentMap, ABC):
    """Moves each prototype to a weighted mean of the rows, then lays the sheet through them.

    power : p, the power of the distances. None derives it from the data.
    grow : start with 2 latent points a side, which prevents twists.
    """

    power: float | None = None
    grow: bool = True

    driven = "model"  # a parameter of HaToM
    _remedy = "Raise the power, or leave it to be derived from the data."

    def _weigh_rows(self, power: float, error: float) -> Weigh:
        return self._weigh(power)

    def _update(self, model: Model, problem: Problem, progress: float) -> Model:
        power = self.power or suggest_power(problem.rows.shape[1])
        points = model.prototypes if model.free is None else model.free
        weigh = self._weigh_rows(power, model.error)
        found = gather(problem.rows, points, weigh)
        points = points + found.steps
        free = points if self.driven == "data" else None
        return replace(model.through(points), error=found.mean_error, sharpness=power, free=free)


@dataclass(repr=False, eq=False)
class HaToM(MeansMap):
    """K-harmonic means on a smooth sheet. The row weights are d^-(p+2) / (sum d^-p)^2.

    driven : "model" puts the prototypes back on the sheet at every step, "data" only when it grows.
    See `MeansMap`, `LatentMap` and `TopographicMap` for the other parameters.
    """

    driven: str = "model"

    def _weigh(self, sharpness: float) -> Weigh:
        return harmonic(sharpness, 1.0)

    def _weigh_rows(self, power: float, error: float) -> Weigh:
        return harmonic(power, error, MOST_BOOST)
