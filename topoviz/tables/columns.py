"""Columns of text become columns of numbers, or stay text."""

import re
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from topoviz.errors import InputError
from topoviz.tables.grid import flatten
from topoviz.tables.numbers import (
    MISSING_NUMBER,
    MISSING_TEXT,
    Spelled,
    is_among,
    likely_codes,
    mask,
    plain_numbers,
)
from topoviz.tables.options import ReadOptions
from topoviz.tables.wording import count, listed, quoted

_BAND_CELLS = 500_000
_EXACT_INTEGERS = 2**53
# Up to this size every cell's spelling is kept. Past it, plain numbers are written anew from their values.
_SPELLING_KEPT_CELLS, _SPELLING_KEPT_COLUMNS = 2_000_000, 5_000
_GLANCE = 1000


@dataclass
class _Findings:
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


def type_columns(
    columns: list[pa.ChunkedArray], names: list[str], options: ReadOptions
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """The typed table, the cells as written, and notices."""
    n_rows = len(columns[0])
    found = _Findings(names, np.empty((len(columns), n_rows)))
    step = max(1, _BAND_CELLS // n_rows)
    with ThreadPoolExecutor(min(4, pa.cpu_count())) as pool:  # Arrow's functions release the GIL
        starts = range(0, len(columns), step)
        whole = np.concatenate(
            list(pool.map(lambda at: _type_band(columns[at : at + step], at, found, options), starts))
        )
    keep_all = n_rows * len(columns) <= _SPELLING_KEPT_CELLS and len(columns) <= _SPELLING_KEPT_COLUMNS
    spelled = range(len(columns)) if keep_all else sorted({*found.text, *found.respelled})
    written = _text_frame({names[column]: columns[column] for column in spelled}, n_rows)
    columns.clear()  # the text is the larger part by far, and goes before the numbers are copied
    pa.default_memory_pool().release_unused()
    return _assemble(found, whole), written, found.notices()


def _text_frame(columns: dict[str, pa.Array], n_rows: int) -> pd.DataFrame:
    arrays = {
        name: pd.arrays.ArrowStringArray(cells, dtype=pd.StringDtype("pyarrow", np.nan))
        for name, cells in columns.items()
    }
    return pd.DataFrame(arrays, index=pd.RangeIndex(n_rows), copy=False)


def _assemble(found: _Findings, whole: np.ndarray) -> pd.DataFrame:
    names, n_rows = pd.Index(found.names), found.values.shape[1]
    numeric = ~np.isin(np.arange(len(names)), list(found.text))
    parts = [_text_frame({found.names[column]: cells for column, cells in found.text.items()}, n_rows)]
    for chosen, dtype in ((numeric & ~whole, np.float64), (numeric & whole, np.int64)):
        block = found.values if chosen.all() else found.values[chosen]
        parts.append(pd.DataFrame(block.astype(dtype, copy=False).T, columns=names[chosen], copy=False))
    return pd.concat(parts, axis=1).reindex(columns=names)


def _type_band(
    columns: list[pa.ChunkedArray], start: int, found: _Findings, options: ReadOptions
) -> np.ndarray:
    """Fill in the findings for some columns, and tell which hold only whole numbers."""
    cells, n_rows, decimal = flatten(columns), len(columns[0]), options.decimal or "."
    values = found.values[start : start + len(columns)]
    plain, odd = plain_numbers(cells, decimal, [*MISSING_NUMBER, *options.missing])
    values[:] = plain.reshape(values.shape)
    gaps = np.isnan(values)
    doubtful = odd.reshape(values.shape).any(axis=1) | gaps.all(axis=1)
    if ((values == np.rint(values)) | gaps).all(axis=1).any():
        doubtful |= _are_codes(cells, values).any(axis=1)
    if gaps.any():
        marked = gaps & mask(pc.not_equal(cells, "")).reshape(values.shape)
        found.respelled.update((start + np.flatnonzero(marked.any(axis=1))).tolist())

    for offset, name in enumerate(found.names[start : start + len(columns)]):
        if doubtful[offset] or name in options.kinds:
            _type_column(cells.slice(offset * n_rows, n_rows), start + offset, found, options)
    if options.missing:
        codes = Spelled.of(pa.array(options.missing)).values(decimal)
        coded = np.isin(values, codes)
        values[coded] = np.nan
        found.respelled.update((start + np.flatnonzero(coded.any(axis=1))).tolist())
    for offset, code in likely_codes(values):
        if start + offset not in found.text:
            remark = (
                f"{code:g} is used as a number but looks like a code for missing values, which you can name"
            )
            found.shared_remarks[remark].append(start + offset)
    if decimal == ",":
        found.respelled.update(range(start, start + len(columns)))
    return ((values == np.rint(values)) & (np.abs(values) < _EXACT_INTEGERS)).all(axis=1)


def _are_codes(cells: pa.Array, values: np.ndarray) -> np.ndarray:
    """Digits that a number would not give back: 00123, or more of them than a float holds."""
    padded = mask(pc.starts_with(cells, "0")).reshape(values.shape) & (values >= 1)
    suspect = padded | (np.abs(values) >= _EXACT_INTEGERS)
    return suspect & mask(pc.ascii_is_decimal(cells)).reshape(values.shape) if suspect.any() else suspect


def _type_column(cells: pa.Array, column: int, found: _Findings, options: ReadOptions) -> None:
    cells = pc.utf8_trim_whitespace(cells)
    kind = options.kinds.get(found.names[column])
    if kind == "text" or not _read_numbers(cells, column, found, options, forced=kind == "number"):
        found.text[column] = _tidy_text(cells, options.missing)
    found.respelled.add(column)


def _read_numbers(cells: pa.Array, column: int, found: _Findings, options: ReadOptions, forced: bool) -> bool:
    """Read a column as numbers, if that is what it holds."""
    present = ~is_among(cells, [*MISSING_NUMBER, *options.missing])
    cells = cells.filter(present)
    if not len(cells):
        return forced
    glance = cells.take(np.arange(0, len(cells), max(1, len(cells) // _GLANCE)))
    if not forced and Spelled.of(glance).is_number.mean() < 0.3:
        return False
    encoded = cells.dictionary_encode()
    distinct, codes = encoded.dictionary, encoded.indices.to_numpy()
    times = np.bincount(codes)

    spelled = Spelled.of(distinct)
    decimal = spelled.decimal or options.decimal or "."
    values = spelled.values(decimal)
    unit = _usual_unit(spelled, times)
    values[~is_among(spelled.units, ["", unit])] = np.nan
    values = np.where(np.isnan(values), plain_numbers(distinct, ".", [])[0], values)  # infinities
    stray = np.isnan(values)
    n_strays = int(times[stray].sum())
    strays = f"{count(n_strays, 'value')} ({listed(distinct.filter(stray).slice(0, 1000).to_pylist())})"
    if not forced:
        if _are_codes(distinct, values).any() and (values[~stray] % 1 == 0).all():
            found.shared_remarks["Kept as text, for their leading zeros or many digits"].append(column)
            return False
        few = n_strays <= max(0.1 * len(cells), len(cells) > 3)
        # A word or two, such as "refused" or "<LOD", may be frequent among real measurements.
        recurring = stray.sum() <= 3 and (~stray).sum() >= 10
        if not (few or recurring) or stray.all():
            if times[spelled.is_number].sum() > len(cells) / 2:
                found.remarks[column] = (
                    f"kept as text, as it has {strays} that can't be read as numbers in one unit."
                )
            return False

    if n_strays:
        found.remarks[column] = f"read as numbers; {strays} counted as missing."
    if unit:
        found.shared_remarks[f"Read as numbers, without the {quoted(unit)}"].append(column)
    if spelled.is_ambiguous.any() and not spelled.decimal:
        example = distinct.filter(spelled.is_ambiguous)[0].as_py()
        if options.decimal is None and "," in example and options.delimiter != ",":
            raise InputError(ambiguity(example, found.names[column]))
        if decimal not in example:
            found.shared_remarks[
                f"Read with {quoted(',' if decimal == '.' else '.')} between thousands"
            ].append(column)
    found.values[column, present] = values[codes]
    return True


def ambiguity(example: str, name: str) -> str:
    return (
        f"{quoted(example)} in column {quoted(name)} may have a decimal mark or a thousands separator, and "
        "nothing else in the file tells which. Choose the decimal mark (point or comma)."
    )


def _usual_unit(spelled: Spelled, times: np.ndarray) -> str:
    """The unit that a column is in. Cells in another one can't be compared, and become strays."""
    units = (
        pd.Series(times[spelled.is_number])
        .groupby(spelled.units.filter(spelled.is_number).to_numpy(False))
        .sum()
    )
    named = units.drop("", errors="ignore")
    if named.empty:
        return ""
    unit = str(named.idxmax())
    money = not re.search(r"[%‰]|[^\W\d]", unit)
    return unit if money or named[unit] > units.sum() / 2 else ""


def _tidy_text(cells: pa.Array, codes: tuple[str, ...]) -> pa.Array:
    """The same word is the same text, however a system stores its accents and spaces."""
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        cells = pc.replace_substring(pc.utf8_normalize(cells, "NFC"), "\xa0", " ")
    marks = [*MISSING_TEXT, *codes]
    others = cells.filter(~is_among(cells, marks)).slice(0, _GLANCE)
    if len(pc.unique(others)) > 2 and pc.all(pc.match_substring_regex(others, "^[A-Z]{2}$")).as_py():
        marks.remove("NA")  # Namibia, or North America
    return pc.if_else(is_among(cells, marks), None, cells)
