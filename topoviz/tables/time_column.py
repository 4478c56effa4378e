"""Which column tells when each row was recorded."""

import re
from collections.abc import Mapping

import pandas as pd

from topoviz._util.wording import quoted
from topoviz.errors import InputError
from topoviz.tables import bookkeeping
from topoviz.tables.choices import Choices
from topoviz.tables.dates import DateFormat, date_format
from topoviz.tables.notes import Note
from topoviz.tables.roles import Guess

_CLOCK_NAME = re.compile(r"(?i)t$|.*(time|clock|elapsed|second|zeit)")
_BIRTH = re.compile(r"(?i)birth|born|\bdob\b")
_MOST_TRIED = 6


def time_column(
    table: pd.DataFrame, roles: Mapping[str, str], choices: Choices, guesses: Mapping[str, Guess]
) -> tuple[str | None, bool | None, list[Note]]:
    """The column, whether its dates have the day first, and the question of that if they don't tell."""
    name = _guessed(table, roles, guesses) if choices.time is None else choices.time or None
    if name is None or table[name].dtype.kind in "iuf":
        return name, None, []
    if (found := date_format(table[name], choices.day_first)) is None:
        raise InputError(f"{quoted(name)} can't be the time: it holds neither dates nor numbers.")
    return name, found.day_first, day_question(name, found) if choices.day_first is None else []


def day_question(name: str, found: DateFormat) -> list[Note]:
    if found.unsure is None:
        return []
    date, other = pd.to_datetime(found.unsure, format=found.form), "month" if found.day_first else "day"
    said = (
        f"The dates in {quoted(name)} can be read both ways. {quoted(found.unsure)} was taken for "
        f"{date.day} {date.month_name()} {date.year}. Does the {other} come first?"
    )
    return [Note(said, f"Read the {other} first", {"day_first": not found.day_first}, question=True)]


def _guessed(table: pd.DataFrame, roles: Mapping[str, str], guesses: Mapping[str, Guess]) -> str | None:
    """The first column of dates, or else a clock. A month or a weekday comes round again, and is neither."""
    shown = [name for name, role in roles.items() if role in ("show", "name") and not _BIRTH.search(name)]
    dated = [name for name in shown if guesses[name].reason in (bookkeeping.DATES, bookkeeping.UNIX_TIME)]
    # Text comes before numbers, which may be years.
    for name in sorted(dated, key=lambda name: table[name].dtype.kind in "iuf")[:_MOST_TRIED]:
        column = table[name]
        if column.min() > 1000 if column.dtype.kind in "iuf" else date_format(column):
            return name
    return next((name for name in shown if _CLOCK_NAME.match(name) and _runs_on(table[name])), None)


def _runs_on(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf" and column.nunique() > 2 and (column.diff() < 0).mean() < 0.05
