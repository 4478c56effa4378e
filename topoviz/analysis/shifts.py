"""How the columns of new rows differ from those of the training rows."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from topoviz._compute.sampling import sample_rows
from topoviz._util.wording import quoted
from topoviz.tables import Preparation

_MOST_CELLS, _MOST_ROWS = 4_000_000, 20_000
_ROWS_FOR_SPREAD = 20
_LEAST_SHIFT, _CHANCE_SDS = 0.3, 4.0
_TRIMMED = 0.01
# Other units: the column lies this far from its training values, and a conversion brings it this close.
_FAR, _CLOSE, _MOST_SUSPECTS = 1.5, 0.5, 30
_FACTORS = {
    2.54: "centimetres and inches",
    2.20462: "pounds and kilograms",
    3.28084: "feet and metres",
    1.609344: "kilometres and miles",
    6.89476: "kPa and psi",
    14.5038: "psi and bar",
    60: "seconds and minutes",
    3600: "seconds and hours",
    12: "months and years",
}
_TEMPERATURES = {"°F and °C": (1.8, 32.0), "kelvin and °C": (1.0, 273.15)}


class Moments(NamedTuple):
    """Of each feature."""

    means: np.ndarray
    sds: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray) -> "Moments":
        """The furthest 1% at either end are drawn in: a few wild cells are misfits, not a shift."""
        ordered = np.sort(sample_rows(rows, min(_MOST_CELLS // rows.shape[1] + 50, _MOST_ROWS)).T).astype(
            float
        )
        known, each = ~np.isnan(ordered), np.arange(len(ordered))
        n = known.sum(axis=1)
        spared = np.where(n >= _ROWS_FOR_SPREAD, np.ceil(_TRIMMED * n), 0).astype(int)
        ordered = ordered.clip(ordered[each, spared, None], ordered[each, n - 1 - spared, None])
        means = np.nansum(ordered, axis=1) / np.where(n, n, np.nan)
        sds = np.sqrt(np.nansum((ordered - means[:, None]) ** 2, axis=1) / n.clip(1))
        return cls(means, np.where(n >= _ROWS_FOR_SPREAD, sds, np.nan))


class Shift(NamedTuple):
    feature: int
    before: float  # the mean, in the matrix's units
    after: float
    sds: float  # from one to the other, in SDs of the rows before
    spread: float  # the SD after over the SD before; NaN for few rows


def shifts(before: Moments, rows: np.ndarray, most: int) -> list[Shift]:
    """The features whose mean or spread changed beyond chance, by their Wasserstein distance as Gaussians."""
    after, sds = Moments.of(rows), np.where(before.sds > 0, before.sds, np.nan)
    moved, spread = (after.means - before.means) / sds, after.sds / sds
    distances = np.nan_to_num(np.hypot(moved, np.nan_to_num(spread - 1)))
    least = _LEAST_SHIFT + _CHANCE_SDS / np.sqrt(len(rows))
    return [
        Shift(at, float(before.means[at]), float(after.means[at]), float(moved[at]), float(spread[at]))
        for at in np.argsort(-distances, kind="stable")[:most].tolist()
        if distances[at] > least
    ]


def unit_notices(
    preparation: Preparation, trained: Moments, table: pd.DataFrame, rows: np.ndarray
) -> list[str]:
    """For each column that is far from its training values, and like them once converted."""
    numbers, notices = slice(len(preparation.numbers)), []
    if not preparation.numbers:
        return []
    apart = _apart(Moments(*(own[numbers] for own in trained)), Moments.of(rows[:, numbers]))
    far = _FAR + _CHANCE_SDS / np.sqrt(len(rows))
    for at in np.argsort(-apart, kind="stable")[:_MOST_SUSPECTS].tolist():
        name = preparation.numbers[at]
        if apart[at] > far and name not in preparation.shares:
            values = pd.to_numeric(table[name]).to_numpy(float)
            values = sample_rows(
                values[np.isfinite(values) & ~np.isin(values, preparation.missing.get(name, ()))], 2000
            )
            if told := _conversion(
                preparation, at, Moments(*(own[[at]] for own in trained)), values, apart[at]
            ):
                notices.append(f"{quoted(name)} may be in other units: {told}. It was placed as written.")
    return notices


def _conversion(preparation: Preparation, at: int, trained: Moments, values: np.ndarray, apart: float) -> str:
    """The best conversion in words, if any is good."""
    low, usual, high = preparation.feature_to_units(at, trained.means + trained.sds * [-1, 0, 1])
    tried = {_times(10.0**power): values / 10.0**power for power in range(-9, 10) if power}
    # About zero, a factor only changes the spread, as a fault may. Only powers of ten are believed there.
    if off_zero := low * high > 0:
        for factor, units in _FACTORS.items():
            tried |= {f"{_times(own)}, as between {units}": values / own for own in (factor, 1 / factor)}
    for units, (factor, offset) in _TEMPERATURES.items():
        both = {"higher": (values - offset) / factor, "lower": values * factor + offset}
        tried |= {
            f"its values are {side} than in training, as between {units}": own for side, own in both.items()
        }

    def left(converted: np.ndarray) -> float:
        return float(_apart(trained, Moments.of(preparation.feature_from_units(at, converted)[:, None]))[0])

    close = min(_CLOSE + 2.5 / np.sqrt(len(values)), apart / 3)
    if left(tried[best := min(tried, key=lambda words: left(tried[words]))]) < close:
        return best
    ratio = (
        np.median(values) / usual if off_zero and len(values) >= _ROWS_FOR_SPREAD else 1
    )  # a currency, say
    return (
        _times(float(f"{ratio:.2g}"))
        if ratio > 0 and not 1 / 3 < ratio < 3 and left(values / ratio) < close
        else ""
    )


def _times(factor: float) -> str:
    size = max(factor, 1 / factor)
    shown = f"{size:,.0f}" if size >= 100 else f"{size:.3g}"
    return f"its values are about {shown} times {'larger' if factor > 1 else 'smaller'} than in training"


def _apart(trained: Moments, new: Moments) -> np.ndarray:
    """The shift in SDs, joined with the logarithm of the spreads' ratio: a shrunken column is far too."""
    sds = np.where(trained.sds > 0, trained.sds, np.nan)
    ratios = np.log(np.where(new.sds > 0, new.sds / sds, np.nan))
    return np.nan_to_num(np.hypot((new.means - trained.means) / sds, np.nan_to_num(ratios)))
