"""The values that a column can't hold, as far as its own values tell."""

from dataclasses import dataclass

import numpy as np

from topoviz.tables.bands import at, counts

_FEWEST_VALUES = 50
_PILE_ROWS, _PILE_SHARE = 10, 0.05
_SHORT_OF_WILD = 0.1  # of the way back to the fence
_MOST_NEAR_MISSES = 0.002  # a row


@dataclass
class Walls:
    """An amount is never negative, and a flag or a rating goes no further than the value that it piles up on.

    Both are guesses. A column that would have had a wall but for one cell shows how often they fail, and a
    table with more than a few such cells gets no walls.
    """

    near_misses: int = 0
    n_rows: int = 0

    def of(self, ordered: np.ndarray) -> np.ndarray:
        """(columns, 2) for a sorted band: the least and the greatest possible value, or NaN."""
        n = counts(ordered)
        walls, but_for_one = (_walls(ordered, n, spared) for spared in (0, 1))
        self.near_misses += int((np.isnan(walls) & ~np.isnan(but_for_one)).sum())
        self.n_rows = ordered.shape[1]
        return walls

    @property
    def hold(self) -> bool:
        return self.near_misses <= max(_MOST_NEAR_MISSES * self.n_rows, 2)


def _walls(ordered: np.ndarray, n: np.ndarray, spared: int) -> np.ndarray:
    """Without the `spared` cells at either end."""
    pile = np.maximum(_PILE_SHARE * n, _PILE_ROWS).astype(int) - 1
    first, last = np.full_like(n, spared), n - 1 - spared
    low, high = at(ordered, first), at(ordered, last)
    least = np.where(low == at(ordered, np.minimum(first + pile, last)), low, np.where(low >= 0, 0, np.nan))
    greatest = np.where(high == at(ordered, np.maximum(last - pile, first)), high, np.nan)
    return np.where((n >= _FEWEST_VALUES)[:, None], np.column_stack([least, greatest]), np.nan)


def wild_bounds(ordered: np.ndarray, low: float, high: float) -> tuple[float, float]:
    """Just short of a sorted column's nearest wild cell on each side, or NaN if that side has none.

    A fence may stand right on the last sound value, which a fresh row passes easily.
    """
    below, above = ordered[ordered < low], ordered[ordered > high]
    return (
        below[-1] + _SHORT_OF_WILD * (low - below[-1]) if len(below) else np.nan,
        above[0] - _SHORT_OF_WILD * (above[0] - high) if len(above) else np.nan,
    )
