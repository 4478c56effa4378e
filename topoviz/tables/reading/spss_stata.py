"""SPSS and Stata files, through ReadStat: codes with value labels, and codes for no answer."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd
import pyreadstat

from topoviz import limits
from topoviz._util.wording import listed
from topoviz.tables.reading.declarations import TypedTable, declare, preview_rows
from topoviz.tables.reading.numbers import NO_ANSWER
from topoviz.tables.reading.options import ReadOptions
from topoviz.tables.typed import as_table, unique_names


def read_spss(path: Path, options: ReadOptions, most_cells: int | None) -> TypedTable:
    return _read(pyreadstat.read_sav, path, options, most_cells, user_missing=True)


def read_stata(path: Path, options: ReadOptions, most_cells: int | None) -> TypedTable:
    return _read(pyreadstat.read_dta, path, options, most_cells)  # .a to .z arrive as missing


def _read(read: Any, path: Path, options: ReadOptions, most_cells: int | None, **own: bool) -> TypedTable:
    _, meta = read(path, metadataonly=True, encoding=options.encoding)
    limits.check_shape(meta.number_rows or 1, meta.number_columns)
    # The library sets memory aside for the rows that the header claims, and a row takes at least a byte.
    if not _is_zlib_packed(path) and (meta.number_rows or 0) > path.stat().st_size:
        raise ValueError("it declares more rows than it can hold")
    rows = preview_rows(most_cells, meta.number_columns)
    partial = rows is not None and (meta.number_rows or 0) > rows
    frame, meta = read(path, row_limit=rows if partial else 0, encoding=options.encoding, **own)
    limits.check_shape(*frame.shape)

    columns, written, orders, coded, worded = {}, {}, {}, [], []
    label_sets = Counter(tuple(labels.items()) for labels in meta.variable_value_labels.values())
    for name, column in frame.items():
        labels = meta.variable_value_labels.get(name, {})
        no_value = _missing_codes(column, labels, meta.missing_ranges.get(name, []))
        answers = column.mask(no_value | (column == ""))
        if _is_category(answers, labels):
            # Two codes with one label stay two levels.
            words = dict(zip(labels, unique_names(labels.values()), strict=True))
            answers, column = answers.map(words).astype("str"), column.map(words).fillna(_text(column))
            worded.append(name)
            # Questions that share their labels are a rating scale, unless the file says otherwise.
            measure, shared = meta.variable_measure.get(name), label_sets[tuple(labels.items())] >= 3
            ordered = measure == "ordinal" or (shared and measure != "nominal")
            if ordered and len(present := set(answers.dropna())) > 2:
                orders[name] = [words[code] for code in sorted(words, key=_rank) if words[code] in present]
        if no_value.any():
            written[name] = _text(column)
            coded.append(name)
        columns[name] = answers
    table = as_table(pd.DataFrame(columns))
    declare(table, {}, orders)
    notices = [f"Codes are given as their value labels in {listed(worded)}."] * bool(worded)
    notices += [f"The file's codes for no answer count as missing in {listed(coded)}."] * bool(coded)
    return TypedTable(table, written, notices, partial)


def _is_zlib_packed(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"$FL3"


def _missing_codes(column: pd.Series, labels: dict[Any, str], ranges: list[dict[str, Any]]) -> pd.Series:
    """Those that the file declares, and those that it labels as "Refused" or the like."""
    found = column.isin([code for code, label in labels.items() if re.match(NO_ANSWER, label)])
    for codes in ranges:
        found |= column.between(codes["lo"], codes["hi"])
    return found


def _is_category(answers: pd.Series, labels: dict[Any, str]) -> bool:
    """Every code has a label. A scale that labels only its ends, or labels 3 as "3", stays numbers."""
    codes = answers.dropna().unique() if labels else []
    return (
        len(codes) > 0
        and all(code in labels for code in codes)
        and not any(labels[code].strip().isdecimal() for code in codes)
    )


def _rank(code: float | str) -> tuple[bool, float | str]:
    return isinstance(code, str), code


def _text(column: pd.Series) -> pd.Series:
    text = column.astype("str").fillna("")
    return text.str.removesuffix(".0") if column.dtype.kind == "f" else text
