"""Putting columns on one scale."""

import numpy as np

SCALINGS = {
    "standard": "Standard (mean and SD)",
    "robust": "Robust (median and quartiles)",
    "range": "Range (0 to 1)",
    "none": "None",
}
_NORMAL_QUARTILE_RANGE = 1.349


def centre_and_spread(columns: np.ndarray, scaling: str) -> tuple[np.ndarray, np.ndarray]:
    """Of each row of `columns`, which must vary and may hold NaN."""
    if scaling == "none" or not len(columns):
        return np.zeros(len(columns)), np.ones(len(columns))
    low = np.fmin.reduce(columns, axis=1)
    width = np.fmax.reduce(columns, axis=1) - low
    if scaling == "range":
        return low, width
    unit = (columns - low[:, None]) / width[:, None]  # squares can't overflow or vanish here
    gaps = np.isnan(unit).any()
    mean, sd = (np.nanmean(unit, 1), np.nanstd(unit, 1)) if gaps else (unit.mean(1), unit.std(1))
    if scaling == "standard":
        return low + mean * width, sd * width
    first, median, third = (np.nanquantile if gaps else np.quantile)(columns, [0.25, 0.5, 0.75], axis=1)
    # A column that is mostly one value has no quartile range to speak of.
    return median, np.where(third > first, (third - first) / _NORMAL_QUARTILE_RANGE, sd * width)


def log_units(values: np.ndarray) -> float:
    """The `unit` of `log_scale` for a column: 0 if all of it is positive, else its smallest step from 0."""
    values = values[np.isfinite(values)]
    return float(np.abs(values[values != 0]).min()) if (values <= 0).any() and values.any() else 0.0


def log_scale(values: np.ndarray, unit: float) -> np.ndarray:
    """log(x), or sign(x) log(1 + |x| / unit) for a column with zeros or negative values."""
    if unit:
        return np.sign(values) * np.log1p(np.abs(values) / unit)
    return np.log(np.where(values > 0, values, np.nan))


def undo_log_scale(logs: np.ndarray, unit: float) -> np.ndarray:
    return np.sign(logs) * np.expm1(np.abs(logs)) * unit if unit else np.exp(logs)
