"""From a table to its analysis."""

import re
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from topoviz.analysis.data import Data
from topoviz.analysis.model import Model
from topoviz.analysis.result import Analysis
from topoviz.analysis.settings import Settings, Source
from topoviz.errors import InputError
from topoviz.tables import Preparation, Reading, as_table
from topoviz.tables.notes import gathered
from topoviz.training.trainer import Observer


def analyse(
    table: pd.DataFrame | Reading,
    settings: Settings | None = None,
    observer: Observer | None = None,
    source: Source | None = None,
    on_prepared: Callable[[Preparation, np.ndarray], object] | None = None,
) -> Analysis:
    """Prepare the table, train a map, find its groups and place every row.

    Parameters
    ----------
    table : DataFrame or Reading
        A `Reading`, from `read_file`, brings its notices along, and lets exports spell each cell as the
        file did.
    settings : Settings, default=None
        The method, the lattice, the stop, the seed and the columns' roles. None takes every default.
    observer : callable, default=None
        Called with a `Progress` after each epoch.
    source : Source, default=None
        Where the table came from, for the report and the script.
    on_prepared : callable, default=None
        Called with the `Preparation` and the matrix, before training.

    Returns
    -------
    Analysis
        Immutable. The same table and settings give the same one.

    Raises
    ------
    InputError
        If the table or the settings can't be used. The message names the cause.

    Examples
    --------
    >>> import topoviz
    >>> from topoviz.datasets import DATASETS
    >>> analysis = topoviz.analyse(DATASETS["3M-2D"].load())
    >>> analysis.group_names
    ['Group 1', 'Group 2', 'Group 3']
    """
    settings, source = (settings or Settings()).pinned(), source or Source()
    if isinstance(table, Reading):
        source = replace(source, options=asdict(table.options))
        table, written, notices = table.table, table.written, table.notices
    else:
        table, written, notices = as_table(pd.DataFrame(table)), pd.DataFrame(), ()
    preparation = Preparation.fit(table, settings.choices)
    prepared = preparation.transform(table)
    if on_prepared:
        on_prepared(preparation, prepared.matrix)
    fitted = settings.build_map().fit(prepared.matrix, observer=observer)
    if settings.frame is not None:
        frame = next(fitted.timeline(prepared.matrix, {settings.frame}), None)
        if frame is None:
            raise InputError(f"This run's timeline ends before frame {settings.frame}.")
        fitted = frame
    finder = settings.build_finder().fit_map(fitted, prepared.matrix)
    data = Data(table, written, prepared, source, gathered(notices, preparation.notices, prepared.notices))
    return Analysis.of(data, Model(settings, preparation, finder, _lasting(source.options, preparation)))


def _lasting(options: dict[str, Any], preparation: Preparation) -> dict[str, Any]:
    """The read options that describe the data rather than the one file, and so hold for new rows."""
    kinds = {
        name: kind
        for name, kind in options.get("kinds", {}).items()
        if preparation.roles.get(name) == "train"
    }
    # A few new rows may hold only the levels that look like numbers, such as "3+" or ">50K".
    for name, levels in (preparation.levels | preparation.orders).items():
        if options and any(re.search(r"\d", level) and re.search(r"[^-\d.]", level) for level in levels):
            kinds[name] = "text"
    lasting = {name: options.get(name) for name in ("missing", "transpose", "bounds", "keep_totals")}
    lasting |= {"kinds": kinds, "usual_decimal": options.get("decimal")}
    lasting = {name: value for name, value in lasting.items() if value}
    if options.get("multipliers") is not None:  # an empty list rules them out
        lasting["multipliers"] = list(options["multipliers"])
    return lasting if options.get("compensate", True) else lasting | {"compensate": False}
