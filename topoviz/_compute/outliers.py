"""Keep a few outliers, such as a mistyped value, from dragging every mean after them.

An outlier is a row with |x| > c q, where q is the 98th percentile of |x| and x is in the working space,
whose origin is the columns' medians.
"""

import numpy as np

from topoviz._compute.distances import nearest

_QUANTILE = 0.98
_CLIP_AT, _DROP_PAST = 10, 4  # c


def clip_outliers(rows: np.ndarray) -> tuple[np.ndarray, str]:
    """The rows, with each outlier scaled back to |x| = c q, and a sentence if there were any."""
    outliers, excess = _beyond(rows, _CLIP_AT)
    if not len(outliers):
        return rows, ""
    rows = rows.copy()
    rows[outliers] /= excess[:, None]
    return rows, f"Training limited the pull of {_counted(outliers)}."


def drop_outliers(rows: np.ndarray) -> tuple[np.ndarray, str]:
    """For a smooth manifold, which can't send one neuron after a row without bending all over."""
    outliers, _ = _beyond(rows, _DROP_PAST)
    if not len(outliers):
        return rows, ""
    return np.delete(
        rows, outliers, axis=0
    ), f"The map places {_counted(outliers)} that it was not trained on."


def _beyond(rows: np.ndarray, multiple: float) -> tuple[np.ndarray, np.ndarray]:
    """The outliers at c = `multiple`, and |x| / (c q) for each."""
    squared = nearest(rows, np.zeros((1, rows.shape[1])))[1]
    apart = squared[squared > 0]  # however many rows sit on the origin, they say nothing of the spread
    cutoff = multiple**2 * float(np.quantile(apart, _QUANTILE, method="higher")) if len(apart) else 1.0
    outliers = np.flatnonzero(squared > cutoff)
    return outliers, np.sqrt(squared[outliers].astype(np.float64) / cutoff)


def _counted(outliers: np.ndarray) -> str:
    return f"{len(outliers):,} far-out row{'s' * (len(outliers) > 1)}"
