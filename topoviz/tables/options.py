"""How a file is read: each guess that the user may overrule."""

from dataclasses import dataclass

WHITESPACE = " "


@dataclass(frozen=True)
class ReadOptions:
    """None leaves a setting to be guessed."""

    encoding: str | None = None
    delimiter: str | None = None  # one character; a space means any run of spaces and tabs
    decimal: str | None = None  # "." or ","
    skip_rows: int | None = None  # lines above the table
    header: bool | None = None  # whether the table's first row names its columns
    footer_rows: int | None = None  # rows below the table, such as totals and notes
    sheet: str | None = None
    missing: tuple[str, ...] = ()  # further marks for "no value", such as "-999"
    transpose: bool = False
