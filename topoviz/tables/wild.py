"""Wild cells: the few values, such as typing errors, that would set a column's scale on their own."""

import numpy as np

from topoviz.tables.bands import at, counts
from topoviz.tables.scaling import centre_and_spread

_LEAST_INFLATION = 1.1  # of the column's SD. Far values that do less are left in


def few(n_values: np.ndarray) -> np.ndarray:
    """The most cells at either end of a column that can be wild: 2%, or in a short column up to three."""
    return np.maximum(n_values // 50, np.minimum(n_values // 10, 3))


def fences(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each column of a sorted band, the limits beyond which a cell is wild; infinite if none is.

    They lie twice the range of all but the `few` beyond that range, which is 10 SD for a Gaussian.
    """
    n = counts(ordered)
    low, high = at(ordered, few(n)), at(ordered, n - 1 - few(n))
    with np.errstate(over="ignore"):
        margin = (2 + 20 / n.clip(1)) * (high - low)  # the range of a short column is less sure
        low, high = low - margin, high + margin
    # A column that is nearly all one value has no range to judge by: its few others are all that it says.
    found = (margin > 0) & ((ordered[:, 0] < low) | (at(ordered, n - 1) > high))
    if found.any():
        whole = ordered[found]
        rest = np.where((whole < low[found, None]) | (whole > high[found, None]), np.nan, whole)
        sds = [centre_and_spread(values, "standard")[1] for values in (whole, rest)]
        found[found] = sds[0] > _LEAST_INFLATION * sds[1]
    return np.where(found, low, -np.inf), np.where(found, high, np.inf)


def without_wild(ordered: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The band with gaps in place of the cells beyond the `fences`; uncopied if there are none."""
    if np.isinf(low).all() and np.isinf(high).all():
        return ordered
    return np.where((ordered < low[:, None]) | (ordered > high[:, None]), np.nan, ordered)
