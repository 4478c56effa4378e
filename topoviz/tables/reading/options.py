"""How a file is read: each guess that the user may overrule."""

import io
from dataclasses import dataclass, field

from topoviz.errors import InputError

WHITESPACE = " "
KINDS = ("number", "text")


@dataclass(frozen=True)
class ReadOptions:
    """None leaves a setting to be guessed."""

    encoding: str | None = None
    delimiter: str | None = None  # one character; a space means any run of spaces and tabs
    decimal: str | None = None  # "." or ",": settles numbers such as 1,234 that can be read both ways
    usual_decimal: str | None = None  # stands in for `decimal` only if the file itself shows neither mark
    skip_rows: int | None = None  # rows above the table, empty ones included
    header_rows: int | None = None  # 0 for no column names
    footer_rows: int | None = None  # totals and notes below the table, empty rows not counted
    sheet: str | None = None
    missing: tuple[str, ...] = ()  # further marks for "no value", such as "-999"
    kinds: dict[str, str] = field(default_factory=dict)  # column name -> one of KINDS
    transpose: bool = False

    def __post_init__(self) -> None:
        marks = self.missing if isinstance(self.missing, list | tuple | set) else [self.missing]
        object.__setattr__(self, "missing", tuple(str(mark).strip() for mark in marks))
        if self.delimiter is not None and (len(self.delimiter.encode()) != 1 or self.delimiter in '"\r\n\0'):
            raise InputError(
                f"The delimiter must be one character such as , or ; and not {self.delimiter!r}."
            )
        for mark in (self.decimal, self.usual_decimal):
            if mark not in (None, ".", ","):
                raise InputError(f"The decimal mark must be a point or a comma, not {mark!r}.")
        for name in ("skip_rows", "header_rows", "footer_rows"):
            if (rows := getattr(self, name)) is not None and (not isinstance(rows, int) or rows < 0):
                raise InputError(f"The count of {name.replace('_', ' ')} must be 0 or more, not {rows!r}.")
        if unknown := set(self.kinds.values()) - set(KINDS):
            raise InputError(f"A column's kind is number or text, not {unknown.pop()!r}.")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except LookupError:
            raise InputError(f"There is no text encoding called {self.encoding!r}.") from None
