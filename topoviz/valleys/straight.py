"""The straight path between two compact groups: do two bells along it fit better than any one hump?"""

import math

import numpy as np
from scipy.special import ndtr

from topoviz._compute.simd import compiled
from topoviz.valleys.valley import SMALLEST_GROUP, Crossing, smaller_side

_RIDGE = 0.02  # of the mean variance, and more when rows are few for the columns
_LEAST_GAIN = 0.004  # a row; less is too shallow to be a valley, however many rows there are
_SHARED_ROWS = 30.0  # each bell's variance is shrunk to their common one, as if by this many rows
_BINS = 96
_SHOULDERS = np.array([0.03, 0.1, 0.2, 0.3, 0.4, 0.55, 0.7, 0.99])[:, None]
_SAME_VARIANCE = 1e9


def straight_crossing(points: np.ndarray, second: np.ndarray, rounds: int) -> Crossing:
    """Start from the two sides, and for some `rounds` turn the axis to where they part best."""
    places, beyond, freedom = _discriminant(points.astype(np.float64), second, rounds)
    _, means, variances = _bells(places, beyond, _SAME_VARIANCE)
    reach = 4 * math.sqrt(variances[0])
    near = (places > means.min() - reach) & (places < means.max() + reach)
    if not near.any():
        return Crossing(places, 0.0)
    _, means, variances = _bells(
        places[near], _refit(places[near], beyond[near], _SHARED_ROWS, 5), _SHARED_ROWS
    )
    places = _in_local_spreads(places, means, np.sqrt(variances))
    gain, boundary = _two_bells_gain(places[near], beyond[near])
    # About what turning the axis gains by chance, as found on tables with one mode.
    by_chance = 2 * max(freedom - 1, 0) * (freedom + 5) / len(points)
    return Crossing(places - boundary, gain - by_chance - _LEAST_GAIN * len(points))


def _in_local_spreads(places: np.ndarray, means: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """Stretch the path until both bells are as wide, as a log scale would for a group beside a wider one."""
    narrow = int(spreads.argmin())
    growth = (spreads[1] - spreads[0]) / max(means[1] - means[0], spreads.max())
    offsets = (places - means[narrow]) / spreads[narrow]
    if abs(growth) < 1e-6:
        return offsets
    widening = np.maximum(growth * offsets, 0)
    return np.where(widening > 0, np.log1p(widening) / growth, offsets)


def _discriminant(
    points: np.ndarray, second: np.ndarray, rounds: int
) -> tuple[np.ndarray, np.ndarray, float]:
    """Places on the ridge discriminant, chances of the second side, and the axis's degrees of freedom.

    Each row is placed by the axis fitted without it, or wide tables would part along any cut.
    """
    points = points - points.mean(axis=0)
    radii = np.sqrt(np.einsum("ij,ij->i", points, points))
    far = 2 * max(np.median(radii[second]), np.median(radii[~second])) + 1e-30
    pull = (far / np.maximum(radii, far)) ** 2  # so that a few far rows don't set the axis
    points -= pull @ points / pull.sum()
    points *= pull[:, None]
    variances, axes = np.linalg.eigh(points.T @ points)
    ridge = (_RIDGE + points.shape[1] / len(points)) * variances.mean() + 1e-30
    whitened = points @ (axes / np.sqrt(variances + ridge))
    leverage = np.einsum("ij,ij->i", whitened, whitened)
    beyond = second.astype(np.float64)
    for _ in range(rounds):
        target = beyond - beyond.mean()
        places = (whitened @ (target @ whitened) - leverage * target) / (1 - leverage)
        beyond = _refit(places, beyond, _SAME_VARIANCE, 2)
    return places / pull, beyond, float(leverage.sum())


def _two_bells_gain(places: np.ndarray, beyond: np.ndarray) -> tuple[float, float]:
    """The log likelihood of two bells over the better of two one-humped rivals, and where they meet."""
    beyond = _refit(places, beyond, _SHARED_ROWS, 10)
    shares, means, variances = _bells(places, beyond, _SHARED_ROWS)
    spread = places.std()
    if smaller_side(beyond > 0.5) < SMALLEST_GROUP or means[1] <= means[0] or not spread:
        return 0.0, float(means.mean())
    counts, edges = np.histogram(places, _BINS, (places.min() - spread, places.max() + spread))
    grid = (edges[1:] + edges[:-1]) / 2
    # No bell is narrower than the bins can show.
    variances = np.maximum(variances, (edges[1] - edges[0]) ** 2 / 4)
    logs = np.log(shares / np.sqrt(variances)) - (grid[:, None] - means) ** 2 / (2 * variances)
    bells = np.exp(logs).sum(axis=1)
    between = np.linspace(means[0], means[1], _BINS)
    boundary = between[np.abs(np.interp(between, grid, logs[:, 1] - logs[:, 0])).argmin()]

    filled = np.minimum(np.maximum.accumulate(bells), np.maximum.accumulate(bells[::-1])[::-1])
    fit = _log_likelihood(bells, counts)
    gain = fit - _log_likelihood(filled, counts)
    if gain > 0:
        gain = min(gain, fit - _log_likelihood(_plateaus(places, grid), counts).max())
    return float(gain), float(boundary)


def _plateaus(places: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """Flat-topped curves, from a box to a bell, fitted by the places' moments and by their range."""
    shoulders, flat = _SHOULDERS * places.std(), np.sqrt(1 - _SHOULDERS**2)
    fits = (
        (places.mean(), math.sqrt(3) * places.std()),
        ((places.min() + places.max()) / 2, np.ptp(places) / 2),
    )
    offsets = [(np.abs(grid - centre), flat * half) for centre, half in fits]
    return np.concatenate(
        [ndtr((half - at) / shoulders) - ndtr((-half - at) / shoulders) for at, half in offsets]
    )


def _log_likelihood(curves: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return np.log(curves / curves.sum(axis=-1, keepdims=True) + 1e-300) @ counts


@compiled
def _bells(
    places: np.ndarray, beyond: np.ndarray, shared_rows: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The shares, means and variances of two bells, given each place's chance of being the second's."""
    counts, sums, squares = np.full(2, 1e-9), np.zeros(2), np.zeros(2)
    for i, place in enumerate(places):
        for bell in range(2):
            share = beyond[i] if bell else 1 - beyond[i]
            counts[bell] += share
            sums[bell] += share * place
            squares[bell] += share * place * place
    scatter = np.maximum(squares - sums * sums / counts, 1e-12)
    variances = (scatter + shared_rows * scatter.sum() / len(places)) / (counts + shared_rows)
    return counts / counts.sum(), sums / counts, variances


@compiled
def _refit(places: np.ndarray, beyond: np.ndarray, shared_rows: float, steps: int) -> np.ndarray:
    """Some steps of EM for two bells: each place's new chance of being the second's."""
    beyond = beyond.copy()
    for _ in range(steps):
        shares, means, variances = _bells(places, beyond, shared_rows)
        prior = math.log(shares[0] / shares[1]) - math.log(variances[0] / variances[1]) / 2
        for i, place in enumerate(places):
            against = (
                prior + ((place - means[1]) ** 2 / variances[1] - (place - means[0]) ** 2 / variances[0]) / 2
            )
            beyond[i] = 1 / (1 + math.exp(min(max(against, -50.0), 50.0)))
    return beyond
