"""New rows on a trained map: what the page, the command line and the report say of them comes from here."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from topoviz._util.wording import listed, quoted
from topoviz.analysis.course import Course
from topoviz.analysis.data import Data
from topoviz.analysis.departures import Departures, from_training
from topoviz.analysis.grouped import GroupedRows
from topoviz.analysis.model import Model
from topoviz.analysis.settings import Source
from topoviz.analysis.shifts import Shift, shifts
from topoviz.errors import InputError
from topoviz.tables import Choices, Note, Reading, ReadOptions, as_table, guess_roles, read_file
from topoviz.tables.dates import times_of
from topoviz.tables.reading.reader import Paths
from topoviz.tables.time_column import time_column

_MOST_SHIFTS, _FEWEST_IN_COURSE, _MOST_GUESSED = 6, 10, 20


@dataclass(frozen=True, eq=False)
class Applied(GroupedRows):
    time: str | None  # the column that orders the rows; None for the table's own order

    @classmethod
    def of(
        cls,
        model: Model,
        reading: Reading | pd.DataFrame,
        name: str = "",
        time: str | None = None,
        day_first: bool | None = None,
    ) -> Applied:
        """`time` None takes the model's time column, or else guesses one, and "" the rows' order."""
        if not isinstance(reading, Reading):
            reading = Reading(as_table(reading), pd.DataFrame(), ReadOptions())
        table, prepared = reading.table, model.prepare(reading.table)
        column, day_first, questions = _time(model, table, time, day_first)
        model = replace(model, preparation=replace(model.preparation, day_first=day_first))
        source, notices = (
            Source(name, options=asdict(reading.options)),
            (*questions, *reading.notices, *prepared.notices),
        )
        return cls(
            Data(table, reading.written, prepared, source, notices), model, model.place(prepared), column
        )

    @property
    def notices(self) -> tuple[str, ...]:
        return self.data.notices

    @property
    def has_course(self) -> bool:
        return len(self.rows) >= _FEWEST_IN_COURSE

    @property
    def training_shares(self) -> np.ndarray:
        return self.model.training_sizes / self.model.training_sizes.sum()

    @cached_property
    def shifts(self) -> list[Shift]:
        return shifts(self.model.moments, self.matrix, _MOST_SHIFTS)

    @cached_property
    def course(self) -> Course:
        return Course.of(self, self.time)

    @cached_property
    def departures(self) -> Departures:
        return from_training(self, self.course)


def _time(
    model: Model, table: pd.DataFrame, asked: str | None, day_first: bool | None
) -> tuple[str | None, bool | None, list[Note]]:
    if asked and asked not in table:
        raise InputError(f"The table has no column {quoted(asked)}. It has {listed(table.columns, 12)}.")
    known, trained = model.preparation.time, set(model.preparation.columns("train"))
    if (
        asked is None
        and known in table
        and (times := times_of(table[known]))
        and np.isfinite(times.values).any()
    ):
        asked = known
    choices = Choices(time=asked, day_first=model.preparation.day_first if day_first is None else day_first)
    others = [name for name in table.columns if name not in trained] if asked is None else []
    guesses = guess_roles(table[others[:_MOST_GUESSED]], Choices(without=("all",))) if others else {}
    return time_column(table, dict.fromkeys(guesses, "show"), choices, guesses)


def read_for(model: Model, path: Paths, most_cells: int | None = None, **options: Any) -> Reading:
    """A file of new rows. If guesses don't give the trained columns, the training file's layout may."""
    kinds = model.read_options.get("kinds", {}) | options.get("kinds", {})
    options = model.read_options | options | {"kinds": kinds}
    outcomes: list[Reading | InputError] = []
    for layout in ({}, model.file_layout) if model.file_layout.keys() - options.keys() else ({},):
        try:
            outcomes.append(reading := read_file(path, most_cells=most_cells, **layout | options))
        except InputError as error:
            outcomes.append(error)
            continue
        if not model.preparation.absent(reading.table):
            return reading
    if isinstance(outcomes[0], InputError):
        raise outcomes[0]
    return outcomes[0]
