"""Which rows below the header are data: not the empty ones, repeats of the header, totals or notes."""

import re

import numpy as np

from topoviz.errors import InputError
from topoviz.tables.grid import Grid
from topoviz.tables.numbers import bare_values, matches
from topoviz.tables.options import WHITESPACE, ReadOptions
from topoviz.tables.wording import count, quoted

_LAST_ROWS = 100
_COLUMNS_LOOKED_AT = 200
_TOTALS = r"(grand |sub-?|overall )?(totals?|totale|totaal|totaux|sum|summe|suma|somme|gesamt|insgesamt|итого|合计|合計)"
_SUMMARY = re.compile(
    rf"(?i)({_TOTALS}( général| general| result)?|gesamtergebnis|mean|average|median|moyenne|mittelwert|"
    r"sd|std|st\.? ?dev|min|max|minimum|maximum|count|overall|all)\W*"
)
_NOTE = re.compile(
    r"(?i)[*#©†`(\[]|(sources?|notes?|quelle|fuente|last updated|generated|exported|end of)\b|(\S+ ){6}"
)


def keep_data_rows(grid: Grid, names: list[str], options: ReadOptions) -> tuple[int, list[str]]:
    """Drop the other rows from the grid. Gives the number of footer rows, and notices."""
    empty = grid.matching([""] * len(names))
    repeats = grid.matching(names) if any(names) else empty[:0]
    is_data = np.ones(len(grid), bool)
    is_data[empty] = is_data[repeats] = False
    rows = np.flatnonzero(is_data)
    n_footer = _count_footer(grid, rows) if options.footer_rows is None else options.footer_rows
    if len(rows) <= n_footer:
        raise InputError("The file has no rows of data." + " It holds only column names." * (not len(rows)))

    notices = []
    if len(empty):
        notices.append(f"Left out {count(len(empty), 'empty row')}.")
    if len(repeats):
        notices.append(f"Left out {count(len(repeats), 'repeat')} of the column names.")
    if n_footer:
        first = next(filter(str.strip, grid.rows([rows[-n_footer]], len(names))[0]))
        notices.append(f"Left out {count(n_footer, 'row')} below the table, starting {quoted(first)}.")
    grid.keep(rows[: len(rows) - n_footer])
    return n_footer, notices + _check_lengths(grid, options) + _totals_within(grid)


def _count_footer(grid: Grid, rows: np.ndarray) -> int:
    last = rows[-_LAST_ROWS:]
    if len(last) < 3:
        return 0
    cells = grid.rows(last, _COLUMNS_LOOKED_AT)
    values, words = (part.reshape(len(last), -1) for part in bare_values([c for row in cells for c in row]))
    numbers = ~np.isnan(values)
    numeric = numbers.sum(axis=0) > words.sum(axis=0)
    texts = [[cell.strip() for cell in row if cell.strip()] or [""] for row in cells]
    sparse = np.array([len(text) for text in texts]) <= max(map(len, texts)) / 2
    gaps = np.flatnonzero(np.diff(last) > 1)
    ragged = len(grid.misfits) > sum(row in grid.misfits for row in last[sparse])

    def is_footer(row: int) -> bool:
        label = texts[row][0]
        if len(last) == len(rows) and _adds_up(
            values[: row + 1, numeric], bool(re.search(rf"(?i)\b{_TOTALS}\b", label))
        ):
            return True
        if _SUMMARY.fullmatch(label) and numeric.any():
            # "Average" may be a grade and "Max" a person; then they have company, or more to say.
            alone = words[row].sum() == 1 and (
                re.match(rf"(?i){_TOTALS}", label) or _summarises(values[: row + 1, numeric])
            )
            return bool(alone) and all(label not in text for text in texts[:row])
        set_apart = len(gaps) and len(gaps) < 5 and row > gaps[0] and sparse[gaps[gaps < row][-1] + 1 :].all()
        if numbers[row, numeric].any() and not (words[row, numeric].any() or last[row] in grid.misfits):
            return bool(set_apart and label.endswith(":"))
        if last[row] in grid.misfits and grid.misfits[last[row]].length > len(grid.columns):
            return not numbers[row, numeric].any() and bool(_NOTE.match(label))
        if not sparse[row] or not words[row].any():
            return False
        cut = last[row] in grid.misfits and not ragged and not numbers[row, numeric].any()
        return bool(set_apart or cut or _NOTE.match(label) or (words[row, 0] and numeric[0]))

    n_footer = 0
    while n_footer < len(last) - 2 and is_footer(len(last) - 1 - n_footer):
        n_footer += 1
    return n_footer


def _adds_up(values: np.ndarray, labelled: bool) -> bool:
    """Whether the last row is the sum of those above, too often for chance."""
    sums, given = np.nansum(values[:-1], axis=0), ~np.isnan(values[-1])
    telling = given & (np.count_nonzero(np.nan_to_num(values[:-1]), axis=0) > 3)
    agree = np.isclose(values[-1], sums, rtol=1e-3) & telling
    return bool(agree.sum() >= (1 if labelled else 2) and agree.sum() > 0.7 * given.sum())


def _summarises(values: np.ndarray) -> bool:
    """Whether the last row is a statistic of those above, which may end in other statistics."""
    given = ~np.isnan(values[-1]) & (np.isfinite(values[:-1]).sum(axis=0) > 1)
    for n_rows in range(len(values) - 1, max(1, len(values) - 7), -1):
        columns = [column[np.isfinite(column)] for column in values[:n_rows, given].T]
        for statistic in (np.sum, np.mean, np.median, np.min, np.max, len, lambda x: np.std(x, ddof=1)):
            found = [statistic(column) if len(column) > 1 else np.nan for column in columns]
            if given.any() and np.isclose(values[-1, given], found, rtol=0.01, atol=0.006).all():
                return True
    return False


def _check_lengths(grid: Grid, options: ReadOptions) -> list[str]:
    width, notices = len(grid.columns), []
    for line, length in grid.misfits.values():
        if length > width or options.delimiter == WHITESPACE:
            cause = (
                "With spaces as the delimiter, a gap needs a mark such as NA, and text with spaces needs quotes."
                if options.delimiter == WHITESPACE
                else f"A value that holds the delimiter ({options.delimiter!r}) needs quotes around it."
            )
            raise InputError(
                f"Line {line:,} has {count(length, 'value')}, but the table has {width:,} columns. {cause}"
            )
    if grid.misfits:
        first = next(iter(grid.misfits.values())).line
        notices.append(
            f"{count(len(grid.misfits), 'row')} ended early (the first on line {first:,}); "
            "the cells at the end count as missing."
        )
    if grid.squeezed:
        notices.append(f"Doubled delimiters count as one in {count(grid.squeezed, 'row')}.")
    return notices


def _totals_within(grid: Grid) -> list[str]:
    first_cells = grid.columns[0].slice(0, 100_000).combine_chunks()
    if totals := int(matches(first_cells, rf"(?i)^\s*{_TOTALS}\W*$").sum()):
        return [f"Kept as data, though labelled as a total: {count(totals, 'row')} inside the table."]
    return []
