"""Keep a few wild rows, such as a mistyped value, from dragging every mean after them."""

import numpy as np

from topoviz._compute.distances import nearest

_USUAL_SHARE = 0.98
# In multiples of how far from the centre the usual rows reach.
_DRAWN_IN_TO, _LEFT_OUT_PAST = 10, 4


def drawn_in(rows: np.ndarray) -> tuple[np.ndarray, str]:
    """The rows, with any beyond the horizon moved straight in to it, and a sentence if there were any."""
    wild, excess = _beyond(rows, _DRAWN_IN_TO)
    if not len(wild):
        return rows, ""
    rows = rows.copy()
    rows[wild] /= excess[:, None]
    return rows, f"Training limited the pull of {_counted(wild)}."


def left_out(rows: np.ndarray) -> tuple[np.ndarray, str]:
    """As `drawn_in`, for a stiff sheet, which can't send one neuron after a row without bending all over."""
    wild, _ = _beyond(rows, _LEFT_OUT_PAST)
    if not len(wild):
        return rows, ""
    return np.delete(rows, wild, axis=0), f"The map places {_counted(wild)} that it was not trained on."


def _beyond(rows: np.ndarray, multiple: float) -> tuple[np.ndarray, np.ndarray]:
    """The rows past the horizon, and how many times as far out they lie.

    The centre is the origin, where the working space has the columns' medians.
    """
    squared = nearest(rows, np.zeros((1, rows.shape[1])))[1]
    apart = squared[squared > 0]  # however many rows sit on the centre, they say nothing of the reach
    horizon = multiple**2 * float(np.quantile(apart, _USUAL_SHARE, method="higher")) if len(apart) else 1.0
    wild = np.flatnonzero(squared > horizon)
    return wild, np.sqrt(squared[wild].astype(np.float64) / horizon)


def _counted(wild: np.ndarray) -> str:
    return f"{len(wild):,} far-out row{'s' * (len(wild) > 1)}"
