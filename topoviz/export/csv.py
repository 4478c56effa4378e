"""CSV in which no text can become a spreadsheet formula, written a block at a time on all cores."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topoviz.parallel import THREADS, in_pieces

_BLOCK_CELLS = 400_000
_FORMULA = r"^(\s*[-+=@]|[\t\r])"
# A signed number as people write it, or a dash for "no value": a spreadsheet runs neither.
_HARMLESS = r"^ *([-+][\p{Sc}\pZ]*[\d.,'’\pZ]*\d[.,]?([eE][-+]?\d+)?[\p{Sc}\pZ%]*|-+|\+) *$"
_NEEDS_QUOTES = '[",;\t\r\n]'

Column = pa.Array | pa.ChunkedArray


def csv_blocks(names: Sequence[str], columns: Sequence[Column], decimal: str = ".") -> Iterator[bytes]:
    """With decimal commas the fields are parted by semicolons, as spreadsheets in those countries expect."""
    delimiter = ";" if decimal == "," else ","
    header = pa.array(names, pa.large_string())
    texts = [column.dictionary if pa.types.is_dictionary(column.type) else column for column in columns]
    if not all(_is_ascii(column) for column in [header, *texts] if not _is_number(column)):
        yield "\ufeff".encode()  # without this mark Excel garbles accents
    yield (delimiter.join(_cells(header, decimal).to_pylist()) + "\n").encode()

    n_rows, step = len(columns[0]), max(_BLOCK_CELLS // len(columns), 200)
    for first in range(0, n_rows, step * THREADS):

        def block(start: int, stop: int, first: int = first) -> bytes:
            return _lines([column[first + start : first + stop] for column in columns], delimiter, decimal)

        yield from in_pieces(block, min(step * THREADS, n_rows - first), step)


def _lines(columns: list[Column], delimiter: str, decimal: str) -> bytes:
    """Columns of one type are formatted in one call, so 50,000 columns cost no more than a tall table."""
    n_rows = len(columns[0])
    alike: dict[pa.DataType, list[int]] = {}
    for position, column in enumerate(columns):
        alike.setdefault(column.type, []).append(position)
    parts = [_cells(_joined([columns[at] for at in positions]), decimal) for positions in alike.values()]
    place = np.argsort(np.concatenate(list(alike.values())))
    by_row = pa.concat_arrays(parts).take((place * n_rows + np.arange(n_rows)[:, None]).ravel())
    lines = _join(by_row, len(columns), delimiter)
    return _join(lines, n_rows, "\n")[0].as_buffer().to_pybytes() + b"\n"


def _joined(columns: list[Column]) -> pa.Array:
    return pa.chunked_array(
        [chunk for one in columns for chunk in getattr(one, "chunks", [one])]
    ).combine_chunks()


def _join(cells: pa.Array, each: int, separator: str) -> pa.Array:
    lists = pa.LargeListArray.from_arrays(np.arange(0, len(cells) + 1, each), cells)
    return pc.binary_join(lists, _text(separator))


def _cells(values: pa.Array, decimal: str) -> pa.Array:
    if pa.types.is_dictionary(values.type):
        return _cells(values.dictionary, decimal).take(values.indices).fill_null("")
    cells = values.cast(pa.large_string()).fill_null("")
    if _is_number(values):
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


def _is_number(column: Column) -> bool:
    return bool(pa.types.is_integer(column.type) or pa.types.is_floating(column.type))


def _is_ascii(column: Column) -> bool:
    return bool(pc.all(pc.string_is_ascii(column), min_count=0).as_py())
