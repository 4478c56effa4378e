"""The one reader behind the library, the page and the command line."""

import lzma
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from topoviz import limits
from topoviz._util.wording import listed
from topoviz.errors import InputError
from topoviz.tables.reading.body import NO_ROWS, keep_data_rows
from topoviz.tables.reading.column_types import type_columns
from topoviz.tables.reading.declarations import TypedTable, declare
from topoviz.tables.reading.declared_text import declared_records
from topoviz.tables.reading.delimited import TextFile
from topoviz.tables.reading.fcs import read_fcs
from topoviz.tables.reading.grid import Grid, Record, collect, flatten, split_rows
from topoviz.tables.reading.header import find_header
from topoviz.tables.reading.mixed_columns import ambiguity
from topoviz.tables.reading.numbers import Spelled, bare_rows, matches
from topoviz.tables.reading.options import ReadOptions
from topoviz.tables.reading.outcome import Reading
from topoviz.tables.reading.packing import blaming_file, format_of
from topoviz.tables.reading.parquet import read_parquet
from topoviz.tables.reading.several import named, read_several, unbundled
from topoviz.tables.reading.spss_stata import read_spss, read_stata
from topoviz.tables.reading.workbook import Workbook
from topoviz.tables.renamed import placeholder_position
from topoviz.tables.results import earlier_results, without_guards
from topoviz.tables.typed import is_numeric, unique_names

_TOP_ROWS, _TOP_CELLS = 500, 300_000
_SAMPLE_CELLS = 5000
_TYPED_FORMATS = {"Parquet": read_parquet, "FCS": read_fcs, "SPSS": read_spss, "Stata": read_stata}


Paths = str | PathLike[str] | Sequence[str | PathLike[str]]


def read_table(path: Paths, **options: Any) -> pd.DataFrame:
    """Read a file as a DataFrame of numbers and text.

    The format is told from the bytes: delimited text (packed or not), a workbook, Parquet, SPSS, Stata, FCS,
    ARFF, Orange's .tab, SOM_PAK or .lrn. An option left at None is guessed from the file.

    Parameters
    ----------
    path : str or Path, or a list of them
        The file. Several with the same columns give one table, whose first column, ``file``, names them.
    encoding : str, default=None
        Any that Python knows, such as "cp1251". The guess is UTF-8, UTF-16 or Windows-1252.
    usual_encoding : str, default=None
        The same, but only if the file isn't Unicode.
    delimiter : str, default=None
        One character. A space means any run of spaces and tabs.
    decimal : {".", ","}, default=None
        Settles numbers such as 1,234 that can be read both ways.
    usual_decimal : {".", ","}, default=None
        The same, but only if the file itself shows neither mark.
    skip_rows : int, default=None
        Rows above the table, empty ones included.
    header_rows : int, default=None
        Rows of names, units and the like; 0 for none.
    footer_rows : int, default=None
        Totals and notes below the table, empty rows not counted.
    sheet : str, default=None
        A workbook's sheet. The guess is the first visible one that isn't much smaller than the largest.
    usual_sheet : str, default=None
        The same, but only if the workbook has it.
    missing : sequence of str or float, default=()
        Further marks for "no value", such as -999.
    kinds : dict of str to {"number", "text"}, default={}
        The kind of each column that is named.
    transpose : bool, default=False
        Whether the items are in columns. The first column then gives the new names.
    bounds : {"half", "limit", "missing"}, default=None
        What ``<0.5`` counts as: 0.25, 0.5 or no value. ``10+`` is 10 under the first two. The guess is
        "half", or "limit" if halving would put values far below a column's others, as for ``<1950``.
    multipliers : sequence of str, default=None
        The columns in which ``347k`` and ``1.2M`` mean 347,000 and 1,200,000. Elsewhere the letter is a unit.
    keep_totals : bool, default=False
        Whether subtotals inside the table stay as rows.
    compensate : bool, default=True
        Whether an FCS file's own spillover matrix is applied.

    Returns
    -------
    pandas.DataFrame
        Uniquely named columns of numbers or of text. If the format declares columns' roles, the order of
        their levels or their usual transform, ``attrs`` has them as "roles", "orders" and "transforms".

    Raises
    ------
    topoviz.errors.InputError
        If the file is damaged, ambiguous or past a limit, or an option is unusable.

    Warns
    -----
    UserWarning
        Of whatever was left out or settled by a guess.

    See Also
    --------
    topoviz.tables.read_file : Also gives the guesses, the notes and the cells as written.

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> from topoviz import read_table
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "wells.csv")
    ...     _ = path.write_text("well;depth;pH\\nA;1.250,5;7,1\\nB;980;-999\\nC;75,25;6,8\\n")
    ...     table = read_table(path, missing=[-999])
    >>> table
      well    depth   pH
    0    A  1250.50  7.1
    1    B   980.00  NaN
    2    C    75.25  6.8
    """
    reading = read_file(path, **options)
    if reading.notices:
        name = [f"{Path(path).name}:"] if isinstance(path, str | PathLike) else []
        warnings.warn(" ".join([*name, *reading.notices]), stacklevel=2)
    return reading.table


def read_file(path: Paths, *, most_cells: int | None = None, **options: Any) -> Reading:
    """Like `read_table`, with all that was found out. `most_cells` stops early, for a preview."""
    paths = [Path(one).expanduser() for one in ([path] if isinstance(path, str | PathLike) else path)]
    asked = ReadOptions(**options)
    if not paths:
        raise InputError("Name at least one file.")
    with _told(paths[0], asked), unbundled(paths[0]) as bundled:
        files = named(paths) if len(paths) > 1 else bundled
        each = None if asked.transpose or not most_cells else most_cells // max(len(files), 1) + 1

        def read(one: Path, own: ReadOptions) -> Reading:
            with _told(one, own):
                return _read(one, own, each)

        return read_several(files, asked, read) if files else read(paths[0], asked)


@contextmanager
def _told(path: Path, asked: ReadOptions) -> Iterator[None]:
    """Errors in words for the user."""
    try:
        yield
    except UnicodeError:
        if asked.encoding:
            raise InputError(f"The file isn't {asked.encoding} text. Choose another encoding.") from None
        raise InputError(
            "The file isn't Unicode throughout, nor Western (Windows-1252) text. Choose its encoding."
        ) from None
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError) as error:
        raise InputError(f"The file is damaged or was cut short ({error}).") from None


def _read(path: Path, options: ReadOptions, most_cells: int | None) -> Reading:
    form = format_of(path)
    if form in _TYPED_FORMATS:
        with blaming_file(f"{form} file"):
            typed = _TYPED_FORMATS[form](path, options, most_cells)
        return _from_typed(typed, options)
    if form == "Excel":
        with blaming_file("workbook"):
            book = Workbook(path, options)
        options = replace(options, sheet=book.sheet, decimal=book.decimal)
        reading = _from_records(book.records(), options, most_cells, fill=book.unmerged)
        return replace(reading, sheets=book.sheets, notices=(*book.notices, *reading.notices))
    text = TextFile(path, options)
    options = replace(options, encoding=text.encoding)
    if declared := declared_records(text, options):
        reading = _from_records(declared.records, declared.options, most_cells)
        declare(reading.table, declared.roles)
        found = reading.options
        reading = replace(
            reading, options=replace(options, bounds=found.bounds, multipliers=found.multipliers)
        )
    else:
        reading = _from_records(text.records(), replace(options, delimiter=text.delimiter), most_cells, text)
    return replace(reading, notices=(*text.notices, *reading.notices))


def _from_typed(typed: TypedTable, options: ReadOptions) -> Reading:
    """The format's own types hold, unless an option asks for the cells to be read anew."""
    table, written = typed.table, pd.DataFrame(typed.written, index=typed.table.index)
    if table.empty:
        raise InputError("The file has no rows of data.")
    kinds = dict(zip(table.columns, np.where(is_numeric(table), "number", "text"), strict=True))
    if not (options.missing or options.transpose) and options.kinds.items() <= kinds.items():
        return Reading(table, written, options, tuple(typed.notices), partial=typed.partial)
    cells = (written[name].where(table[name].notna()) if name in written else table[name] for name in table)
    grid = Grid([pc.cast(pa.chunked_array(pa.array(c)), pa.large_string()).fill_null("") for c in cells])
    kept = {} if options.transpose else dict.fromkeys(table.attrs.get("orders", ()), "text")
    reading = _from_grid(
        grid, table.columns.tolist(), replace(options, decimal=".", kinds=kept | options.kinds), typed.notices
    )
    declare(
        reading.table, table.attrs.get("roles", {}), table.attrs.get("orders"), table.attrs.get("transforms")
    )
    if not options.transpose:
        reading = replace(reading, written=reading.written.assign(**typed.written))
    return replace(reading, options=options, partial=typed.partial)


def _from_records(
    records: Iterator[Record],
    options: ReadOptions,
    most_cells: int | None,
    text: TextFile | None = None,
    fill: Callable[[Iterator[Record]], Iterator[Record]] = iter,
) -> Reading:
    """`text` offers a quicker way to the rows of data, and `fill` completes them."""
    top = _top_records(records, (options.skip_rows or 0) + (options.header_rows or 0))
    header = find_header([record.cells for record in top], options)
    names, first, width = header.names, header.skip_rows + header.header_rows, len(header.names)
    limits.check_shape(1, width)
    if not width or first >= len(top):
        raise InputError(NO_ROWS)

    most_rows = max(len(top), most_cells // width) if most_cells else None
    if options.transpose:
        most_rows = 2 * limits.MAX_COLUMNS  # each row becomes a column, so more are refused anyway
    grid = text.regular_grid(top[first].line, width, most_rows) if text else None
    if grid is None:
        grid = collect(islice(fill(chain(top[first:], records)), most_rows), width)
        grid.partial = next(records, None) is not None
    n_footer, notices = keep_data_rows(
        grid, names, replace(options, footer_rows=0) if grid.partial else options
    )

    options = replace(
        options, skip_rows=header.skip_rows, header_rows=header.header_rows, footer_rows=n_footer
    )
    declared = {} if options.transpose else {name: kind for name, kind in header.kinds.items() if name}
    reading = _from_grid(
        grid, names, replace(options, kinds=declared | options.kinds), header.notices + notices
    )
    declare(reading.table, header.roles)
    return replace(reading, options=replace(reading.options, kinds=options.kinds))


def _top_records(records: Iterator[Record], extra: int) -> list[Record]:
    top, n_cells = [], 0
    for record in islice(records, _TOP_ROWS + extra):
        top.append(record)
        limits.check_shape(1, len(record.cells) - 1)
        if (n_cells := n_cells + len(record.cells)) > _TOP_CELLS and len(top) > 20 + extra:
            break
    return top


def _from_grid(grid: Grid, names: list[str], options: ReadOptions, notices: list[str]) -> Reading:
    used = [
        at
        for at, name in enumerate(names)
        if name or len(Grid([grid.columns[at]]).matching([""])) < len(grid)
    ]
    columns, names = [grid.columns[at] for at in used], [names[at] for at in used]
    grid.columns.clear()
    limits.check_shape(len(columns[0]), len(columns))
    if earlier_results(names):
        names, columns = without_guards(pa.array(names)).to_pylist(), list(map(without_guards, columns))
    if options.transpose:
        columns, names, dropped = _transpose(columns, names)
        notices += [f"Left out when transposing, as they hold text: {listed(dropped)}."] * bool(dropped)
    row_names = not names[0] and any(names) and pc.count_distinct(columns[0]).as_py() == len(columns[0])
    names = unique_names(["row", *names[1:]] if row_names else names)
    options = replace(options, kinds={_known_as(name, names): kind for name, kind in options.kinds.items()})
    if unknown := sorted(set(options.kinds) - set(names) - {"label"}):
        raise InputError(f"The table has no column {listed(unknown)}.")

    if (
        len(names) == 1
        and re.search(r"[,;]", names[0])
        and matches(columns[0][:20].combine_chunks(), r"\d[,;].*[,;]|;").all()
    ):
        raise InputError(
            "Each row is a single cell with delimiters inside. Split it into columns and save it again."
        )

    options = replace(options, decimal=options.decimal or _decimal_of_file(columns, names, options))
    kinds = {names[0]: "text"} | options.kinds if row_names else options.kinds
    table, written, found, remarks = type_columns(columns, names, replace(options, kinds=kinds))
    return Reading(
        table, written, replace(found, kinds=options.kinds), (*notices, *remarks), partial=grid.partial
    )


def _known_as(name: str, names: list[str]) -> str:
    """A model from a file without names calls a column "column 3", whatever its name is here."""
    position = placeholder_position(name)
    return names[position] if position is not None and position < len(names) and name not in names else name


def _transpose(
    columns: list[pa.ChunkedArray], names: list[str]
) -> tuple[list[pa.ChunkedArray], list[str], list[str]]:
    """The first column names the new columns, unless it holds measurements. Other text has no place."""
    n_rows = len(columns[0])
    limits.check_shape(len(columns), n_rows)
    values, words, bounds = bare_rows([column.slice(0, 20).to_pylist() for column in columns])
    text = (words & ~bounds).mean(axis=1) > 0.5
    ids = (values[0] % 1 == 0).all() and pc.count_distinct(columns[0]).as_py() == n_rows and any(names)
    naming = text[0] or ids
    kept = [at for at in range(int(naming), len(columns)) if not text[at]]
    if not kept:
        raise InputError("There are no columns of numbers to transpose.")
    turned = split_rows(flatten([columns[at] for at in kept]), n_rows)
    new_names = [name.strip() for name in columns[0].to_pylist()] if naming else [""] * n_rows
    if any(names):
        turned, new_names = [pa.array([names[at] for at in kept], columns[0].type), *turned], ["", *new_names]
    dropped = [names[at] for at in np.flatnonzero(text) if at]
    return [pa.chunked_array([column]) for column in turned], new_names, dropped


def _decimal_of_file(columns: list[pa.ChunkedArray], names: list[str], options: ReadOptions) -> str | None:
    """The mark in the columns that are mostly numbers, which settles those that can be read both ways."""
    columns, n_rows = columns[:200], len(columns[0])
    rows = np.arange(0, n_rows, max(1, n_rows * len(columns) // _SAMPLE_CELLS))
    cells = flatten([column.take(rows) for column in columns])
    numeric = Spelled.of(cells).is_number.reshape(len(columns), -1).mean(axis=1) > 0.3
    positions = np.flatnonzero(np.repeat(numeric, len(rows)))
    spelled = Spelled.of(cells.take(positions))
    if decimal := spelled.decimal or options.usual_decimal:
        return decimal
    # Where semicolons part the cells, 1.234 is as likely a thousand as not. So it is elsewhere in a column
    # such as 950 and 12.400, since a program that writes no zeros after 950 would write 12.4.
    bare, padded = (
        matches(cells, pattern).reshape(len(columns), -1).any(axis=1)
        for pattern in (r"^-?[1-9]\d{0,2}$", r"\.\d\d0$")
    )
    doubted = np.asarray((options.delimiter == ";") | (bare & padded & (options.delimiter != ",")))
    if (unsettled := spelled.is_ambiguous & doubted[positions // len(rows)]).any():
        at = positions[unsettled][0]
        raise InputError(ambiguity(cells[at].as_py(), names[at // len(rows)]))
    return None
