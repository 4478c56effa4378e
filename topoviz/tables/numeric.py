"""The numeric features of a table: where their values come from, and the transform and scale of each."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from topoviz._util.wording import count, listed, quoted
from topoviz.tables.answers import answer_places
from topoviz.tables.bands import bands, varies
from topoviz.tables.choices import Choices
from topoviz.tables.notes import Note
from topoviz.tables.possible import Walls, wild_bounds
from topoviz.tables.questions import missing_code_questions, missing_codes
from topoviz.tables.scaling import centre_and_spread
from topoviz.tables.transforms import Transform, fit_transforms
from topoviz.tables.wild import fences, without_wild

_KNOTS_IN_ALL = 500_000  # the ranks of all columns are stored in about this many points
_NAMED_CELLS = 5


def untransformed(
    table: pd.DataFrame,
    names: list[str],
    orders: Mapping[str, Mapping[str, float]],
    missing: Mapping[str, Sequence[float]],
    shares: Mapping[str, float],
) -> Iterator[tuple[slice, np.ndarray]]:
    """Bands in which an answer is its place, a code for no value is a gap, and `shares` are divided."""
    changed = {name: answer_places(table[name], places) for name, places in orders.items()}
    for name, codes in missing.items():
        values = table[name].to_numpy(float)
        changed[name] = np.where(np.isin(values, codes), np.nan, values)
    if changed:
        table = pd.concat([table.drop(columns=list(changed)), pd.DataFrame(changed, table.index)], axis=1)
    totals, divided = _row_totals(table, shares), pd.Index(names).isin(list(shares))
    for part, band in bands(table, names):
        if divided[part].any():
            band[divided[part]] /= totals
        yield part, band


def _row_totals(table: pd.DataFrame, shares: Mapping[str, float]) -> np.ndarray:
    """A gap is taken to hold its column's usual share, or else it would raise all the others."""
    usual, (totals, absent) = np.array(list(shares.values())), np.zeros((2, len(table)))
    for part, band in bands(table, list(shares)):
        totals += np.nansum(band, axis=0)
        absent += usual[part] @ np.isnan(band)
    return np.divide(totals, 1 - absent, out=np.full(len(table), np.nan), where=(totals > 0) & (absent < 1))


def apply_transforms(band: np.ndarray, transforms: Sequence[Transform | None]) -> None:
    with np.errstate(over="ignore"):
        for position, transform in enumerate(transforms):
            if transform:
                band[position] = transform(band[position])


@dataclass
class NumericFit:
    """Gathers each column's transform and scale, a band at a time, and what is to be said of them."""

    choices: Choices
    kinds: dict[str, str]  # of every column to come: a key of `TRANSFORMS`
    ratings: set[str]  # answers and indicators, in which no cell is wild and no number a code
    scales: dict[str, tuple[float, float]] = field(default_factory=dict)  # centre and spread, if it varies
    transforms: dict[str, Transform] = field(default_factory=dict)
    _walls: Walls = field(default_factory=Walls)
    _bounds: list[np.ndarray] = field(default_factory=list)  # (columns, 4): walls, then fences
    _wild: list[tuple[str, np.ndarray]] = field(default_factory=list)  # a column, and its wild rows
    _codes: dict[float, list[str]] = field(default_factory=lambda: defaultdict(list))

    def add(self, names: list[str], band: np.ndarray) -> None:
        if not (useful := varies(band)).all():
            names, band = np.array(names, object)[useful].tolist(), band[useful]
        if not names:
            return
        ordered = np.sort(band, axis=1)  # so not even the last digit depends on the order of the rows
        for column, code in missing_codes(ordered):
            if names[column] not in self.ratings and self.kinds[names[column]] != "share":
                self._codes[code].append(names[column])
        n_knots = int(np.clip(_KNOTS_IN_ALL // len(self.kinds), 9, 257))
        transforms = fit_transforms(ordered, [self.kinds[name] for name in names], n_knots)
        bounds = np.hstack([self._walls.of(ordered), np.full((len(names), 2), np.nan)])
        self._bounds.append(bounds)
        apply_transforms(bounds[:, :2], transforms)
        apply_transforms(ordered, transforms)
        self.transforms |= {name: one for name, one in zip(names, transforms, strict=True) if one}

        if self.choices.takes("wild-cells") and self.choices.scaling != "none":
            low, high = fences(ordered)
            rated = [name in self.ratings for name in names]
            low[rated], high[rated] = -np.inf, np.inf
            sorted_values, ordered = ordered, without_wild(ordered, low, high)
            for column in np.flatnonzero(np.isfinite(low) | np.isfinite(high)).tolist():
                bounds[column, 2:] = wild_bounds(sorted_values[column], low[column], high[column])
                values = one(band[column]) if (one := transforms[column]) else band[column]
                self._wild.append(
                    (names[column], np.flatnonzero((values < low[column]) | (values > high[column])))
                )
        centres, spreads = centre_and_spread(ordered, self.choices.scaling)
        self.scales.update(zip(names, zip(centres.tolist(), spreads.tolist(), strict=True), strict=True))

    def bounds(self) -> np.ndarray:
        """(2, columns), transformed: beyond these a cell is impossible or wild. NaN where there is none."""
        walls, wild = np.concatenate([np.zeros((0, 4)), *self._bounds]).T.reshape(2, 2, -1)
        walls = walls if self._walls.hold else np.full_like(walls, np.nan)
        found = np.array([np.fmax(walls[0], wild[0]), np.fmin(walls[1], wild[1])])
        return np.where(np.isfinite(found), found, np.nan)

    def notes(self, table: pd.DataFrame, row_name: str | None) -> list[Note]:
        notes = missing_code_questions(self._codes)
        if self._wild:
            n_wild = sum(len(rows) for _, rows in self._wild)
            cells = [(name, row) for name, rows in self._wild[:_NAMED_CELLS] for row in rows[:_NAMED_CELLS]]
            named = "; ".join(_cell(table, name, row, row_name) for name, row in cells[:_NAMED_CELLS])
            more = f"; and {n_wild - _NAMED_CELLS:,} more" if n_wild > _NAMED_CELLS else ""
            said = (
                f"{count(n_wild, 'wild cell')} kept as written, but left out of the scaling: {named}{more}."
            )
            notes.append(Note(said, "Scale by all cells", {"without": ["wild-cells"]}))
        if skewed := [name for name in self.transforms if self.kinds[name] == "auto"]:
            said = f"Strongly skewed, so trained on a log-like scale (arcsinh): {listed(skewed)}."
            notes.append(Note(said, "Don't transform", {"without": ["skew"]}))
        if self.choices.transform == "share":
            shares = [name for name, kind in self.kinds.items() if kind == "share"]
            said = f"Trained on as shares of each row's total: {listed(shares)}."
            notes.append(Note(said, "Use the amounts", {"transform": "auto"}))
        return notes


def _cell(table: pd.DataFrame, name: str, row: int, row_name: str | None) -> str:
    called = table[row_name].iloc[row] if row_name else None
    where = f"row {row + 1:,}" + (f" ({quoted(called, 30)})" if isinstance(called, str) else "")
    return f"{quoted(name)} is {table[name].iloc[row]:,.10g} in {where}"
