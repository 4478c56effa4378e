"""How the file of new rows is read: the preview and the options that a training file has."""

from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html
from dash.exceptions import PreventUpdate

from topoviz.analysis.applied import read_for
from topoviz.errors import InputError
from topoviz.tables.reading.workbook import sheet_names
from topoviz.web.pages.explore.data.draft import PREVIEW_CELLS, Preview
from topoviz.web.pages.explore.data.read_form import first_rows, options_from, read_controls
from topoviz.web.pages.explore.results.apply_job import ModelSource, open_model
from topoviz.web.storage import current_workspace

# {"upload": id, "options": the user's own, "day_first": bool if answered}, or None until a file has arrived.
DRAFT = "apply-draft"


def day_button(day_first: Any) -> dict[str, Any]:
    return {"type": "apply-day-first", "value": day_first}


def _option(name: Any) -> dict[str, Any]:
    return {"type": "apply-option", "name": name}


def layout() -> html.Div:
    return html.Div([html.Div(id="apply-reading"), dcc.Store(id=DRAFT)])


def register(app: Dash) -> None:
    @app.callback(
        Output(DRAFT, "data"),
        Input("apply-rows", "data"),
        Input(_option(ALL), "value"),
        Input(day_button(ALL), "n_clicks"),
        State(DRAFT, "data"),
        State("apply-source", "data"),
        prevent_initial_call=True,
    )
    def change(
        upload: dict[str, Any] | None, _: list[Any], clicks: list[int], draft: Any, source: ModelSource | None
    ) -> dict[str, Any] | None:
        """Controls also fire when they are drawn, so it first asks whether anything differs."""
        arrived = (upload or {}).get("id")
        if arrived != (draft or {}).get("upload"):
            return {"upload": arrived, "options": {}} if arrived else None
        if not (draft and source and ctx.inputs_list[1]):
            raise PreventUpdate
        if any(clicks) and ctx.triggered_id["type"] == day_button(None)["type"]:
            return draft | {"day_first": ctx.triggered_id["value"]}
        values = {control["id"]["name"]: control.get("value") for control in ctx.inputs_list[1]}
        lasting = open_model(source)[1].read_options
        chosen = options_from(values, lasting)
        if lasting.get("multipliers") and chosen.get("multipliers", ()) is None:
            del chosen["multipliers"]  # the model's own list of columns stands
        others = {name: value for name, value in draft["options"].items() if name not in values}
        options = others | {
            name: value for name, value in chosen.items() if value != _plain(lasting.get(name, ...))
        }
        if options == draft["options"]:
            raise PreventUpdate
        return draft | {"options": options}

    @app.callback(
        Output("apply-reading", "children"),
        Input(DRAFT, "data"),
        Input("apply-source", "data"),
        prevent_initial_call=True,
    )
    def show(draft: dict[str, Any] | None, source: ModelSource | None) -> html.Details | None:
        if not (draft and source):
            return None
        try:
            model, path = open_model(source)[1], current_workspace().upload(draft["upload"]).path
        except InputError:
            return None  # the job says why
        try:
            reading = read_for(model, path, PREVIEW_CELLS, **draft["options"])
            shown = Preview(reading, notices=reading.notices, sheets=reading.sheets)
        except InputError:
            shown = Preview(sheets=sheet_names(path))
        troubled = shown.reading is None or bool(model.preparation.absent(shown.reading.table))
        # Every model has a rule for these, which is worth a control only if this file has such cells.
        idle = {"bounds", "multipliers"} - {getattr(notice, "option", "") for notice in shown.notices}
        lasting = {name: value for name, value in model.read_options.items() if name not in idle}
        controls = read_controls(draft | {"options": lasting | draft["options"]}, shown, _option)
        rows = [html.Div(first_rows(shown.reading.table), className="first-rows")] if shown.reading else []
        return html.Details(
            [
                html.Summary("Preview, and how the file is read"),
                html.Div(controls, className="read-options"),
                *rows,
            ],
            open=troubled or bool(draft["options"]),
            key=str(draft),
        )


def _plain(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value
