"""From a table to the matrix that a map trains on, and back to the user's units."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from topoviz import limits
from topoviz._util.wording import count, listed, quoted
from topoviz.errors import InputError
from topoviz.tables.choices import Choices, settle_roles
from topoviz.tables.roles import ROLES, Guess, bands, guess_roles, varies
from topoviz.tables.scaling import centre_and_spread, log_scale, log_units, undo_log_scale
from topoviz.tables.typed import is_numeric

_FARTHEST = 1e15  # spreads from the centre: a wild new value must still have a square in float32


@dataclass(frozen=True)
class Prepared:
    matrix: np.ndarray  # (kept rows, features), NaN for a gap
    kept: np.ndarray  # for each row of the table: False if it has no value to be placed by
    notices: tuple[str, ...]


@dataclass(frozen=True)
class Preparation:
    """The features are the numeric columns, then one indicator for each level of each category."""

    roles: dict[str, str]  # of every column
    label: str | None
    scaling: str
    numbers: list[str]
    levels: dict[str, list[str]]
    log_units: dict[str, float]  # see `log_scale`
    centres: list[float]  # feature = (value - centre) / spread
    spreads: list[float]
    notices: list[str]

    @classmethod
    def fit(
        cls, table: pd.DataFrame, choices: Choices | None = None, guesses: dict[str, Guess] | None = None
    ) -> Self:
        """`guesses` are those of `guess_roles`, for a caller that has them already."""
        choices = choices or Choices()
        roles, label, notices = settle_roles(table, choices, guesses or guess_roles(table))
        trained = np.array([role == "train" for role in roles.values()])
        numeric = is_numeric(table)
        candidates = table.columns[trained & numeric].tolist()
        if text := [name for name in choices.log if table[name].dtype.kind not in "iuf"]:
            raise InputError(f"The log transform needs numbers, and {listed(text)} holds text.")
        units = {
            name: log_units(table[name].to_numpy(float)) for name in choices.log if roles[name] == "train"
        }

        numbers, centres, spreads = list[str](), list[float](), list[float]()
        for part, values in bands(table, candidates):
            _take_logs(values, candidates[part], units)
            useful = varies(values)
            names = [name for name, keep in zip(candidates[part], useful, strict=True) if keep]
            centre, spread = centre_and_spread(values if useful.all() else values[useful], choices.scaling)
            numbers += names
            centres += centre.tolist()
            spreads += (spread / [choices.weights.get(name, 1.0) for name in names]).tolist()

        levels = {}
        for name in table.columns[trained & ~numeric]:
            shares = table[name].value_counts(normalize=True).sort_index()
            if len(shares) > limits.MAX_LEVELS:
                raise InputError(
                    f"{quoted(name)} has {len(shares):,} different values; a category that is trained on "
                    f"can have {limits.MAX_LEVELS:,} (TOPOVIZ_MAX_LEVELS)."
                )
            if len(shares) > 1:
                levels[name] = shares.index.tolist()
                centres += [0.0] * len(shares)
                # Two rows of different levels lie as far apart as typical rows do in a standardised column.
                spreads += [1 / choices.weights.get(name, 1.0)] * len(shares)

        used = {*numbers, *levels}
        if flat := [name for name in table.columns[trained] if name not in used]:
            notices.append(f"Not trained on (empty or the same in every row): {listed(flat)}.")
            roles |= dict.fromkeys(flat, "ignore")
        if not used:
            raise InputError(" ".join(["There is no column to train on: give one the role Train.", *notices]))
        units = {name: unit for name, unit in units.items() if name in used}
        return cls(roles, label, choices.scaling, numbers, levels, units, centres, spreads, notices)

    @cached_property
    def features(self) -> list[str]:
        """A name for each column of the matrix."""
        return self.numbers + [f"{name} = {level}" for name, found in self.levels.items() for level in found]

    @property
    def row_name(self) -> str | None:
        return next(iter(self.columns("name")), None)

    def columns(self, *roles: str) -> list[str]:
        return [name for name, role in self.roles.items() if role in roles]

    def transform(self, table: pd.DataFrame) -> Prepared:
        """Any table with the trained columns, in any order. Gaps stay gaps: nothing is filled in."""
        self._check_columns(table)
        limits.check_shape(len(table), len(self.centres))
        # Unscaled values may lie far from zero, where float32 would lose their differences.
        matrix = np.empty((len(table), len(self.centres)), float if self.scaling == "none" else np.float32)
        centres, spreads = np.array(self.centres)[:, None], np.array(self.spreads)[:, None]
        gaps_in_row, gaps_in_column = np.zeros(len(table), np.int32), dict[str, int]()
        notices = _unusable_numbers(table, self.numbers, self.log_units)

        for part, values in bands(table, self.numbers):
            _take_logs(values, self.numbers[part], self.log_units)
            with np.errstate(over="ignore"):
                values -= centres[part]
                values /= spreads[part]
            matrix[:, part] = (values if self.scaling == "none" else values.clip(-_FARTHEST, _FARTHEST)).T
            if (gaps := np.isnan(values)).any():
                gaps_in_row += gaps.sum(axis=0)
                gaps_in_column.update(zip(self.numbers[part], gaps.sum(axis=1).tolist(), strict=True))

        start = len(self.numbers)
        for name, levels in self.levels.items():
            codes = _level_codes(table[name], levels)
            part = slice(start, start := start + len(levels))
            matrix[:, part] = codes[:, None] == np.arange(len(levels))
            matrix[:, part] /= spreads[part].T
            matrix[codes < 0, part] = np.nan
            gaps_in_row += codes < 0
            gaps_in_column[name] = int((codes < 0).sum())
            if gaps_in_column[name] and len(unseen := table[name][codes < 0].dropna().astype(str)):
                notices.append(
                    f"{quoted(name)}: {count(len(unseen), 'value')} that the map was not trained on "
                    f"({listed(unseen.unique())}) counted as missing."
                )

        kept = gaps_in_row < len(self.numbers) + len(self.levels)
        notices += _gap_notices(gaps_in_row, gaps_in_column, kept)
        return Prepared(matrix if kept.all() else matrix[kept], kept, tuple(notices))

    def to_units(self, points: np.ndarray) -> np.ndarray:
        """(n, features) in the matrix's units -> the user's. A level's indicator becomes its share."""
        values = points * np.array(self.spreads) + np.array(self.centres)
        for position, name in enumerate(self.numbers):
            if name in self.log_units:
                values[..., position] = undo_log_scale(values[..., position], self.log_units[name])
        return values

    def to_json(self) -> dict[str, Any]:
        return {entry.name: getattr(self, entry.name) for entry in fields(self)}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        try:
            preparation = cls(**stored)
            scales = np.array([preparation.centres, preparation.spreads], float)
            fits = scales.shape == (2, len(preparation.features)) and set(preparation.roles.values()) <= set(
                ROLES
            )
            sound = (
                np.isfinite([*scales.ravel(), *preparation.log_units.values()]).all()
                and (scales[1] > 0).all()
            )
        except (TypeError, ValueError, AttributeError):
            fits = sound = False
        if not (fits and sound):
            raise InputError("The stored preparation is damaged: its columns and scales don't match.")
        return preparation

    def _check_columns(self, table: pd.DataFrame) -> None:
        numeric = dict(zip(table.columns.tolist(), is_numeric(table), strict=True))
        if absent := [name for name in [*self.numbers, *self.levels] if name not in numeric]:
            raise InputError(f"The map was trained on {listed(absent, 10)}, which this table lacks.")
        for name in self.numbers:
            if not numeric[name] and len(words := _not_numbers(table[name])):
                raise InputError(f"{quoted(name)} should hold numbers, but has {listed(words)}.")


def _level_codes(column: pd.Series, levels: list[str]) -> np.ndarray:
    """Each value's place among the levels, or -1. A few new rows may have had "01" read as a number."""
    if column.dtype.kind not in "iuf":
        return pd.Index(levels).get_indexer(pd.Index(column))
    places = {value: place for place, value in enumerate(pd.to_numeric(levels, errors="coerce"))}
    return column.map(places).where(column.notna()).fillna(-1).to_numpy(int)


def _not_numbers(column: pd.Series) -> list[str]:
    return column[pd.to_numeric(column, errors="coerce").isna()].dropna().unique().tolist()


def _take_logs(band: np.ndarray, names: list[str], units: dict[str, float]) -> None:
    for position, name in enumerate(names):
        if name in units:
            band[position] = log_scale(band[position], units[name])


def _unusable_numbers(table: pd.DataFrame, names: list[str], units: dict[str, float]) -> list[str]:
    notices = []
    if infinite := int(np.isinf(table[names].select_dtypes("floating")).to_numpy().sum()):
        notices.append(f"{count(infinite, 'infinite value')} counted as missing.")
    for name, unit in units.items():
        if not unit and (below := int((table[name].astype(float) <= 0).sum())):
            notices.append(f"{quoted(name)}: {count(below, 'value')} with no logarithm counted as missing.")
    return notices


def _gap_notices(gaps_in_row: np.ndarray, gaps_in_column: dict[str, int], kept: np.ndarray) -> list[str]:
    notices = []
    if empty := int((~kept).sum()):
        notices.append(f"Left off the map: {count(empty, 'row')} with no value in any trained column.")
    if gaps := int(gaps_in_row[kept].sum()):
        worst = sorted(gaps_in_column, key=gaps_in_column.__getitem__, reverse=True)
        notices.append(
            f"{count(gaps, 'missing value')} in {count(int((gaps_in_row[kept] > 0).sum()), 'row')} "
            f"({listed([name for name in worst if gaps_in_column[name] > empty])}). "
            "Nothing is filled in: each row is matched on the values that it has."
        )
    return notices
