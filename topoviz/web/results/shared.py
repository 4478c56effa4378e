"""What the parts of this slice have in common."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from dash import html
from dash.exceptions import PreventUpdate

from topoviz.analysis import Analysis
from topoviz.web.storage import current_workspace
from topoviz.web.storage.runs import Run

Shown = dict[str, Any] | None  # the value of ids.RUN
Selection = dict[str, Any] | None  # the value of ids.SELECTION

PLOT_HINT = "Median and spread of these rows (colour) and the rest (grey). Italics: not trained on."


def finished_run(shown: Shown) -> Run:
    """The run on show. While there is none, the callback that asks does nothing."""
    if not shown or not (run := current_workspace().run(shown["id"])).revision:
        raise PreventUpdate
    return run


def selected(analysis: Analysis, selection: Selection) -> np.ndarray:
    """A mask of the selected rows. A group is its own rows, since a border neuron may win another's too."""
    if selection and selection.get("group") is not None:
        return analysis.rows.group == selection["group"]
    return np.isin(analysis.rows.neuron, (selection or {}).get("neurons", []))


def text_table(columns: Sequence[Any], rows: Sequence[Sequence[Any]]) -> html.Table:
    def cell(kind: type, content: Any) -> Any:
        return kind(content, title=content if isinstance(content, str) else None)

    head = html.Thead(html.Tr([cell(html.Th, name) for name in columns]))
    body = html.Tbody([html.Tr([cell(html.Td, content) for content in row]) for row in rows])
    return html.Table([head, body], className="table text-table")


def download_name(source: str, file: str) -> str:
    """Such as "penguins-rows.csv"."""
    stem = re.sub(r"\W+", "-", re.sub(r"(\.\w{2,8}){1,2}$", "", source)).strip("-")[:60]
    return f"{stem}-{file}" if stem else file
