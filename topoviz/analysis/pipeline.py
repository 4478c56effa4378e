"""From a table to its analysis."""

from collections.abc import Callable
from dataclasses import asdict, replace
from itertools import islice
from typing import Any

import pandas as pd

from topoviz.analysis.data import Data
from topoviz.analysis.model import Model
from topoviz.analysis.result import Analysis
from topoviz.analysis.settings import Settings, Source
from topoviz.errors import InputError
from topoviz.tables import Preparation, Reading, as_table


def analyse(
    table: pd.DataFrame | Reading,
    settings: Settings | None = None,
    observer: Callable[[Any], None] | None = None,
    source: Source | None = None,
) -> Analysis:
    """Prepare the table, train a map, find its groups and place every row.

    A `Reading` brings its notices along, and lets exports spell each cell as the file did.
    `observer` is called after each epoch.
    """
    settings, source = settings or Settings(), source or Source()
    settings = replace(settings, method=settings.method_name)  # a later release may have another default
    if isinstance(table, Reading):
        source = replace(source, options=asdict(table.options))
        table, written, notices = table.table, table.written, table.notices
    else:
        table, written, notices = as_table(table), pd.DataFrame(), ()
    preparation = Preparation.fit(table, settings.choices)
    prepared = preparation.transform(table)
    fitted = settings.build_map().fit(prepared.matrix, observer=observer)
    if settings.frame is not None:
        fitted = next(islice(fitted.timeline(prepared.matrix), settings.frame, None), None)
        if fitted is None:
            raise InputError(f"This run's timeline ends before frame {settings.frame}.")
    finder = settings.build_finder().fit_map(fitted, prepared.matrix)
    data = Data(table, written, prepared, source, (*notices, *preparation.notices, *prepared.notices))
    lasting = {name: source.options[name] for name in ("missing", "transpose") if source.options.get(name)}
    return Analysis.of(data, Model(settings, preparation, finder, lasting))
