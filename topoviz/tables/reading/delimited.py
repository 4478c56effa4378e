"""Text files: bytes to lines to cells."""

import csv
import io
import re
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
from charset_normalizer import from_bytes
from clevercsv import Detector

from topoviz import limits
from topoviz.errors import InputError
from topoviz.tables.reading.grid import Grid, Record
from topoviz.tables.reading.options import WHITESPACE, ReadOptions
from topoviz.tables.reading.packing import unpack

_CHUNK = 1 << 20
_SPARE_LINES = 1000  # titles and notes don't count against the limit on rows
_OTHER_FORMATS = {
    r"%PDF-": "a PDF",
    r"(?i)<(!doctype|html|table|\?xml)": "a web page or XML",
    r"(\[\s*)?\{\s*\"": "JSON",
}

csv.field_size_limit(2**31 - 1)


class TextFile:
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._path = path
        self._n_lines, telling_bytes = _survey(path)
        self.encoding = options.encoding or _encoding(telling_bytes)
        with closing(self.lines()) as lines:
            self.first_lines = _first_lines(lines)
        sample = "".join(self.first_lines)
        _check_is_a_table(sample)
        self.delimiter = options.delimiter or _delimiter(self.first_lines)
        self._padded = self.delimiter == WHITESPACE or f'{self.delimiter} "' in sample

    def lines(self) -> Generator[str, None, None]:
        with io.TextIOWrapper(unpack(self._path), self.encoding, newline="") as text:
            yield text.readline().removeprefix("\ufeff")
            yield from text

    def records(self) -> Iterator[Record]:
        last_line = ""

        def remembered() -> Iterator[str]:
            nonlocal last_line
            for line in self.lines():
                last_line = line.replace("\t", " ").strip() if self.delimiter == WHITESPACE else line
                yield last_line

        reader = csv.reader(
            remembered(), delimiter=self.delimiter, skipinitialspace=self._padded, strict=True
        )
        while True:
            line = reader.line_num + 1
            try:
                yield Record(line, next(reader))
            except StopIteration:
                return
            except csv.Error:
                # A stray quote is harmless within its line; past it, it would swallow rows.
                if reader.line_num > line:
                    raise InputError(f'A quote (") on line {line:,} is never closed.') from None
                yield Record(line, next(csv.reader([last_line], reader.dialect, strict=False)))

    def regular_grid(self, first_line: int, width: int, most_rows: int | None) -> Grid | None:
        """The rows from a line on, read on all cores, or None unless each line is one full row."""
        n_rows = self._n_lines - first_line + 1
        limits.check_shape(n_rows - _SPARE_LINES, width)
        loose = self.delimiter == WHITESPACE and re.search(r"(?m)\t|  |^ | \r?$", "".join(self.first_lines))
        if loose or (self._padded and self.delimiter != WHITESPACE):
            return None
        names = [str(column) for column in range(width)]
        if cut_off := most_rows is not None and most_rows < n_rows:
            n_rows = most_rows
            start = io.BytesIO("".join(islice(self.lines(), first_line - 1 + n_rows)).encode())
        try:
            with start if cut_off else unpack(self._path) as file:
                table = pyarrow.csv.read_csv(
                    file,
                    pyarrow.csv.ReadOptions(
                        column_names=names,
                        skip_rows=first_line - 1,
                        encoding="utf-8" if cut_off else self.encoding,
                        block_size=min(max(4 * _CHUNK, 2000 * width), 1 << 28),
                    ),
                    pyarrow.csv.ParseOptions(delimiter=self.delimiter, ignore_empty_lines=False),
                    pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
                )
        except pa.ArrowInvalid:
            return None
        return Grid(table.columns, partial=cut_off) if len(table) == n_rows else None


def _survey(path: Path) -> tuple[int, bytes]:
    """The number of lines, and the first stretch of bytes that isn't plain ASCII, with flat memory."""
    n_bytes, n_lines, telling, last = 0, 0, b"", b"\n"
    with unpack(path) as file:
        while chunk := file.read(_CHUNK) + file.readline(16 * _CHUNK):
            if len(chunk) % 2 and b"\0" in chunk:
                chunk += file.read(1)  # the other half of a UTF-16 line end
            if not telling or (telling.isascii() and not chunk.isascii() and b"\0" not in telling):
                telling = chunk
            n_bytes, last = n_bytes + len(chunk), chunk
            n_lines += chunk.count(b"\n") or chunk.count(b"\r")
            limits.check_bytes(n_bytes, "Unpacked, the file")
            limits.check_shape(n_lines - _SPARE_LINES, 1)
    return n_lines + (not last.rstrip(b"\0").endswith((b"\n", b"\r"))), telling


def _encoding(sample: bytes) -> str:
    # Tables look messy beside prose, so mess may rank the encodings but not rule one out.
    best = from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100).best()
    if best is None:
        raise InputError(
            "The file isn't text in UTF-8, UTF-16 or Windows-1252. If it is a table, choose its encoding."
        )
    return best.encoding.replace("_", "-")


def _first_lines(lines: Iterator[str]) -> list[str]:
    first, size = [], 0
    for line in islice(lines, 200):
        first.append(line)
        if (size := size + len(line)) > _CHUNK and len(first) > 4:
            break
    return first


def _check_is_a_table(sample: str) -> None:
    if not sample.strip():
        raise InputError("The file is empty.")
    for start, name in _OTHER_FORMATS.items():
        if re.match(start, sample.lstrip()):
            raise InputError(f"The file is {name}, not a table. Save it as CSV, xlsx or Parquet.")
    if len(re.findall(r"[\0-\x08]", sample[:10_000])) > 2 + len(sample[:10_000]) / 50:
        raise InputError("The file isn't a table in text form. If it is UTF-16, choose that encoding.")


def _delimiter(lines: list[str]) -> str:
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0]):
        return declared[1]
    unquoted = re.sub(r'(?<![^\s,;|])"(?:[^"]|"")*"', "x", "".join(lines))
    filled = [line.strip(" ") for line in unquoted.splitlines() if line.strip()]
    first, *rest = [line for line in filled if not line.startswith(("#", "%", "@"))] or filled
    if not re.search(r"^\d|[,;\t|]", first) and all(re.fullmatch(r"[-+]?\d+([.,]\d+)?", row) for row in rest):
        return ";" if "," in "".join(rest) else ","  # one column, whose name may have spaces
    # The later lines are past any title, and a few hundred cells of each are plenty.
    rows = ["".join(re.split(r"([,;\t| ])", row, maxsplit=300)[:600]) for row in [first, *rest][-30:]]
    dialect = Detector().detect(re.sub(" +", " ", "\n".join(rows)), delimiters=_candidates(rows))
    return dialect.delimiter if dialect and dialect.delimiter else ","


def _candidates(rows: list[str]) -> list[str]:
    """Decimal commas, and spaces within names, can be as regular as the delimiter: rule them out."""

    def usually(pattern: str) -> bool:
        return sum(bool(re.search(pattern, row)) for row in rows) > 0.7 * len(rows)

    commas_between_cells, spaced_numbers = usually(r"\D,|,\D"), usually(r"(^|\s)[-+\d.]+ +[-+\d.]+\s")
    other = usually("[;|]") or (usually("\t") and not spaced_numbers)
    if commas_between_cells:
        return [",", ";", "\t", "|"]
    return [";", "\t", "|"] if other else [",", ";", "\t", "|", WHITESPACE]
