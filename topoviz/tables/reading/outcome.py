"""What the reader returns."""

from dataclasses import dataclass

import pandas as pd

from topoviz.tables.reading.options import ReadOptions


@dataclass(frozen=True)
class Reading:
    """A table and how it came to be. Every column of `table` holds numbers or text."""

    table: pd.DataFrame
    written: pd.DataFrame  # cells as the file spells them; a column absent here is exact in `table`
    options: ReadOptions  # with the guesses filled in
    notices: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    partial: bool = False  # the file goes on past `most_cells`
    files: tuple[str, ...] = ()  # their names, if it was read from several
