"""Drawing in long tails, which spread a group too thinly for the valley beside it to show."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from topoviz._compute.sampling import sample_rows
from topoviz.valleys import tuning


class Evening(NamedTuple):
    """x -> factor arcsinh((x - centre) / unit) for the `columns` with long tails, which keep their SDs."""

    columns: np.ndarray
    centres: np.ndarray
    units: np.ndarray
    factors: np.ndarray

    @classmethod
    def fit(cls, points: np.ndarray) -> Evening:
        """Each unit is the one that makes its column likeliest as a Gaussian: Johnson's SU, by a grid.

        A fixed unit would not do: it piles an even column up at both ends, and so digs a valley in it.
        A column with a pile is left alone, since stretching its middle would set the pile apart.
        """
        constants, judged = tuning.TAILS, sample_rows(points, tuning.TAILS.judged_rows).astype(np.float64)
        commonest = np.array([np.unique(column, return_counts=True)[1].max() for column in judged.T])
        smooth = np.flatnonzero(commonest <= constants.largest_pile * len(judged))
        centres, sds = np.median(judged[:, smooth], axis=0), judged[:, smooth].std(axis=0)
        units = np.outer(constants.units, sds)
        scaled = (judged[:, None, smooth] - centres) / units
        factors = sds / np.arcsinh(scaled).std(axis=0)
        # The SD is kept, so the log likelihood changes only by the log of the slope at each row.
        gains = np.log(factors / units / np.hypot(1, scaled)).sum(axis=0)
        long = np.flatnonzero(gains.max(axis=0) > constants.least_gain)
        best = gains.argmax(axis=0)[long], long
        return cls(smooth[long], centres[long], units[best], factors[best])

    def __call__(self, points: np.ndarray) -> np.ndarray:
        evened = points.copy()
        evened[:, self.columns] = self.factors * np.arcsinh(
            (points[:, self.columns] - self.centres) / self.units
        )
        return evened
