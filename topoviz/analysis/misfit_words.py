"""A misfit's columns in words: each with its value, and the value that was expected."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from topoviz._util.digits import Digits
from topoviz.analysis.model import Model, Placements
from topoviz.tables import Preparation


def misfit_columns(table: pd.DataFrame, model: Model, rows: Placements, chosen: np.ndarray) -> list[str]:
    """For the `chosen` of the placed rows, such as "mass = 9100 (expected 4200)"; empty for one that fits."""
    preparation, misfits = model.preparation, np.flatnonzero(~rows.fits)
    table, told = preparation.matched(table), np.flatnonzero(~rows.fits[chosen])
    places = misfits.searchsorted(chosen[told])
    features, expected = rows.blamed[places], rows.expected[places]
    clauses, owners = np.full(features.shape, "", object), np.array(preparation.owners)
    for feature, (at, place) in _by_feature(features):
        cells = table[owners[feature]].take(rows.index[chosen[told[at]]]).tolist()
        name, wanted = owners[feature], _spelled(preparation, feature, expected[at, place])
        clauses[at, place] = [
            f"{name} = {_cell(cell)} (expected {own})" for cell, own in zip(cells, wanted, strict=True)
        ]
    # A category has a feature for each level, and is named once: by the level that was expected, if any.
    for first, second in ((0, 1), (0, 2), (1, 2)):
        same = (features[:, second] >= 0) & (owners[features[:, first]] == owners[features[:, second]])
        better = same & (expected[:, second] > expected[:, first]) & (clauses[:, first] != "")
        clauses[better, first], clauses[same, second] = clauses[better, second], ""
    found = np.full(len(chosen), "", object)
    found[told] = ["; ".join(filter(None, own)) for own in clauses.tolist()]
    return found.tolist()


def blame_counts(model: Model, blamed: np.ndarray) -> pd.Series:
    """How many of these misfits name each column, the commonest first."""
    owners = np.array(model.preparation.owners)
    codes, names = pd.factorize(owners)
    named = np.sort(np.where(blamed >= 0, codes[blamed], -1), axis=1)
    once = (named >= 0) & (np.diff(named, axis=1, prepend=-1) > 0)
    counts = pd.Series(np.bincount(named[once], minlength=len(names)), names)
    return counts[counts > 0].sort_values(ascending=False, kind="stable")


def _by_feature(features: np.ndarray) -> Iterator[tuple[int, tuple[np.ndarray, np.ndarray]]]:
    flat = features.ravel()
    for feature, cells in pd.Series(flat).groupby(flat).indices.items():
        if (feature := int(str(feature))) >= 0:
            yield feature, np.divmod(cells, features.shape[1])


def _spelled(preparation: Preparation, feature: int, expected: np.ndarray) -> list[str]:
    name = preparation.owners[feature]
    values = preparation.feature_to_units(feature, expected)
    if name in preparation.levels:
        level = preparation.features[feature].removeprefix(f"{name} = ")
        return [level if share >= 0.5 else "another" for share in values]
    if name in preparation.orders:
        answers, places = zip(*preparation.orders[name].items(), strict=True)
        return [answers[at] for at in np.abs(values[:, None] - places).argmin(axis=1)]
    if name in preparation.shares:
        return [f"{share:.1%} of the row" for share in values]
    return list(map(feature_digits(preparation, feature, float(np.median(expected))), values.tolist()))


def feature_digits(preparation: Preparation, feature: int, near: float) -> Digits:
    """How to spell a feature's values in the user's units. `near` is a value in the matrix's."""
    spread = np.ptp(preparation.feature_to_units(feature, near + np.array([-0.5, 0.5])))
    return Digits(float(spread) if spread > 0 else np.inf, marks_thousands=False)


def _cell(value: object) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)
