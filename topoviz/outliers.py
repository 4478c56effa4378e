"""Keep a few wild rows, such as a mistyped value, from dragging every mean after them."""

import numpy as np

from topoviz.distances import nearest

_USUAL_SHARE = 0.98
_HORIZON = 10  # times as far from the centre as the usual rows reach


def drawn_in(rows: np.ndarray) -> tuple[np.ndarray, int]:
    """The rows, with any beyond the horizon moved straight in to it, and how many those were.

    The centre is the origin, where the working space has the columns' medians.
    """
    squared = nearest(rows, np.zeros((1, rows.shape[1])))[1]
    apart = squared[squared > 0]  # however many rows sit on the centre, they say nothing of the reach
    if not len(apart):
        return rows, 0
    horizon = _HORIZON**2 * float(np.quantile(apart, _USUAL_SHARE, method="higher"))
    wild = np.flatnonzero(squared > horizon)
    if len(wild):
        rows = rows.copy()
        rows[wild] *= np.sqrt(horizon / squared[wild].astype(np.float64))[:, None]
    return rows, len(wild)
