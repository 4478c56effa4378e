"""Wild cells: the few values, such as typing errors, that would set a column's scale on their own."""

import numpy as np

from topoviz.tables.bands import at, counts
from topoviz.tables.scaling import centre_and_spread

_LEAST_INFLATION = 1.1  # of the column's SD. Far values that do less are left in


def few(n_values: np.ndarray) -> np.ndarray:
    """The cells at either end that don't count towards a column's range: 2%, or up to three."""
    return np.maximum(n_values // 50, np.minimum(n_values // 10, 3))


def fences(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each column of a sorted band, the limits beyond which a cell is wild; infinite if none is.

    They lie twice the range of all but the `few` beyond that range, which is 10 SD for a Gaussian. Up to 5%
    of the cells are wild if such a stretch of no values at all cuts them off.
    """
    n = counts(ordered)
    ranges = 2 + 20 / n.clip(1)  # the range of a short column is less sure
    with np.errstate(over="ignore", invalid="ignore"):
        low, high = at(ordered, few(n)), at(ordered, n - 1 - few(n))
        low, high = low - ranges * (high - low), high + ranges * (high - low)
        outer = np.minimum(np.arange(ordered.shape[1] // 20 + 1)[::-1], n[:, None] // 20)
        lowest = np.take_along_axis(ordered, outer, axis=1)
        highest = np.take_along_axis(ordered, n[:, None] - 1 - outer, axis=1)
        low = np.maximum(low, -_cut_off(-lowest, -highest[:, 0], ranges))
        high = np.minimum(high, _cut_off(highest, lowest[:, 0], ranges))
    # A column that is nearly all one value has no range to judge by: its few others are all that it says.
    varied = at(ordered, n - 1 - n // 10) > at(ordered, n // 10)
    found = varied & ((ordered[:, 0] < low) | (at(ordered, n - 1) > high))
    if found.any():
        whole = ordered[found]
        rest = np.where((whole < low[found, None]) | (whole > high[found, None]), np.nan, whole)
        sds = [centre_and_spread(values, "standard")[1] for values in (whole, rest)]
        found[found] = sds[0] > _LEAST_INFLATION * sds[1]
    return np.where(found, low, -np.inf), np.where(found, high, np.inf)


def _cut_off(tails: np.ndarray, starts: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    """In each rising tail, the last value before a jump of `ranges` times the way from `starts` to it."""
    before = tails[:, :-1]
    jumps = np.diff(tails, axis=1) > ranges[:, None] * (before - starts[:, None])
    return np.min(before, axis=1, where=jumps, initial=np.inf)


def without_wild(ordered: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The band with gaps in place of the cells beyond the `fences`; uncopied if there are none."""
    if np.isinf(low).all() and np.isinf(high).all():
        return ordered
    return np.where((ordered < low[:, None]) | (ordered > high[:, None]), np.nan, ordered)
