"""Rows that sum up other rows, below the table or inside it. Labels suggest it, and values tell."""

from itertools import pairwise

import numpy as np
import pyarrow as pa

from topoviz._util.wording import count, listed
from topoviz.tables.reading.grid import Grid, flatten
from topoviz.tables.reading.numbers import Spelled, matches
from topoviz.tables.reading.options import OptionNotice

TOTALS = (
    r"(grand |sub[- ]?|sous-|zwischen|gesamt|teil)?"
    r"(totals?|totale|totaal|totaux|sum|summe|suma|somme|gesamt|insgesamt|ergebnis|итого|всего|合计|合計|小计|小計)"
)
_LABEL = rf"(?i)(^|[^\pL\d])({TOTALS}|average|mean)($|[^\pL\d])"
_LABEL_COLUMNS, _ROWS_SEARCHED, _TOTALS_CHECKED, _CELLS_CHECKED = 5, 100_000, 200, 200_000


def leave_out_subtotals(grid: Grid, keep: bool) -> list[str]:
    """Drop the rows that are labelled as totals and add up. Gives notices."""
    starts = [(column, column.slice(0, _ROWS_SEARCHED)) for column in grid.columns[:_LABEL_COLUMNS]]
    columns = [column for column, start in starts if _may_hold_letters(start) and _labelled(start).any()]
    if not columns:
        return []
    labels = np.array([_labelled(column) for column in columns])
    rows = np.flatnonzero(labels.any(axis=0))
    # Past the first totals, the rest are taken to be like them.
    end = min(_ROWS_SEARCHED, rows[_TOTALS_CHECKED] if len(rows) > _TOTALS_CHECKED else len(grid))
    sample = [column.slice(0, end) for column in grid.columns[: max(8, _CELLS_CHECKED // end)]]
    spelled = Spelled.of(flatten(sample))
    values = spelled.values(spelled.decimal or ".").reshape(len(sample), -1).T
    sums = _sum_up_blocks(values, rows[rows < end])
    if keep or sums.mean() < 0.5:
        bare = int(matches(grid.columns[0].take(rows), rf"(?i)^\s*{TOTALS}\W*$").sum())
        said = f"Kept as data, though labelled as a total: {count(bare, 'row')} inside the table."
        return [said] if bare else []
    rows = np.delete(rows, np.flatnonzero(~sums))
    names = [columns[labels[:, row].argmax()][row].as_py() for row in rows[:3]]
    grid.keep(np.delete(np.arange(len(grid)), rows))
    said = f"Left out {count(len(rows), 'subtotal')}, such as {listed(list(dict.fromkeys(names)))}."
    return [OptionNotice.of("keep_totals", said)]


def _may_hold_letters(column: pa.ChunkedArray) -> bool:
    """A look at the bytes, which spares columns of numbers the pattern."""
    return any(
        np.frombuffer(c.buffers()[2] or b"", np.uint8).max(initial=0) >= ord("A") for c in column.chunks
    )


def _labelled(column: pa.ChunkedArray) -> np.ndarray:
    return matches(column, _LABEL)


def _sum_up_blocks(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Which of these rows sum up the block of rows above them, or the one below."""
    edges = [-1, *rows, len(values)]
    blocks = [values[start + 1 : end] for start, end in pairwise(edges)]
    found = np.array([_sums_up(values[row], *blocks[at : at + 2]) for at, row in enumerate(rows)])
    # A total of totals stands right beside one of them.
    for at in (*range(1, len(rows)), *range(len(rows) - 1, 0, -1)):
        if not len(blocks[at]):
            found[at - 1 : at + 1] = found[at - 1 : at + 1].any()
    return found


def _sums_up(row: np.ndarray, *blocks: np.ndarray) -> bool:
    for block in blocks:
        counts = np.isfinite(block).sum(axis=0)
        given = np.isfinite(row) & (row != 0) & (counts > 0)
        if not given.any():
            continue
        sums, size = np.nansum(block[:, given], axis=0), len(block)
        # A total may be stale or rounded. Over many rows, nothing else comes anywhere near the sum.
        summed = np.isclose(row[given], sums, rtol=0.01 if size < 5 else 0.25, atol=0)
        averaged = np.isclose(row[given], sums / counts[given], rtol=0.002, atol=0.006)
        if summed.mean() >= 0.5 or (summed | averaged).all():
            return True
    return False


def adds_up(values: np.ndarray, least_columns: int) -> bool:
    """Whether the last row is the sum of those above, too often for chance."""
    sums, given = np.nansum(values[:-1], axis=0), ~np.isnan(values[-1])
    telling = (values[-1] != 0) & (np.count_nonzero(np.nan_to_num(values[:-1]), axis=0) > 3)
    agree = np.isclose(values[-1], sums, rtol=1e-3, atol=0) & telling
    return bool(agree.sum() >= least_columns and agree.sum() > 0.7 * given.sum())


def is_about_the_sum(values: np.ndarray, n_rows: int) -> bool:
    """The same for a long table, judged by its last rows."""
    given = ~np.isnan(values[-1])
    expected = np.abs(np.nan_to_num(values[:-1, given]).mean(axis=0)) * n_rows
    return bool((np.abs(values[-1, given]) > expected / 4).sum() > given.sum() / 2)


def summarises(values: np.ndarray) -> bool:
    """Whether the last row is a statistic of those above, which may end in other statistics."""
    given = ~np.isnan(values[-1]) & (np.isfinite(values[:-1]).sum(axis=0) > 1)
    for n_rows in range(len(values) - 1, max(1, len(values) - 7), -1):
        columns = [column[np.isfinite(column)] for column in values[:n_rows, given].T]
        for statistic in (np.sum, np.mean, np.median, np.min, np.max, len, lambda x: np.std(x, ddof=1)):
            found = [statistic(column) if len(column) > 1 else np.nan for column in columns]
            if given.any() and np.isclose(values[-1, given], found, rtol=0.01, atol=0.006).all():
                return True
    return False
