"""The one reader behind the library, the page and the command line."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from topoviz.tables.options import ReadOptions
from topoviz.tables.typed import as_table


@dataclass(frozen=True)
class Reading:
    """A table and how it came to be. Every column of `table` holds numbers or text."""

    table: pd.DataFrame
    written: pd.DataFrame  # cells as the file spells them; a column absent here is exact in `table`
    options: ReadOptions  # with the guesses filled in
    notices: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()


def read_file(path: str | Path, **options: Any) -> Reading:
    table = as_table(pd.read_csv(path))
    written = pd.read_csv(path, dtype=str, keep_default_na=False).set_axis(table.columns, axis=1)
    return Reading(table, written, ReadOptions(**options))


def read_table(path: str | Path, **options: Any) -> pd.DataFrame:
    return read_file(path, **options).table
