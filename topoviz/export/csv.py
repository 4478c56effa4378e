"""CSV in which no text can become a spreadsheet formula, written a block at a time on all cores."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from topoviz._compute.parallel import THREADS, in_pieces
from topoviz.analysis.data import columns_by_type
from topoviz.tables.results import FORMULA_START

_BLOCK_CELLS = 400_000
_FORMULA = f"^{FORMULA_START}"
# A signed number as people write it, or a dash for "no value": a spreadsheet runs neither.
_HARMLESS = r"^ *([-+][\p{Sc}\pZ]*[\d.,'’\pZ]*\d[.,]?([eE][-+]?\d+)?[\p{Sc}\pZ%]*|-+|\+) *$"
_NEEDS_QUOTES = '[",;\t\r\n]'


def csv_blocks(table: pd.DataFrame, decimal: str = ".") -> Iterator[bytes]:
    """With decimal commas the fields are parted by semicolons, as spreadsheets in those countries expect."""
    delimiter = ";" if decimal == "," else ","
    alike = columns_by_type(table)
    parts = [table.iloc[:, positions] for positions in alike.values()]
    place = np.argsort(np.concatenate(list(alike.values())))  # of each column among those of the parts

    header = pa.array(table.columns.tolist(), pa.large_string())
    if not _is_ascii(header) or not all(
        _is_ascii(_values(part)) for part in parts if not _holds_numbers(part)
    ):
        yield "\ufeff".encode()  # without this mark Excel garbles accents
    yield _joined(_cells(header, decimal), len(header), delimiter)

    def block(first: int, start: int, stop: int) -> bytes:
        cells = [
            _cells(_values(part.iloc[first + start : first + stop]).combine_chunks(), decimal)
            for part in parts
        ]
        by_row = place * (stop - start) + np.arange(stop - start)[:, None]
        return _joined(pa.concat_arrays(cells).take(by_row.ravel()), len(place), delimiter)

    step = max(_BLOCK_CELLS // len(place), 25)
    for first in range(0, len(table), step * THREADS):
        yield from in_pieces(partial(block, first), min(step * THREADS, len(table) - first), step)


def _values(part: pd.DataFrame) -> pa.ChunkedArray:
    """Columns of one type, end to end."""
    if _holds_numbers(part):
        return pa.chunked_array([pa.array(part.to_numpy().ravel("F"), from_pandas=True)])
    columns = pa.Table.from_pandas(part, preserve_index=False, nthreads=1).columns
    return pa.chunked_array([chunk for column in columns for chunk in column.chunks], columns[0].type)


def _joined(cells: pa.Array, each_line: int, delimiter: str) -> bytes:
    for each, separator in ((each_line, delimiter), (len(cells) // each_line, "\n")):
        lists = pa.LargeListArray.from_arrays(np.arange(0, len(cells) + 1, each), cells)
        cells = pc.binary_join(lists, _text(separator))
    return cells[0].as_buffer().to_pybytes() + b"\n"


def _cells(values: pa.Array, decimal: str) -> pa.Array:
    cells = values.cast(pa.large_string()).fill_null("")
    if pa.types.is_primitive(values.type):
        return cells if decimal == "." else pc.replace_substring(cells, ".", decimal)
    risky = pc.match_substring_regex(cells, _FORMULA)
    if risky.true_count:
        risky = pc.and_not(risky, pc.match_substring_regex(cells, _HARMLESS))
        cells = pc.if_else(risky, _wrapped(cells, "'", ""), cells)
    special = pc.match_substring_regex(
        cells, _NEEDS_QUOTES.replace(",", "") if decimal == "," else _NEEDS_QUOTES
    )
    if special.true_count:
        cells = pc.if_else(special, _wrapped(pc.replace_substring(cells, '"', '""'), '"', '"'), cells)
    return cells


def _wrapped(cells: pa.Array, before: str, after: str) -> pa.Array:
    return pc.binary_join_element_wise(_text(before), cells, _text(after), _text(""))


def _text(value: str) -> pa.Scalar:
    return pa.scalar(value, pa.large_string())


def _holds_numbers(part: pd.DataFrame) -> bool:
    return part.iloc[:, 0].dtype.kind in "iuf"


def _is_ascii(texts: pa.Array | pa.ChunkedArray) -> bool:
    return bool(pc.all(pc.string_is_ascii(texts), min_count=0).as_py())
