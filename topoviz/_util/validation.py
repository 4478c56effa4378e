"""What every estimator asks of its rows."""

from typing import Any

import numpy as np
from sklearn.utils.validation import validate_data

from topoviz.errors import InputError


def checked_rows(estimator: Any, X: Any, *, fitting: bool = False) -> np.ndarray:
    """X as an array of floats, with NaN for gaps. A DataFrame's columns are matched by name."""
    names = getattr(estimator, "feature_names_in_", None)
    if not fitting and names is not None and hasattr(X, "columns") and list(X.columns) != list(names):
        if absent := [name for name in names if name not in X.columns]:
            raise InputError(f"These columns were trained on but are missing: {_listed(absent)}.")
        X = X[list(names)]
    if hasattr(X, "select_dtypes") and len(other := X.select_dtypes(["string", "datetime"]).columns):
        raise InputError(
            f"A map needs numbers, but these columns hold text or dates: {_listed(list(other))}."
        )
    if np.ma.isMaskedArray(X):
        X = np.ma.filled(X.astype(np.float64), np.nan)
    X = validate_data(estimator, X, reset=fitting, dtype=[np.float64, np.float32], ensure_all_finite=False)
    with np.errstate(all="ignore"):
        if np.isfinite(X.sum()):
            return X

    def columns(chosen: np.ndarray) -> str:
        return _listed(list(getattr(estimator, "feature_names_in_", np.arange(X.shape[1]))[chosen]))

    if (infinite := np.isinf(X).any(axis=0)).any():
        raise InputError(f"Infinite values (inf) can't be mapped. They are in column {columns(infinite)}.")
    gaps = np.isnan(X)
    if (empty := np.flatnonzero(gaps.all(axis=1))).size:
        raise InputError(
            f"A row with no values can't be placed: row {_listed(list(empty))} (counting from 0)."
        )
    if fitting and (empty := gaps.all(axis=0)).any():
        raise InputError(f"A column with no values can't be trained on: column {columns(empty)}.")
    return X


def _listed(items: list[Any]) -> str:
    shown = ", ".join(repr(item) if isinstance(item, str) else str(item) for item in items[:5])
    return shown if len(items) <= 5 else f"{shown} and {len(items) - 5:,} more"
