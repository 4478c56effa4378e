"""Spreadsheets: a sheet's cells as the text that a CSV of it would hold."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import chain
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineWorkbook, MergedCellsNotSupported, PasswordError, SheetVisibleEnum

from topoviz import limits
from topoviz._util.wording import count, listed, quoted
from topoviz.errors import InputError
from topoviz.tables.reading.grid import Record
from topoviz.tables.reading.numbers import Spelled
from topoviz.tables.reading.options import ReadOptions
from topoviz.tables.reading.packing import blaming_file, format_of

_FIRST_ROWS = 200
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_ZEROS_FORMAT = r"0(?:[-\\ ]*0)+"  # such as 00000 or 000\-0000, which show 501 as a code


@contextmanager
def _opened(path: Path) -> Iterator[CalamineWorkbook]:
    with blaming_file("workbook"), path.open("rb") as file:
        try:
            yield CalamineWorkbook.from_filelike(file)
        except PasswordError:
            raise InputError("The workbook is protected by a password. Save a copy without one.") from None


def sheet_names(path: Path) -> tuple[str, ...]:
    """A workbook's sheets, whatever they hold. Other files, and damaged ones, have none."""
    with suppress(InputError), blaming_file("file"):
        if format_of(path) == "Excel":
            with _opened(path) as book:
                return tuple(book.sheet_names)
    return ()


class Workbook:
    def __init__(self, path: Path, options: ReadOptions) -> None:
        if zipfile.is_zipfile(path):
            _check_extent(path)
        with _opened(path) as book:
            self.sheets = tuple(book.sheet_names)
            if options.sheet not in (None, *self.sheets):
                raise InputError(
                    f"There is no sheet {quoted(str(options.sheet))}, only {listed(self.sheets, 10)}."
                )
            visible = [
                sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible
            ]
            named = options.sheet or options.usual_sheet
            wanted = [named] if named and named in self.sheets else visible
            sheets = [book.get_sheet_by_name(name, load_merged_cells=True) for name in wanted]
        sizes = [sheet.height * sheet.width for sheet in sheets]
        if not any(sizes):
            raise InputError("The sheet is empty.")
        # The first that is not just a cover or notes beside the largest.
        self._sheet = next(sheet for sheet, size in zip(sheets, sizes, strict=True) if size > max(sizes) / 4)
        self.sheet = self._sheet.name
        others = [sheet.name for sheet in sheets if sheet.height and sheet is not self._sheet]
        if not options.sheet and self.sheet == options.usual_sheet:
            others = [name for name in visible if name != self.sheet]
        self.notices = [f"Read the sheet {quoted(self.sheet)}, not {listed(others)}."] if others else []
        limits.check_shape(self._sheet.height - 1, self._sheet.width)
        first_rows = self._sheet.to_python(nrows=_FIRST_ROWS)
        typed_in = pa.array(
            [cell for row in first_rows for cell in row if isinstance(cell, str)], pa.string()
        )
        self.decimal = options.decimal or Spelled.of(typed_in).decimal or "."
        self._first_column = self._sheet.start[1] if self._sheet.start else 0
        self._zero_formats = _zero_formats(path, self.sheet) if zipfile.is_zipfile(path) else {}

    def records(self) -> Iterator[Record]:
        rows: Iterator[Sequence[object]] = self._sheet.iter_rows(preserve_errors=True)
        for line, row in enumerate(rows, 1):
            cells = [self._text(cell) for cell in row]
            for column, shown_as in self._zero_formats.items():
                at = column - self._first_column
                if 0 <= at < len(row) and not isinstance(row[at], str) and cells[at].isdecimal():
                    cells[at] = _with_zeros(cells[at], shown_as)
            yield Record(line, cells)

    def unmerged(self, records: Iterator[Record]) -> Iterator[Record]:
        """The rows of data, with each cell that is merged down a column repeated in all its rows."""
        starts: dict[int, list[tuple[int, int]]] = {}
        with suppress(MergedCellsNotSupported):
            for (top, left), (bottom, _) in self._sheet.merged_cell_ranges:
                if bottom > top and 0 <= left - self._first_column < self._sheet.width:
                    starts.setdefault(top + 1, []).append((left - self._first_column, bottom + 1))
        covering: dict[int, tuple[str, int]] = {}  # column -> its cell, and the last line that it covers
        n_merged = 0
        for line, cells in records:
            if any(cells):
                for at, (cell, last) in covering.items():
                    cells[at] = cell if line <= last else cells[at]
            for at, last in starts.get(line, ()):
                covering[at], n_merged = (cells[at], last), n_merged + 1
            yield Record(line, cells)
        if n_merged:
            self.notices.append(f"Repeated {count(n_merged, 'merged cell')} in each row covered.")

    def _text(self, cell: object) -> str:
        if isinstance(cell, float):
            return repr(cell).removesuffix(".0").replace(".", self.decimal)
        if isinstance(cell, bool):
            return str(cell).upper()
        return str(getattr(cell, "value", cell))  # an error's value is its text, such as #DIV/0!


def _zero_formats(path: Path, sheet: str) -> dict[int, str]:
    """The columns whose number format pads with zeros. Calamine gives no formats, so openpyxl is asked."""
    with zipfile.ZipFile(path) as archive:
        styles = archive.read("xl/styles.xml") if "xl/styles.xml" in archive.namelist() else b""
    if not re.search(f'formatCode="{_ZEROS_FORMAT}"'.encode(), styles):
        return {}
    import openpyxl  # slow to import, and seldom needed

    with (
        path.open("rb") as file,
        closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
    ):
        return {
            cell.column - 1: cell.number_format.replace("\\", "")
            for row in book[sheet].iter_rows(max_row=_FIRST_ROWS)
            for cell in row
            if cell.value is not None and re.fullmatch(_ZEROS_FORMAT, cell.number_format)
        }


def _with_zeros(digits: str, shown_as: str) -> str:
    extra = max(0, len(digits) - shown_as.count("0"))
    padded = iter(digits[extra:].zfill(shown_as.count("0")))
    return digits[:extra] + "".join(next(padded) if mark == "0" else mark for mark in shown_as)


def _check_extent(path: Path) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far out could use up all memory."""
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                continue
            with archive.open(name) as part:
                start = part.read(2000)
                declared = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', start)
                if declared and _column_number(declared[1]) * int(declared[2]) <= limits.MAX_CELLS:
                    continue
                # The declared extent counts cells that are only formatted, so look for the filled ones.
                height = width = 0
                for chunk in chain([start], iter(lambda: part.read(1 << 22), b"")):
                    if cells := _FILLED_CELL.findall(chunk):
                        height = max(height, int(cells[-1][1]))
                        width = max(width, *map(_column_number, {letters for letters, _ in cells}))
                        limits.check_shape(height - 1, width)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
