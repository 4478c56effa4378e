"""What each column is for, guessed from its name and values."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from topoviz.tables.results import earlier_results
from topoviz.tables.typed import is_numeric

ROLES = {"train": "Train", "show": "Show only", "name": "Row name", "ignore": "Ignore"}
FEW_LEVELS = 30
_SAMPLE_ROWS = 20_000
_BAND_CELLS = 1_000_000

# Matched against a name's words, in lower case and joined by spaces.
_IDENTIFIER = re.compile(
    r"(.* )?(id|uid|uuid|guid|key|idx|(?<!of )code|zip|zipcode|postcode|phone|telephone|isbn|ean|sku|fips)"
    r"|plz|seqn|\w*nummer|entrez( gene)?"
    r"|id .*|index|(row|obs|case|record|sample|subject|patient|serial|no|nr|neuron|unnamed 0)"
    r"|(row|obs|case|record|sample|subject|patient|serial|customer|order|invoice|account|ticket|phone|item|"
    r"student|employee|part|s|sl|sr) ?(id|no|nr|num|number)"
)
_DATE_NAME = re.compile(r"(.* )?(date|datetime|timestamp|datum|fecha)|date .*|(created|updated) (at|on)")
_YEAR_NAME = re.compile(r"year|yr|jahr|année|annee|año|ano|anno")
_LABEL_NAME = re.compile(
    r"(.* )?(label|labels|class|classes|target|species|cluster|group|category|type|variety|cultivar|"
    r"diagnosis|outcome|segment|digit)|mode"
)
_DATE_TEXT = re.compile(
    r"(?i)(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{4}-\d\d$|\d{1,2}:\d\d"
    r"|(\d{1,2}[- .]+)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[- .,]+\d{1,4})"
)


class Guess(NamedTuple):
    role: str
    reason: str


_MEASUREMENT = Guess("train", "numbers")
CATEGORY = Guess("show", "categories")
_CLASS = Guess("show", "looks like a class label")
_IDS = Guess("ignore", "looks like an identifier")
_DATES = Guess("show", "dates or times")
EMPTY = Guess("ignore", "empty")
_CONSTANT = Guess("ignore", "the same in every row")
_NAMES = Guess("show", "mostly different")


def bands(table: pd.DataFrame, names: Sequence[str]) -> Iterator[tuple[slice, np.ndarray]]:
    """Numeric columns, a few at a time, as (columns, rows) copies with NaN for all that isn't finite.

    Wide tables need no call for each column, and tall ones no copy of the whole.
    """
    positions = table.columns.get_indexer(pd.Index(names))
    step = max(1, _BAND_CELLS // max(1, len(table)))
    for start in range(0, len(names), step):
        part = slice(start, min(start + step, len(names)))
        values = np.array(table.iloc[:, positions[part]].to_numpy(np.float64).T, order="C")
        values[np.isinf(values)] = np.nan
        yield part, values


def varies(values: np.ndarray) -> np.ndarray:
    """Which rows of a band differ by more than rounding."""
    low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    return high - low > 4 * np.spacing(np.abs(high))


def guess_roles(table: pd.DataFrame) -> dict[str, Guess]:
    """Each column's role and the reason for it. Measurements are trained on; ids and dates are not."""
    if len(table) == 0:
        return dict.fromkeys(table.columns, EMPTY)
    numeric = is_numeric(table)
    found = dict(_guess_numbers(table, list(table.columns[numeric])))
    found |= {name: _guess_text(name, table[name]) for name in table.columns[~numeric]}
    found |= dict.fromkeys(earlier_results(table.columns), Guess("ignore", "a result of an earlier run"))
    guesses = {name: found[name] for name in table.columns.tolist()}

    if _MEASUREMENT not in guesses.values():
        categories = [name for name, guess in guesses.items() if guess is CATEGORY]
        guesses |= dict.fromkeys(categories, Guess("train", "categories, as there are no measurements"))
    naming = [name for kind in (_NAMES, _IDS) for name, guess in guesses.items() if guess is kind]
    if naming:
        # Words name a row better than a serial number does.
        best = max(naming[:10], key=lambda name: _naming_power(table[name]))
        if _naming_power(table[best])[0]:
            guesses[best] = Guess("name", guesses[best].reason)
    return guesses


def guess_label(table: pd.DataFrame, guesses: dict[str, Guess]) -> str | None:
    """The column to hold the groups against: one named like a class, or else the last category."""
    classes = [name for name, guess in guesses.items() if guess is _CLASS]
    categories = [name for name, guess in guesses.items() if guess is CATEGORY]
    complete = [name for name in categories if table[name].count() > 0.9 * len(table)]
    return next(reversed(classes or complete), None)


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def _sample(column: pd.Series) -> pd.Series:
    return (column.sample(_SAMPLE_ROWS, random_state=0) if len(column) > _SAMPLE_ROWS else column).dropna()


def _naming_power(column: pd.Series) -> tuple[bool, bool]:
    sample = _sample(column)
    distinct = sample.nunique() > 0.5 * min(len(column), _SAMPLE_ROWS)
    return distinct, sample.head(50).astype(str).str.contains(r"\pL").mean() > 0.5


def _guess_text(name: str, column: pd.Series) -> Guess:
    sample = _sample(column)
    distinct = sample.unique()
    levels = len(distinct)
    if levels < 2 and column.nunique() < 2:
        return _CONSTANT if column.count() else EMPTY
    if levels and np.mean([bool(_DATE_TEXT.match(text)) for text in distinct[:200].tolist()]) > 0.9:
        return _DATES
    if levels > 0.5 * len(sample) and (levels > FEW_LEVELS or levels > 0.9 * len(sample)):
        return _NAMES
    if levels > FEW_LEVELS:
        return Guess("show", "text")
    return _CLASS if _LABEL_NAME.fullmatch(_words(name)) else CATEGORY


def _guess_numbers(table: pd.DataFrame, names: list[str]) -> Iterator[tuple[str, Guess]]:
    for part, values in bands(table, names):
        gaps = np.isnan(values)
        whole = ((values == np.rint(values)) | gaps).all(axis=1)
        for name, column, empty, varied, is_whole in zip(
            names[part], values, gaps.all(axis=1), varies(values), whole, strict=True
        ):
            if not varied:
                yield name, EMPTY if empty else _CONSTANT
            elif is_whole:
                yield name, _guess_whole_numbers(name, column, table.columns)
            else:
                yield name, _DATES if _DATE_NAME.fullmatch(_words(name)) else _MEASUREMENT


def _guess_whole_numbers(name: str, values: np.ndarray, columns: pd.Index) -> Guess:
    words = _words(name)
    if _DATE_NAME.fullmatch(words) or (_YEAR_NAME.fullmatch(words) and np.nanmin(values) > 1000):
        return _DATES
    if _LABEL_NAME.fullmatch(words) and len(pd.unique(values)) <= min(100, len(values) / 2):
        return _CLASS
    if _IDENTIFIER.fullmatch(words):
        return _IDS
    if len(columns) == 1 or len(values) < 10:
        return _MEASUREMENT
    if values[1] - values[0] == 1 and (np.diff(values) == 1).all():
        return _IDS
    if np.nanmin(values) > 1e7 and _are_packed_dates(values, words):
        return _DATES
    # With no names to go by: published sets start with a key, or start or end with a sorted class code.
    if len(columns) > 2 and name in ("column 1", f"column {len(columns)}"):
        if np.count_nonzero(np.diff(values)) < min(FEW_LEVELS, len(values) / 10):
            return _CLASS
        if name == "column 1" and np.nanmin(values) > 5000 and len(pd.unique(values)) > 0.9 * len(values):
            return _IDS
    return _MEASUREMENT


def _are_packed_dates(values: np.ndarray, words: str) -> bool:
    """20240131, or seconds or milliseconds since 1970."""
    values = values[~np.isnan(values)]
    low, high = values.min(), values.max()
    if low > 19e6 and high < 21e6:
        month, day = np.divmod(values % 10_000, 100)
        return bool(((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())
    recent = any(low > 1.1 * unit and high < 2.2 * unit for unit in (1e9, 1e12))
    return recent and bool({"time", "ts"} & set(words.split()) or (np.diff(values) >= 0).all())
