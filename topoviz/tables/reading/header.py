"""Where a table starts: past any titles, at its column names if it has some."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np

from topoviz._util.wording import count, quoted
from topoviz.errors import InputError
from topoviz.tables.reading.numbers import NO_ANSWER, bare_rows
from topoviz.tables.reading.options import WHITESPACE, ReadOptions
from topoviz.tables.reading.orange import orange_columns

_COLUMNS_LOOKED_AT = 200
_COMMENT_STARTS = ("#", "!", "%", "@", "//", "sep=", "```")
_MOST_TITLE_ROWS, _MOST_HEADER_ROWS = 100, 6
_NO_RESULT = r"(?i)(pending|absent|withdrawn|cancell?ed|failed|error|invalid|lost|excluded|tbd|not \w+ed)$"
_DETAILS_LABEL = (
    r"(?i)\W*([lu]?lo[dqr]|mdl|((lower|upper|method) )?(detection|reporting|quanti\w+) limits?|"
    r"limits? of \w+)\b[^\d]*$|\W*units?\W*$"
)


@dataclass(frozen=True)
class Header:
    skip_rows: int
    header_rows: int
    names: list[str]  # one for each column; "" where there is none
    notices: list[str]
    kinds: dict[str, str] = field(default_factory=dict)  # these two only if the header declares them
    roles: dict[str, str] = field(default_factory=dict)


class _Top:
    """The first rows of a file, and what kind of thing each cell holds."""

    def __init__(self, rows: list[list[str]]) -> None:
        width = max(1, min(_COLUMNS_LOOKED_AT, max(map(len, rows))))
        self.rows = rows
        self.cells = np.array(
            [[cell.strip() for cell in (row[:width] + [""] * width)[:width]] for row in rows], object
        )
        self.values, self.words, self.bounds = bare_rows(self.cells.tolist())
        self.numbers = ~np.isnan(self.values)
        self.filled = (self.cells != "").sum(axis=1)
        self.used = np.flatnonzero([any(map(str.strip, row)) for row in rows])
        if not len(self.used):
            raise InputError("The file has no values.")
        # The later rows are surely data, but for a footer.
        plain = [row for row in self.used if not self.cells[row, 0].startswith(_COMMENT_STARTS)]
        candidates = np.array(plain) if len(plain) > 2 else self.used
        self.body = candidates[len(candidates) // 2 :]
        measured, other = (self.numbers | self.bounds)[self.body], (self.words & ~self.bounds)[self.body]
        self.numeric = measured.sum(axis=0) > other.sum(axis=0)
        self.length = _usual_length([rows[row] for row in self.body])

    def is_title(self, row: int) -> bool:
        """Too sparse to name the columns, and not a row of data with gaps."""
        if self.filled[row] == 0 or self.is_comment(row):
            return True
        usual = np.quantile(self.filled[self.body], 0.75, method="higher")
        if self.filled[row] > usual / 2 or (usual <= 2 and not self.cells[row, 0] and self.filled[row]):
            return False
        whole = len(self.rows[row]) >= self.length
        below = self.used[self.used > row][:10]
        names_follow = any(self.has_names(other) and self.filled[other] > usual / 2 for other in below)
        return names_follow or not (whole and self.numbers[row, self.numeric].any())

    def fits(self, row: int) -> bool:
        """As long as the rows of data, give or take empty cells at the end."""
        cells = self.rows[row]
        ends = [self.rows[other][len(cells) :] for other in self.body]
        return (
            not any(map(str.strip, cells[self.length :]))
            and sum(any(map(str.strip, end)) for end in ends) <= len(ends) / 2
        )

    def is_comment(self, row: int) -> bool:
        if not self.cells[row, 0].startswith(_COMMENT_STARTS) or not self.words[row, 0]:
            return False
        # The last comment names the columns if it has a word for each and no other row does.
        below = self.used[self.used > row]
        alike = [cell[:1] == self.cells[row, 0][0] for cell in self.cells[below[-3:], 0]]
        if 2 * sum(alike) > len(alike) and self.filled[row] > 1:
            return False  # not a comment at all: the rows start so, as colours such as #ff0000 do
        fits = len(self.rows[row]) - (self.cells[row, 0] == "#") in (self.length, self.length - 1)
        last = len(below) and not self.cells[below[0], 0].startswith(_COMMENT_STARTS)
        return not (fits and last and self.filled[row] > 1 and not self.has_names(below[0]))

    def novel(self, row: int) -> np.ndarray:
        """Which of a row's cells are not seen again in the data of their column."""
        below = self.cells[row + 1 :]
        is_data = (below != self.cells[row]).any(axis=1)
        if len(below) > 20 or self.numeric.any():  # further rows of names may repeat this one
            is_data[:2] &= self.numbers[row + 1 : row + 3, self.numeric].any(axis=1)
        return ~(below[is_data] == self.cells[row]).any(axis=0)

    def has_names(self, row: int) -> bool:
        words = (self.words[row] & ~self.bounds[row] & self.numeric & self.novel(row)).sum()
        fractions = (self.values[row, self.numeric] % 1 > 0).sum()  # data, if with a stray word
        return bool(words > fractions) or self.has_number_names(row)

    def has_number_names(self, row: int) -> bool:
        """Years, doses or wavelengths: they run in order, in a way that the rows below don't."""
        columns = self.numbers[row] & self.numeric
        names, others = self.values[row, columns], self.values[self.used[self.used > row]][:, columns]
        if not len(names) or not len(others) or not (_in_order(names) or _are_years(names)):
            return False
        if not self.cells[row, 0] and (self.cells[self.body, 0] != "").all() and columns[1:].all():
            return len(names) > 1  # the empty corner above row names
        beside_text = bool(self.words[row].any())
        counting = np.array_equal(names - np.arange(len(names)), [min(names[0], 1)] * len(names))
        # Each sign counts once there are too many names for it to be chance.
        signs = {
            _are_years: len(names) + beside_text > 1,
            _are_whole: len(names) + beside_text > 3 or (counting and len(names) > 1),
            _in_order: len(names) > (3 if counting else 7),
        }
        return any(enough and sign(names) and sign(others).mean() < 0.01 for sign, enough in signs.items())

    def continues_header(self, row: int) -> bool:
        """Units, limits or a second level of names, and not a first row of data with words for numbers."""
        if self.holds_details(row):
            return True
        if self.numbers[row, self.numeric].any():
            return self.has_number_names(row) and bool(_are_years(self.values[row, self.numbers[row]]))
        if not self.words[row].any() or not self.novel(row)[self.words[row]].all():
            return False
        words = self.words[row] & ~self.bounds[row] & self.numeric
        unnamed = self.cells[row - 1] == ""
        if self.words[row, 1:][unnamed[1:]].any() and (words.any() or not self.cells[row, 0]):
            return True  # the parts of a heading that spans columns
        if not words.any():
            # pandas names the index on a line of its own, below two levels of names.
            index_name = self.filled[row] == 1 and self.words[row, 0] and row > 1
            return (index_name and not any(self.cells[row - 2 : row, 0])) or self.is_unlike_categories(row)
        if all(cell[0] in "([" for cell in self.cells[row, words]):
            return True
        labelled = (self.cells[row, ~self.numeric] != "").any()
        varied = len(set(self.cells[row, words])) > 1 if labelled else len(words) > 1
        return varied and not self.is_unmeasured_item(row, words)

    def holds_details(self, row: int) -> bool:
        """Units or limits of detection: labelled so, or with no label where all data has one."""
        labels = ~self.numeric & (self.cells[self.body] != "").all(axis=0)
        if any(re.match(_DETAILS_LABEL, cell) for cell in self.cells[row, labels]):
            return bool(self.novel(row)[labels].all())
        if not (labels.any() and self.filled[row]) or set(self.cells[row, labels]) - {"", "DL", "RL"}:
            return False
        if not self.numbers[row].any():
            return not (self.words[row] & ~self.bounds[row] & self.numeric).any()  # only "-" or "<0.1"
        # Bare numbers must come below the units, and be lower than the measurements.
        lowest = np.fmin.reduce(self.values[self.body], axis=0)
        low = (self.values[row] <= lowest)[self.numbers[row]].mean() > 0.5
        return bool(low and row > 1 and self.filled[row - 1] and self.has_names(row - 2))

    def is_unlike_categories(self, row: int) -> bool:
        """In several columns that have only a few levels, it has a word of its own."""
        few = [4 * len(set(column)) <= len(column) for column in self.cells[self.body].T]
        return bool((self.words[row] & few & ~self.numeric).sum() >= 3)

    def is_unmeasured_item(self, row: int, words: np.ndarray) -> bool:
        """Its words say that there is no value, or its label is built like the labels below."""
        said, labels = self.cells[row, words], np.flatnonzero(~self.numeric & self.words[row])
        if np.mean([bool(re.match(NO_ANSWER, cell) or re.match(_NO_RESULT, cell)) for cell in said]) >= 0.5:
            return True
        # Names and units would be capitalised alike, and would have no number as in "N0".
        remarks = all(cell.islower() and len(cell) > 3 for cell in said)
        return any(
            _pattern(label) in map(_pattern, self.cells[self.body, at])
            and (re.search(r"\d", label) or (remarks and label.istitle()))
            for at, label in zip(labels, self.cells[row, labels], strict=True)
        )


def _pattern(label: str) -> str:
    """Such as "N0" for N17, and "Aa Aa" for Ann Lee."""
    if re.search(r"\d", label):
        return re.sub(r"\d+", "0", label)
    return re.sub(r"\w+", lambda word: "Aa" if word[0].istitle() else "a", label)


def _in_order(values: np.ndarray) -> np.ndarray:
    steps = np.diff(values, axis=-1)
    return np.asarray((steps > 0).all(axis=-1) | (steps < 0).all(axis=-1))


def _are_whole(values: np.ndarray) -> np.ndarray:
    return np.asarray((values % 1 == 0).all(axis=-1))


def _are_years(values: np.ndarray) -> np.ndarray:
    return _are_whole(values) & ((values >= 1700) & (values <= 2100)).all(axis=-1)


def _usual_length(rows: list[list[str]]) -> int:
    """Notes of a cell or two count for less than full rows."""
    lengths = Counter(map(len, rows))
    return max(lengths, key=lambda length: lengths[length] * min(length, 3), default=0)


def find_header(rows: list[list[str]], options: ReadOptions) -> Header:
    if options.skip_rows and not any(map(any, rows[options.skip_rows :])):
        raise InputError(f"Nothing is left below the {options.skip_rows:,} rows to skip.")
    top = _Top(rows)
    start = _first_row(top) if options.skip_rows is None else options.skip_rows
    n_rows = options.header_rows
    orange = orange_columns(rows[start:])
    if orange and n_rows in (None, orange.header_rows):
        notices = ["The header gives the columns' types and roles, as Orange writes them."]
        return Header(start, orange.header_rows, orange.names, notices, orange.kinds, orange.roles)
    if n_rows is None:
        n_rows = int(_is_header(top, start))
        if n_rows and start and options.skip_rows is None and _tells_apart(rows[start - 1], rows[start]):
            start, n_rows = start - 1, 2
        most = 1 if options.transpose else _MOST_HEADER_ROWS
        while 0 < n_rows < most and start + n_rows < len(rows) - 1 and top.continues_header(start + n_rows):
            n_rows += 1

    if start and not n_rows and options.skip_rows is None and options.header_rows is None:
        _check_no_names_skipped(top, start - 1, options)

    notices = []
    if titles := [cell for row in rows[:start] for cell in row if cell.strip()]:
        notices.append(f"Skipped {count(start, 'row')} above the table, starting {quoted(titles[0])}.")
    if options.header_rows is None:
        if n_rows == 0:
            notices.append("The first row is read as data, not as column names.")
        elif n_rows > 1:
            notices.append(f"The first {n_rows} rows name the columns.")
        elif top.numbers[start].sum() > top.words[start].sum():
            notices.append("The first row is read as column names, though it holds numbers.")
    return Header(start, n_rows, _names(rows[start : start + n_rows], rows[start + n_rows :]), notices)


def _spread(headings: list[str], names: list[str]) -> list[str]:
    """A merged cell leaves its heading in the first of its columns only. This repeats it over the others."""
    spread: list[str] = []
    for heading, name in zip_longest(headings, names, fillvalue=""):
        spread.append(heading or (spread[-1] if spread and name else ""))
    return spread


def _tells_apart(headings: list[str], names: list[str]) -> bool:
    """Whether the names repeat, but not under any one of the headings."""
    stacks = [stack for stack in zip_longest(_spread(headings, names), names, fillvalue="") if stack[1]]
    return len({name for _, name in stacks}) < len(stacks) == len(set(stacks))


def _first_row(top: _Top) -> int:
    start = next((row for row in top.used.tolist() if not top.is_title(row)), top.used[0])
    # Titles and details of an export can be as wide as a narrow table.
    for row in top.used[(top.used > start) & (top.used < top.body[0])][:_MOST_TITLE_ROWS].tolist():
        above = top.used[(top.used >= start) & (top.used < row)]
        if (
            not top.numeric.any()
            or top.numbers[above][:, top.numeric].all(axis=1).sum() > (len(above) + 1) / 2
        ):
            break
        if top.is_title(row):
            continue
        set_apart = top.filled[row - 1] == 0
        ragged = not any(map(top.fits, above))
        words = top.words[row, top.numeric].all() and top.has_names(row)
        if set_apart and (words or top.has_number_names(row) or ragged):
            return row
        if words and (ragged or (top.numbers[start].any() and not top.has_number_names(start))):
            return row
    return int(start)


def _check_no_names_skipped(top: _Top, row: int, options: ReadOptions) -> None:
    """Too few names right above the data: more likely the rows are split wrongly than this is a title."""
    n_names = len(top.rows[row])
    if (
        1 < n_names == top.words[row].sum() < top.length
        and options.delimiter != WHITESPACE
        and not top.is_comment(row)
    ):
        raise InputError(
            f"Line {row + 1} has {n_names} names, but the rows below have {top.length} values. A value that "
            f"holds the delimiter needs quotes. If that line is a title, skip {count(row + 1, 'row')}."
        )


def _is_header(top: _Top, row: int) -> bool:
    if len(top.used) == 1:
        return bool(top.words[row].any())
    if top.has_names(row):
        return True
    if top.numbers[row, top.numeric].any():
        return False
    return bool(top.words[row].any() and top.novel(row)[top.words[row]].mean() > 0.5)


def _names(header: list[list[str]], below: list[list[str]]) -> list[str]:
    levels = [[" ".join(cell.split()) for cell in row] for row in header]
    data = [row for row in below if any(row)]
    length = _usual_length(data)
    if not levels:
        return [""] * length
    first = levels[0]
    if first[:1] in (["#"], ["%"]) and len(first) == length + 1:
        del first[0]
    elif len(first) > 1 and first[0].startswith("# ") and not first[0].startswith("# of"):
        first[0] = first[0][2:]  # as numpy.savetxt writes it
    if len(first) == length - 1 and _start_with_row_names(data, length):
        first.insert(0, "")  # R gives that column no name
    if len(levels) == 1:
        return first
    if _tells_apart(*levels[:2]):
        levels[0] = _spread(*levels[:2])
    # The row with the most different names leads; the others only tell its repeats apart.
    best = max(range(len(levels)), key=lambda level: len(set(levels[level]) - {""}))
    stacks = list(zip_longest(*levels, fillvalue=""))
    times = Counter(stack[best] for stack in stacks)
    return [
        stack[best] if stack[best] and times[stack[best]] == 1 else " ".join(filter(None, stack))
        for stack in stacks
    ]


def _start_with_row_names(rows: list[list[str]], length: int) -> bool:
    names = {row[0] for row in rows if len(row) == length and not re.fullmatch(r"-?\d*\.\d+", row[0])}
    return len(names) == len(rows) and any(row[-1].strip() for row in rows)
