"""The one test: is there a valley between two sets of rows, on the straight path or across their boundary?"""

import math
from dataclasses import replace

import numpy as np

from topoviz.valleys.contact import contact_crossing
from topoviz.valleys.sample import NEIGHBOURS, Sample
from topoviz.valleys.straight import straight_crossing
from topoviz.valleys.valley import SMALLEST_GROUP, Crossing, smaller_side

_ROUNDS = 12
# A boundary that was chosen for being sparse must lie well below the peaks, and gains much by chance.
_GAP_DEPTH, _GAP_COST = 0.5, 3.5
# One that only has to confirm the straight path needs less.
_VALLEY_DEPTH, _VALLEY_COST = 0.7, 1.0
_SEARCH_COST, _RETRY_COST = 1.5, 1.0
_NEAR_PART = 2.5  # rows in all, for each of the smaller set's
_FINE = 0.2  # neighbourhoods narrower than this share of the path can tell a bend from a valley
_SPARSER = 1.2  # rows this much further apart than usual lie in a true valley


def cross_sets(
    sample: Sample, labels: np.ndarray, a: int, b: int, *, recut: bool = True
) -> tuple[np.ndarray, Crossing]:
    """The rows of sets a and b that were tested, and the crossing from a to b.

    A much larger set may hold other lumps, which hide the valley. Then its near part is tried alone.
    """
    members = np.flatnonzero((labels == a) | (labels == b))
    second = labels[members] == b
    whole, fewer = cross(sample, members, second, recut=recut), smaller_side(second)
    if whole.evidence > 0 or fewer < 2 * NEIGHBOURS or len(members) < 1.1 * _NEAR_PART * fewer:
        return members, whole
    points, smaller = sample.points[members], second if second.sum() == fewer else ~second
    apart = np.where(smaller, -1, np.linalg.norm(points - points[smaller].mean(axis=0), axis=1))
    near = np.argsort(apart)[: int(_NEAR_PART * fewer)]
    part = cross(sample, members[near], second[near], recut=recut)
    part = replace(part, evidence=part.evidence - _RETRY_COST)
    return (members[near], part) if part.evidence > 0 else (members, whole)


def cross(sample: Sample, members: np.ndarray, second: np.ndarray, *, recut: bool = True) -> Crossing:
    """The better crossing from the `members` that aren't `second` to those that are.

    With `recut`, the straight path may move rows from one side to the other.
    """
    straight = straight_crossing(sample.points[members], second, _ROUNDS if recut else 1)
    if smaller_side(straight.second) < SMALLEST_GROUP:
        straight = replace(straight, evidence=min(straight.evidence, 0.0))
    elif straight.evidence > 0 and _may_be_a_bend(sample, members, straight):
        confirmed = contact_crossing(sample, members, straight.second, _VALLEY_DEPTH).evidence
        straight = replace(straight, evidence=min(straight.evidence, confirmed - _VALLEY_COST))
    contact = contact_crossing(sample, members, second, _GAP_DEPTH)
    contact = replace(contact, evidence=contact.evidence - _GAP_COST)
    best = max((_less_chance(sample, path) for path in (straight, contact)), key=lambda path: path.evidence)
    if recut and best.evidence > 0 and smaller_side(best.second) and (best.second != second).any():
        # A straight cut can show a valley and still slice the tips off a curved group.
        given, moved = (
            contact_crossing(sample, members, cut, _VALLEY_DEPTH) for cut in (second, best.second)
        )
        if given.evidence > 2 * moved.evidence + _GAP_COST:
            return replace(given, evidence=best.evidence)
    return best


def _less_chance(sample: Sample, crossing: Crossing) -> Crossing:
    """A small side could have turned up in as many places as it fits into the sample."""
    chances = len(sample.points) / (2 * max(smaller_side(crossing.second), 1))
    return replace(crossing, evidence=crossing.evidence - _SEARCH_COST * math.log(chances))


def _may_be_a_bend(sample: Sample, members: np.ndarray, straight: Crossing) -> bool:
    """Seen from the side, an even arc is thin in its middle. But its rows lie no further apart there."""
    points, second = sample.points[members], straight.second
    length = np.linalg.norm(points[second].mean(axis=0) - points[~second].mean(axis=0))
    radii = sample.distances[members].mean(axis=1)
    if max(np.median(radii[second]), np.median(radii[~second])) >= _FINE * length:
        return False
    spacing = sample.distances[members, :NEIGHBOURS].mean(axis=1)
    middle = np.argsort(np.abs(straight.places))[: max(SMALLEST_GROUP, len(members) // 20)]
    usual = math.sqrt(np.median(spacing[second]) * np.median(spacing[~second]))
    return bool(np.median(spacing[middle]) < _SPARSER * usual)
