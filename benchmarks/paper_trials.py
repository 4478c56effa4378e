"""One map on one of the paper's data sets, with its raw peaks judged against the truth."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.preprocessing import scale

from topoviz import synthetic
from topoviz.datasets import DATASETS
from topoviz.density.peaks import climb_density
from topoviz.maps.base import TopographicMap
from topoviz.maps.registry import METHODS

MFEAT = "Mfeat"


@dataclass(frozen=True)
class Trial:
    rows: np.ndarray
    map: TopographicMap
    log_density: np.ndarray
    peaks: np.ndarray
    true: np.ndarray  # for each peak, whether it is the one that stands for a mode or a digit
    n_modes: int

    @property
    def found_all(self) -> bool:
        return int(self.true.sum()) == self.n_modes

    @property
    def false_peaks(self) -> int:
        return int((~self.true).sum())


@cache
def _mfeat() -> tuple[np.ndarray, np.ndarray]:
    table = DATASETS["mfeat"].load()
    digits = table.pop("digit").to_numpy()
    return scale(table.to_numpy(float)), digits


def _fit(data: str, method: str, seed: int, stop: str) -> TopographicMap:
    rows = _mfeat()[0] if data == MFEAT else synthetic.mixture(data, seed).rows
    return METHODS[method].estimator(stop=stop, random_state=seed).fit(rows)


_fit_once = cache(_fit)  # for seed 0, whose maps the figures use again


def trial(data: str, method: str, seed: int = 0, stop: str = "udl", kernel: str = "variable") -> Trial:
    """The seed draws the mixture and seeds the map. All else is at its default."""
    drawn = None if data == MFEAT else synthetic.mixture(data, seed)
    rows = drawn.rows if drawn else _mfeat()[0]
    fitted = (_fit if seed else _fit_once)(data, method, seed, stop)
    log_density, _, found = climb_density(fitted, fitted.mixture(rows, kernel))
    if drawn:
        true, n_modes = synthetic.true_peaks(fitted.weights_[found], drawn.centres), len(drawn.centres)
    else:
        digits = _mfeat()[1][cdist(fitted.weights_[found], rows).argmin(axis=1)]
        true, n_modes = np.isin(np.arange(len(found)), np.unique(digits, return_index=True)[1]), 10
    return Trial(rows, fitted, log_density, found, true, n_modes)
