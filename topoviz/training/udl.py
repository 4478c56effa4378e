"""UDL monitoring (the paper's Algorithm 1): stop at the first signs of uniform dataloads."""

import math
from collections.abc import Callable

import numpy as np

from topoviz.training.history import Run
from topoviz.training.schedule import Plan, Schedule, evenly

# "Speed of decrease nearly zero", read literally, stops after false peaks have appeared.
# The knee, where this share of the SD's fall has been made, comes before them.
KNEE = 0.8
FLAT = 0.99  # the literal reading, and the end of the window in which a caller may choose a later stop
MAX_RUNS = 4
_AGREEMENT = 0.1  # two runs agree when their stopping ranges differ by less than this share
_OVERSHOOT = 0.9  # equation 1: a monitoring run ends at this share of the last stopping range
_FEWEST_EPOCHS = 4
_MOST_FRAMES_BEYOND = 40
_CLEAR_FALL = 0.2  # a share of the SD; a smaller fall is lost among the curve's own ripples


def knee_level(dataload_sd: np.ndarray, share: float = KNEE) -> tuple[int, float]:
    """The epoch at which the curve's greatest fall begins, and the SD once `share` of it is made."""
    bottom = int(np.argmax(np.maximum.accumulate(dataload_sd) - dataload_sd))
    top = int(np.argmax(dataload_sd[: bottom + 1]))
    return top, float(dataload_sd[top] - share * (dataload_sd[top] - dataload_sd[bottom]))


def crossing(dataload_sd: np.ndarray, level: float, after: int = 0) -> float:
    """The epoch, with its fraction, at which the curve first falls to `level`; the last if it never does."""
    below = np.flatnonzero(dataload_sd[after:] <= level) + after
    if not len(below):
        return len(dataload_sd) - 1.0
    if below[0] == after:
        return float(after)
    high, low = dataload_sd[below[0] - 1 : below[0] + 1]
    return float(below[0] - (level - low) / (high - low))


def monitor(
    train: Callable[[np.ndarray], Run], schedule: Schedule, share: float = KNEE, settling: int = 0
) -> Plan:
    """Find the knee, which is the stop, and the window that it opens.

    `train(points)` makes one monitoring run from the ordered map. The final run spends `settling` further
    epochs at the knee's range.
    """
    points = evenly(schedule.epochs)
    run = train(points)
    if not schedule.has_range:
        return _levelled_off(run, points, schedule, share)
    # Only this run sees the curve's floor. Later ones look for the same level, or the stop would drift.
    top, level = knee_level(np.array(run.dataload_sd), share)
    fall_begins = points[top]

    def find_stop(run: Run, points: np.ndarray) -> tuple[int, float]:
        after = int(np.searchsorted(points, fall_begins, side="right")) - 1
        epoch = crossing(np.array(run.dataload_sd), level, after)
        run.stop = math.ceil(epoch)
        return run.stop, float(np.interp(epoch, np.arange(len(points)), points))

    if level >= run.dataload_sd[top]:
        run.stop = len(points) // 2
        return Plan(points, run.stop, "Stopped halfway, as the dataloads never grew more even")
    epoch, stop = find_stop(run, points)
    first_curve = np.array(run.dataload_sd)
    flat = np.interp(crossing(first_curve, knee_level(first_curve, FLAT)[1], top), range(len(points)), points)

    for runs in range(2, MAX_RUNS + 1):
        end = min(stop - math.log(_OVERSHOOT) / schedule.log_span, 1)
        points = evenly(max(2 * (epoch + 1), _FEWEST_EPOCHS), end)
        previous, (epoch, stop) = stop, find_stop(train(points), points)
        if abs(stop - previous) * schedule.log_span < _AGREEMENT:
            ending = f"after {runs} monitoring runs"
            break
    else:
        ending = f"at the cap of {MAX_RUNS} monitoring runs, which had not yet agreed"
    # Read literally, Algorithm 1 ends at 0.9 of the stopping range; the text means the range itself.
    final, epoch = np.concatenate([evenly(epoch + 1, stop), np.full(settling, stop)]), epoch + settling
    frames_beyond = min(math.ceil((1 - stop) / points[1]), _MOST_FRAMES_BEYOND)
    beyond = np.linspace(stop, 1, frames_beyond + 1)[1:]
    points = np.concatenate([final, beyond])
    window = range(epoch, max(int(np.searchsorted(points, flat, side="right")), epoch + 1))
    return Plan(points, epoch, f"Stopped at {schedule.place(points, epoch)} {ending}", window, f" {ending}")


def _levelled_off(run: Run, points: np.ndarray, schedule: Schedule, share: float) -> Plan:
    """Without a range there is nothing to cool more slowly, so one run settles the stop.

    Most of the fall comes while the net unfolds. It counts towards the knee, but can't hold the stop.
    """
    dataload_sd, unfolded = np.array(run.dataload_sd), int(np.searchsorted(points, schedule.unfolding))
    bottom = unfolded + int(np.argmin(dataload_sd[unfolded:]))
    top = int(np.argmax(dataload_sd[: bottom + 1]))
    fall = dataload_sd[top] - dataload_sd[bottom]
    knee, flat = (
        math.ceil(crossing(dataload_sd, dataload_sd[bottom] + (1 - made) * fall, max(top, unfolded)))
        for made in (share, FLAT)
    )
    run.stop, stopped = knee, f"Stopped at {schedule.place(points, knee)}"
    # Measured from the start, since the way down from a bump evens nothing out.
    if dataload_sd[bottom] >= (1 - _CLEAR_FALL) * dataload_sd[0]:
        return Plan(points, knee, f"{stopped}, with the dataloads little or no more even than at the start")
    rises = dataload_sd[knee:].max() - dataload_sd[knee] > fall / 3
    why = "before the dataloads grew less even again" if rises else "as the dataloads levelled off"
    return Plan(points, knee, f"{stopped}, {why}", range(knee, flat + 1))
