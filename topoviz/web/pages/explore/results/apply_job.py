"""The job that places an uploaded table on a model."""

from typing import Any

import numpy as np

from topoviz.analysis import Model
from topoviz.analysis.archive import write_blocks
from topoviz.analysis.browse import first_in_order
from topoviz.analysis.summaries import row_names
from topoviz.export import placed_rows
from topoviz.figures import groups_words
from topoviz.figures.groups_map import new_rows_map
from topoviz.tables import read_file
from topoviz.web.jobs import current_job
from topoviz.web.jobs.job import Report
from topoviz.web.storage import current_workspace

ModelSource = dict[str, Any]  # {"upload": id} or {"run": id, "revision": n}

ROWS_FILE = "rows.csv"
_MOST_MISFITS = 5


def open_model(source: ModelSource) -> tuple[str, Model]:
    """The model and what to call it."""
    if "upload" in source:
        upload = current_workspace().upload(source["upload"])
        return upload.name, Model.open(upload.path, upload.name)
    run = current_workspace().run(source["run"])
    return run.name, run.analysis().model


def place_rows(_: Report, source: ModelSource, upload_id: str) -> dict[str, Any]:
    """Writes the rows with their results, and returns what the dialog shows."""
    model, upload = open_model(source)[1], current_workspace().upload(upload_id)
    reading = read_file(upload.path, **model.read_options)
    rows, notices = model.apply(reading.table)
    write_blocks(current_job().output / ROWS_FILE, placed_rows(reading, model, rows))

    names = model.group_names
    sizes, misfits = (
        np.bincount(groups, minlength=len(names)) for groups in (rows.group, rows.group[~rows.fits])
    )
    worst = first_in_order(rows.outlier, np.flatnonzero(~rows.fits), _MOST_MISFITS, descending=True)
    worst_names = row_names(reading.table, model.preparation.row_name, rows.index[worst])
    return {
        "name": upload.name,
        "summary": groups_words.placed(rows),
        "notices": [*reading.notices, *notices],
        "groups": [
            [name, f"{size:,}", groups_words.percent(size / len(rows)), f"{n:,}"]
            for name, size, n in zip(names, sizes, misfits, strict=True)
        ],
        "misfits": [
            [name, names[rows.group[row]], groups_words.score(rows.outlier[row])]
            for name, row in zip(worst_names, worst, strict=True)
        ],
        "map": new_rows_map(model, rows),
    }
