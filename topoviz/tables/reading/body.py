"""Which rows below the header are data: not the empty ones, repeats of the header, totals or notes."""

import re

import numpy as np

from topoviz._util.wording import count, listed, quoted
from topoviz.errors import InputError
from topoviz.tables.reading.grid import Grid
from topoviz.tables.reading.numbers import bare_rows
from topoviz.tables.reading.options import WHITESPACE, ReadOptions
from topoviz.tables.reading.totals import TOTALS, adds_up, is_about_the_sum, leave_out_subtotals, summarises

NO_ROWS = "The file has no rows of data. It holds only column names."
_LAST_ROWS = 100
_COLUMNS_LOOKED_AT = 200
_SUMMARY = re.compile(
    rf"(?i)({TOTALS}( général| general| result)?|gesamtergebnis|mean|average|median|moyenne|mittelwert|"
    r"sd|std|st\.? ?dev|min|max|minimum|maximum|count|overall|all)\W*"
)
_CREDIT = re.compile(r"(?i)\W*(data )?(sources?|notes?|quelle|fuente|fonte|bron) ?:")
_NOTE = re.compile(r"(?i)[*#©†`(\[]|(sources?|notes?|last updated|generated|exported|end of)\b|(\S+ ){6}")


def keep_data_rows(grid: Grid, names: list[str], options: ReadOptions) -> tuple[int, list[str]]:
    """Drop the other rows from the grid. Gives the number of footer rows, and notices."""
    empty = grid.matching([""] * len(names))
    repeats = grid.matching(names) if any(names) else empty[:0]
    is_data = np.ones(len(grid), bool)
    is_data[empty] = is_data[repeats] = False
    rows = np.flatnonzero(is_data)
    if not len(rows):
        raise InputError(NO_ROWS)
    n_footer = _count_footer(grid, rows) if options.footer_rows is None else options.footer_rows
    if n_footer >= len(rows):
        raise InputError(f"The table has no rows above a footer of {count(n_footer, 'row')}.")
    if options.footer_rows is None:
        _check_one_table(grid, rows, len(rows) - n_footer)

    notices = []
    if len(empty):
        notices.append(f"Left out {count(len(empty), 'empty row')}.")
    if len(repeats):
        notices.append(f"Left out {count(len(repeats), 'repeat')} of the column names.")
    if n_footer:
        first = next(filter(str.strip, grid.rows([rows[-n_footer]], len(names))[0]))
        notices.append(f"Left out {count(n_footer, 'row')} below the table, starting {quoted(first)}.")
    grid.keep(rows[: len(rows) - n_footer])
    return n_footer, notices + _check_lengths(grid, options) + leave_out_subtotals(grid, options.keep_totals)


class _Bottom:
    """The last rows that aren't empty, and what kind of thing each cell holds."""

    def __init__(self, grid: Grid, rows: np.ndarray) -> None:
        last = rows[-_LAST_ROWS:]
        cells = grid.rows(last, _COLUMNS_LOOKED_AT)
        values, self.words, _ = bare_rows(cells)
        self.numeric = (~np.isnan(values)).sum(axis=0) > self.words.sum(axis=0)
        self.values = values[:, self.numeric]
        self.unseen = len(rows) - len(last)
        self.texts = [[cell.strip() for cell in row if cell.strip()] or [""] for row in cells]
        filled = np.array([len(text) for text in self.texts])
        self.sparse = filled <= filled.max() / 2
        self.ragged = np.isin(last, list(grid.ragged))
        self.others_ragged = len(grid.ragged) > (self.ragged & self.sparse).sum()
        # An empty row sets notes apart, unless the data is strewn with them.
        gaps = np.flatnonzero(np.diff(last) > 1)
        self.set_apart = np.arange(len(last)) > (gaps[0] if 0 < len(gaps) < 5 else len(last))

    def is_summary(self, row: int) -> bool:
        label, values = self.texts[row][0], self.values[: row + 1]
        if label.startswith("__") and not self.texts[0][0].startswith("__"):  # HTSeq's reads that fit no gene
            return True
        labelled = bool(re.search(rf"(?i)\b{TOTALS}\b", label))
        if not self.unseen and adds_up(values, 1 if labelled else 2):
            return True
        nameless = not self.words[row].any() and self.words[:row].any(axis=1).all()
        if self.unseen and (labelled or nameless) and is_about_the_sum(values, self.unseen + row):
            return True
        # "Average" may be a grade and "Max" a person; then they have company, or other figures.
        alone = self.words[row].sum() == 1 and all(label not in text for text in self.texts[:row])
        if not (alone and _SUMMARY.fullmatch(label) and self.numeric.any()):
            return False
        if self.unseen:
            return label.lower() != "max" or bool(_SUMMARY.fullmatch(self.texts[row - 1][0]))
        return labelled or summarises(values)

    def is_note(self, row: int) -> bool:
        label, words, sparse = self.texts[row][0], self.words[row], self.sparse[row]
        if _CREDIT.match(label):
            return True
        misplaced = words[0] and self.numeric[0]
        if self.set_apart[row] and (
            misplaced or label.endswith(":") or (self.ragged[row] and words[0] and words[self.numeric].any())
        ):
            return True
        if np.isfinite(self.values[row]).any() or not words.any():
            return False
        if _NOTE.match(label):
            return bool(sparse or self.ragged[row])
        cut_short = self.ragged[row] and not self.others_ragged
        return bool(
            sparse and (misplaced or cut_short or (self.set_apart[row] and self.sparse[self.set_apart].all()))
        )


def _count_footer(grid: Grid, rows: np.ndarray) -> int:
    bottom = _Bottom(grid, rows)
    last = row = len(bottom.texts) - 1
    while row > 1 and (bottom.is_summary(row) or bottom.is_note(row)):
        row -= 1
    return last - row


def _check_one_table(grid: Grid, rows: np.ndarray, end: int) -> None:
    """Below an empty row and perhaps a title, new names over the numbers start another table."""
    for start in (np.flatnonzero(np.diff(rows[:end]) > 1)[:20] + 1).tolist():
        cells = grid.rows(rows[start - 1 : min(start + 3, end - 1)], _COLUMNS_LOOKED_AT)
        values, words, _ = bare_rows(cells)
        numeric = ~np.isnan(values[0])
        for row in np.flatnonzero(words[:, numeric].all(axis=1)):
            if len(set(np.array(cells[row])[numeric])) > 1:
                raise InputError(
                    f"A second table seems to start after {count(start, 'row')}, at {listed(cells[row])}. "
                    f"Save each on its own, or leave it out as {len(rows) - start} footer rows."
                )


def _check_lengths(grid: Grid, options: ReadOptions) -> list[str]:
    width, notices = len(grid.columns), []
    for line, length in grid.ragged.values():
        if length > width or options.delimiter == WHITESPACE:
            cause = (
                "Between spaces, a gap needs a mark such as NA, and text with spaces needs quotes."
                if options.delimiter == WHITESPACE
                else f"A value that holds the delimiter ({options.delimiter!r}) needs quotes around it."
            )
            raise InputError(
                f"Line {line:,} has {count(length, 'value')}, but the table has {count(width, 'column')}. "
                + cause
            )
    if grid.ragged:
        first = next(iter(grid.ragged.values())).line
        notices.append(
            f"{count(len(grid.ragged), 'row')} ended early (the first on line {first:,}); "
            "the cells at the end count as missing."
        )
    if grid.squeezed:
        notices.append(f"Doubled delimiters count as one in {count(grid.squeezed, 'row')}.")
    return notices
