"""The field's own formats, which declare their columns: SOM_PAK and ESOM's .lrn."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from topoviz.errors import InputError
from topoviz.tables.reading.delimited import TextFile
from topoviz.tables.reading.grid import Record
from topoviz.tables.reading.options import ReadOptions

_LRN_MEASUREMENT = "1"  # the other column types are keys, classes and unused columns


def declared_records(text: TextFile, options: ReadOptions) -> tuple[Iterator[Record], ReadOptions] | None:
    """The names and then the rows, with the options that the format fixes; None for other files."""
    rows = [line for line in text.first_lines if line.strip() and not line.startswith("#")]
    plain = replace(options, skip_rows=0, header_rows=1, decimal=options.decimal or ".")
    if len(rows) > 4 and re.fullmatch(r"%\s*\d+\s*%\s*\d+\s*%[\d\s]+", "".join(rows[:3])):
        types, names = rows[2][1:].split(), _lrn_cells(rows[3].lstrip("% \t"))
        kinds = {name: "text" for name, kind in zip(names, types, strict=False) if kind != _LRN_MEASUREMENT}
        return _lrn(text, names, int(rows[0][1:])), replace(plain, kinds=kinds | options.kinds)
    if len(rows) > 1 and (start := re.fullmatch(r"\s*(\d+)(\s+(hexa|rect)\s.*)?\s*", rows[0])):
        dimension = int(start[1])
        names = [name for line in text.first_lines if line.startswith("#n ") for name in line.split()[1:]]
        first_row = rows[1].split()[:dimension]
        numbers = all(re.fullmatch(r"(?i)x|nan|[-+.\de]+", cell) for cell in first_row)
        if numbers and len(first_row) == dimension and (dimension > 1 or names):
            fixed = replace(plain, missing=(*options.missing, "x"), kinds={"label": "text"} | options.kinds)
            return _som_pak(text, names + [""] * (dimension - len(names))), fixed
    return None


def _data_lines(text: TextFile) -> Iterator[tuple[int, str]]:
    return ((n, line) for n, line in enumerate(text.lines(), 1) if line.strip() and line[0] not in "#%")


def _lrn_cells(line: str) -> list[str]:
    return line.strip().split("\t" if "\t" in line else None)


def _lrn(text: TextFile, names: list[str], promised: int) -> Iterator[Record]:
    yield Record(1, names)
    found = 0
    for number, line in _data_lines(text):
        found += 1
        yield Record(number, _lrn_cells(line))
    if found < promised:
        raise InputError(f"The .lrn file declares {promised:,} rows but holds {found:,}. Was it cut short?")


def _som_pak(text: TextFile, names: list[str]) -> Iterator[Record]:
    lines, dimension = _data_lines(text), len(names)
    next(lines)
    labelled = any(len(line.split()) > dimension for _, line in islice(_data_lines(text), 1, None))
    yield Record(1, [*names, "label" if labelled else ""])
    for number, line in lines:
        cells = line.split()
        if len(cells) < dimension:
            raise InputError(f"Line {number:,} has {len(cells)} values, but the file declares {dimension}.")
        yield Record(number, [*cells[:dimension], " ".join(cells[dimension:])])
