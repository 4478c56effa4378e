"""Cells of text, as every format gives them: first row by row, then column by column."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topoviz import limits

_BATCH_CELLS = 1_000_000


class Record(NamedTuple):
    line: int  # where it starts in the file, from 1
    cells: list[str]


class RaggedRow(NamedTuple):
    line: int
    length: int


@dataclass
class Grid:
    columns: list[pa.ChunkedArray]
    ragged: dict[int, RaggedRow] = field(default_factory=dict)  # rows with too few or too many cells
    squeezed: int = 0  # rows that fitted once doubled delimiters counted as one
    partial: bool = False  # the file has more rows

    def __len__(self) -> int:
        return len(self.columns[0])

    def rows(self, positions: Iterable[int], n_columns: int) -> list[list[str]]:
        wanted = pa.array(positions, pa.int64())
        columns = [column.take(wanted).to_pylist() for column in self.columns[:n_columns]]
        return [list(row) for row in zip(*columns, strict=True)]

    def matching(self, cells: list[str]) -> np.ndarray:
        """The rows that hold just these cells. Few get past the first column, so this is quick."""
        found = np.arange(len(self))
        for column, cell in zip(self.columns, cells, strict=True):
            if not len(found):
                break
            candidates = column if len(found) == len(self) else column.take(found)
            found = found[pc.equal(pc.utf8_trim_whitespace(candidates), cell.strip()).to_numpy()]
        return found

    def keep(self, rows: np.ndarray) -> None:
        if len(rows) == len(self):
            return
        unbroken = len(rows) and rows[-1] - rows[0] == len(rows) - 1
        for position, column in enumerate(self.columns):
            self.columns[position] = column.slice(rows[0], len(rows)) if unbroken else column.take(rows)
        kept = np.isin(list(self.ragged), rows)
        self.ragged = {row: m for (row, m), keep in zip(self.ragged.items(), kept, strict=True) if keep}


def flatten(columns: list[pa.ChunkedArray]) -> pa.Array:
    """One column after the other."""
    return pa.concat_arrays([chunk for column in columns for chunk in column.chunks])


def split_rows(cells: pa.Array, width: int) -> list[pa.Array]:
    """The columns of cells that are listed row after row."""
    height = len(cells) // width
    turned = cells.take(np.arange(len(cells)).reshape(height, width).T.ravel())
    return [turned.slice(column * height, height) for column in range(width)]


def collect(records: Iterator[Record], width: int) -> Grid:
    """Rows of any length as a grid of this width. Those that had to be padded or cut are noted."""
    grid, n_rows = Grid([]), 0
    batches: list[list[pa.Array]] = []
    while True:
        flat: list[str] = []
        for line, cells in islice(records, max(1, _BATCH_CELLS // width)):
            flat += cells if len(cells) == width else _fit(Record(line, cells), width, grid, n_rows)
            n_rows += 1
        limits.check_shape(n_rows, width)
        if flat or not batches:
            batches.append(split_rows(pa.array(flat, pa.large_string()), width))
        if not flat:
            grid.columns = [pa.chunked_array(chunks) for chunks in zip(*batches, strict=True)]
            return grid


def _fit(record: Record, width: int, grid: Grid, row: int) -> list[str]:
    line, cells = record
    filled = [cell for cell in cells if cell.strip()]
    if not filled or (len(cells) < width and cells[0].startswith("#")):
        return [""] * width
    if len(cells) > width and not "".join(cells[width:]).strip():
        return cells[:width]
    if len(filled) == width:
        grid.squeezed += 1
        return filled
    grid.ragged[row] = RaggedRow(line, len(cells))
    return (cells + [""] * width)[:width]
