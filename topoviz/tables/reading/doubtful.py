"""Columns that hold more than plain numbers: spelled numbers, stray words, codes, or simply text."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from topoviz._util.wording import count, listed, quoted
from topoviz.errors import InputError
from topoviz.tables.reading.numbers import (
    BOUND,
    FOOTNOTE,
    MISSING_NUMBER,
    MISSING_TEXT,
    Spelled,
    is_among,
    mask,
    matches,
    may_be_spelled,
)
from topoviz.tables.reading.options import ReadOptions

EXACT_INTEGERS = 2**53


@dataclass
class Findings:
    """What is known of each column, by position. Bands of columns fill it in side by side."""

    names: list[str]
    values: np.ndarray  # (columns, rows)
    text: dict[int, pa.Array] = field(default_factory=dict)
    respelled: set[int] = field(default_factory=set)  # numbers that writing their values wouldn't give back
    remarks: dict[int, str] = field(default_factory=dict)  # each about one column
    shared_remarks: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    def notices(self) -> list[str]:
        own = [f"{quoted(self.names[column])}: {remark}" for column, remark in sorted(self.remarks.items())]
        if len(own) > 6:
            others = [self.names[column] for column in sorted(self.remarks)[5:]]
            own[5:] = [f"Words among the numbers also in {listed(others)}."]
        return own + [
            f"{remark}: {listed([self.names[column] for column in sorted(columns)])}."
            for remark, columns in sorted(self.shared_remarks.items())
        ]


def are_codes(cells: pa.Array, values: np.ndarray) -> np.ndarray:
    """Digits that a number would not give back: 00123, or more of them than a float holds."""
    padded = mask(pc.starts_with(cells, "0")).reshape(values.shape) & (values >= 1)
    suspect = padded | (np.abs(values) >= EXACT_INTEGERS)
    return suspect & mask(pc.ascii_is_decimal(cells)).reshape(values.shape) if suspect.any() else suspect


def type_doubtful(
    cells: pa.Array, odd: np.ndarray, columns: list[int], found: Findings, options: ReadOptions
) -> None:
    """`cells` holds the columns one after the other, and `odd` marks those that aren't plain or missing.

    A pattern costs more to compile than to run on a short column, so each runs once, on all of them.
    """
    cells, shape = pc.utf8_trim_whitespace(cells), (len(columns), found.values.shape[1])
    present = ~is_among(cells, [*MISSING_NUMBER, *options.missing]).reshape(shape)
    spelled = _spell(cells, odd.reshape(shape), found.values[columns])
    coded = are_codes(cells, spelled.values("."))
    text = _tidy_text(cells, shape, options.missing)

    for row, column in enumerate(columns):
        own = slice(row * shape[1], (row + 1) * shape[1])
        kind = options.kinds.get(found.names[column])
        numbers = spelled[row][present[row]]
        if (
            kind is None
            and coded[row].any()
            and numbers.is_number.mean() > 0.5
            and not (numbers.with_point % 1 > 0).any()
        ):
            found.shared_remarks["Kept as text, for their leading zeros or many digits"].append(column)
            kind = "text"
        values = (
            None
            if kind == "text"
            else _numbers(numbers, cells[own].filter(present[row]), column, found, options)
        )
        if values is None:
            found.text[column] = text[own]
        else:
            found.values[column, present[row]] = values
    found.respelled.update(columns)


def _spell(cells: pa.Array, odd: np.ndarray, plain: np.ndarray) -> Spelled:
    """Both readings of each cell. Plain ones are read again only beside others with separators or units."""
    spelled = Spelled(plain, plain.copy(), np.full(plain.shape, "", object))
    candidates = odd.copy()
    candidates[odd] = may_be_spelled(cells.filter(odd.ravel()))
    candidates |= np.isfinite(plain) & candidates.any(axis=1, keepdims=True)
    if candidates.any():
        encoded = cells.filter(candidates.ravel()).dictionary_encode()
        read = Spelled.of(encoded.dictionary)[encoded.indices.to_numpy()]
        spelled.with_point[candidates] = read.with_point
        spelled.with_comma[candidates] = read.with_comma
        spelled.units[candidates] = read.units
    return spelled


def _numbers(
    spelled: Spelled, cells: pa.Array, column: int, found: Findings, options: ReadOptions
) -> np.ndarray | None:
    """The values of a column's cells that aren't missing, or None if it is a column of text."""
    forced = options.kinds.get(found.names[column]) == "number"
    n_numbers = spelled.is_number.sum()
    if not forced and n_numbers <= 0.3 * len(cells):
        return None
    decimal, unit = spelled.decimal or options.decimal or ".", _usual_unit(spelled)
    values = np.where((spelled.units == "") | (spelled.units == unit), spelled.values(decimal), np.nan)

    if (stray := np.isnan(values)).any():
        words = cells.filter(stray).unique()
        strays = f"{count(int(stray.sum()), 'value')} ({listed(words.to_pylist())})"
        few = stray.sum() <= max(0.1 * len(cells), len(cells) > 3)
        # A word or two, such as "refused" or "<LOD", may be frequent among real measurements.
        recurring = (~matches(words, BOUND)).sum() <= 3 and len(pd.unique(values[~stray])) >= 10
        if not (forced or few or recurring):
            if n_numbers > len(cells) / 2:
                found.remarks[column] = f"kept as text, as {strays} can't be read like the rest."
            return None
        found.remarks[column] = f"read as numbers; {strays} counted as missing."
    if matches(cells, FOOTNOTE).any():
        found.shared_remarks["Read as numbers, without their footnote marks"].append(column)
    if unit:
        found.shared_remarks[f"Read as numbers, without the {quoted(unit)}"].append(column)
    if not spelled.decimal and spelled.is_ambiguous.any():
        example = cells[spelled.is_ambiguous.argmax()].as_py()
        if options.decimal is None and "," in example and options.delimiter != ",":
            raise InputError(ambiguity(example, found.names[column]))
        if decimal not in example:
            separator = "commas" if decimal == "." else "points"
            found.shared_remarks[f"Read with {separator} between thousands"].append(column)
    return values


def ambiguity(example: str, name: str) -> str:
    return (
        f"{quoted(example)} in column {quoted(name)} may have a decimal mark or a thousands separator, and "
        "nothing else in the file tells which. Choose the decimal mark (point or comma)."
    )


def _usual_unit(spelled: Spelled) -> str:
    """The unit that a column is in. Cells in another one can't be compared, and become strays."""
    units = spelled.units[spelled.is_number]
    for unit, times in Counter(units[units != ""]).most_common(1):
        money = not re.search(r"[%‰]|[^\W\d]", unit)  # often typed in only some of the cells
        if money or times > len(units) / 2:
            return unit
    return ""


def _tidy_text(cells: pa.Array, shape: tuple[int, int], codes: tuple[str, ...]) -> pa.Array:
    """The same word is the same text, however a system stores its accents and spaces."""
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        cells = pc.replace_substring(pc.utf8_normalize(cells, "NFC"), "\xa0", " ")
    missing = is_among(cells, [*MISSING_TEXT, *codes]).reshape(shape)
    if "NA" not in codes and (na := is_among(cells, ["NA"]).reshape(shape)).any():
        # Among pairs of capitals that aren't genotypes, it is Namibia or North America.
        pairs = (matches(cells, "^[A-Z][A-Z]$").reshape(shape) | missing).all(axis=1)
        for row in np.flatnonzero(pairs & na.any(axis=1)):
            others = cells.slice(row * shape[1], shape[1]).filter(~missing[row]).unique().to_pylist()
            if len(others) > 2 and set("".join(others)) - set("ACGT"):
                missing[row] &= ~na[row]
    return pc.if_else(missing.ravel(), None, cells)
