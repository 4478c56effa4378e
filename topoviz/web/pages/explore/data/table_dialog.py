"""The dialog that shows how the table was read and lets the user overrule every guess."""

from typing import Any

from dash import ALL, ClientsideFunction, Dash, Input, Output, State, ctx, dcc, html, no_update
from dash.exceptions import PreventUpdate

from topoviz.tables import ROLES, SCALINGS, STEPS, TRANSFORMS
from topoviz.web.components import choice, field, notice, panel
from topoviz.web.pages.explore.data import edits, ids
from topoviz.web.pages.explore.data.draft import Draft, Preview, preview
from topoviz.web.pages.explore.data.note_list import button_id, clicked_position, note_at, note_list
from topoviz.web.pages.explore.data.read_form import first_rows, options_from, read_controls
from topoviz.web.pages.explore.data.roles_form import (
    PAGE_LENGTH,
    matching,
    roles_table,
    settings_of,
    weight_from,
)

_MOST_TIMES = 100
_SHOWN = "data-dialog-shown"  # counts the edits that change more than the control that made them


def layout() -> html.Div:
    def small(label: str, id: Any) -> html.Button:
        return html.Button(label, id=id, className="button small")

    tools = [
        dcc.Input(id=ids.SEARCH, placeholder="Find columns", debounce=0.2, autoComplete="off"),
        html.Span("Set all found to", className="muted"),
        *(small(ROLES[role], ids.bulk(role)) for role in ("train", "show", "ignore")),
        choice(ids.BULK_TRANSFORM, TRANSFORMS, None, placeholder="Transform", maxHeight=260),
        html.Div(
            [
                html.Span(id="data-page-range", className="muted"),
                small("Back", "data-back"),
                small("Next", "data-next"),
            ],
            className="tools",
        ),
    ]
    footer = [
        field(
            "Scaling",
            choice(ids.SCALING, SCALINGS, "standard"),
            "Without scaling, columns with large numbers decide the map.",
        ),
        field(
            "Time",
            choice(ids.TIME, {}, None, placeholder=""),
            "The column that orders the rows. It isn't trained on.",
        ),
        field("Handled automatically", dcc.Checklist(STEPS, list(STEPS), id=ids.STEPS, inline=True)),
        html.Button("Done", id="data-done", className="button primary"),
    ]
    content = panel(
        html.Span(id="data-title"),
        html.Div(id="data-options", className="read-options"),
        html.Div(id="data-dialog-notices", className="stack"),
        html.Div(id="data-rows", className="first-rows"),
        html.Div(tools, id="data-tools", className="row"),
        html.Div(id="data-columns"),
        html.Footer(footer, className="row"),
        role="dialog",
        **{"aria-label": "Columns and preview", "aria-modal": "true"},
    )
    stores = [dcc.Store(id=ids.PAGE, data=0), dcc.Store(id=_SHOWN, data=0)]
    return html.Div([content, *stores], id=ids.DIALOG, className="modal", hidden=True)


def register(app: Dash) -> None:
    _register_views(app)
    _register_edits(app)
    app.clientside_callback(
        ClientsideFunction("data", "toggleDialog"),
        Output(ids.DIALOG, "hidden"),
        Input("data-open", "n_clicks"),
        Input("data-done", "n_clicks"),
        prevent_initial_call=True,
    )
    # The controls of one table must not linger over another.
    parts = ("data-title", "data-options", "data-dialog-notices", "data-rows", "data-columns")
    app.clientside_callback(
        "() => [null, null, null, null, null, '', 0]",
        *(Output(part, "children", allow_duplicate=True) for part in parts),
        Output(ids.SEARCH, "value"),
        Output(ids.PAGE, "data", allow_duplicate=True),
        Input(ids.SOURCE, "value"),
        prevent_initial_call=True,
    )


def _register_views(app: Dash) -> None:
    @app.callback(
        Output("data-options", "children"),
        Output("data-rows", "children"),
        Output("data-tools", "hidden"),
        Output(ids.SCALING, "value"),
        Output(ids.STEPS, "value"),
        Output(ids.TIME, "options"),
        Output(ids.TIME, "value"),
        Input(ids.DIALOG, "hidden"),
        Input(_SHOWN, "data"),
        State(ids.DRAFT, "data"),
        prevent_initial_call=True,
    )
    def show_reading(hidden: bool, _: int, draft: Draft) -> tuple[Any, ...]:
        if hidden:
            raise PreventUpdate
        shown = preview(draft)
        rows = first_rows(shown.reading.table) if shown.reading else None
        return (
            read_controls(draft, shown),
            rows,
            not shown.reading,
            draft["choices"].get("scaling", "standard"),
            edits.steps_taken(draft),
            [{"value": name, "label": name or "Row order"} for name in _time_options(draft, shown)],
            edits.time_of(draft, shown),
        )

    @app.callback(
        Output("data-columns", "children"),
        Output("data-page-range", "children"),
        Output(ids.PAGE, "data"),
        Output("data-back", "disabled"),
        Output("data-next", "disabled"),
        Input(ids.DIALOG, "hidden"),
        Input(_SHOWN, "data"),
        Input(ids.SEARCH, "value"),
        Input("data-back", "n_clicks"),
        Input("data-next", "n_clicks"),
        State(ids.PAGE, "data"),
        State(ids.DRAFT, "data"),
        prevent_initial_call=True,
    )
    def show_columns(
        hidden: bool, _: int, search: str, _back: int, _next: int, page: int, draft: Draft
    ) -> tuple[Any, ...]:
        if hidden:
            raise PreventUpdate
        if (shown := preview(draft)).reading is None:
            return None, "", 0, True, True
        found = matching(list(shown.guesses), search)
        last = max(0, len(found) - 1) // PAGE_LENGTH
        wanted = {"data-back": page - 1, "data-next": page + 1, ids.SEARCH: 0}.get(
            str(ctx.triggered_id), page
        )
        page = min(max(wanted, 0), last)
        start = page * PAGE_LENGTH
        positions = found[start : start + PAGE_LENGTH]
        extent = f"{start + 1:,}–{start + len(positions):,} of {len(found):,}" if found else ""
        return (
            roles_table(draft, shown, shown.reading.table, positions),
            extent,
            page,
            page == 0,
            page == last,
        )

    @app.callback(
        Output("data-title", "children"),
        Output("data-dialog-notices", "children"),
        Input(ids.DIALOG, "hidden"),
        Input(ids.DRAFT, "data"),
        prevent_initial_call=True,
    )
    def show_notices(hidden: bool, draft: Draft) -> tuple[Any, Any]:
        if hidden:
            raise PreventUpdate
        shown = preview(draft)
        boxes = [notice(shown.error, "error")] if shown.error else []
        boxes += [notice(note_list(shown.notices, "dialog"))] if shown.notices else []
        return [
            draft["name"],
            html.Span(f" · {shown.extent}" if shown.reading else "", className="term"),
        ], boxes


def _time_options(draft: Draft, shown: Preview) -> list[str]:
    """Columns that aren't trained on come first, so a wide table's time is always among them."""
    names = sorted(shown.roles, key=lambda name: shown.roles[name] == "train")[:_MOST_TIMES]
    return list(dict.fromkeys(["", edits.time_of(draft, shown), *names]))


def _register_edits(app: Dash) -> None:
    """Controls also fire when they are drawn, so each edit first asks whether anything differs."""
    outputs = (Output(ids.DRAFT, "data", allow_duplicate=True), Output(_SHOWN, "data", allow_duplicate=True))
    states = (State(ids.DRAFT, "data"), State(_SHOWN, "data"))

    @app.callback(*outputs, Input(ids.option(ALL), "value"), *states, prevent_initial_call=True)
    def change_reading(_: list[Any], draft: Draft, redraws: int) -> tuple[Draft, int]:
        values = {control["id"]["name"]: control.get("value") for control in ctx.inputs_list[0]}
        others = {name: value for name, value in draft["options"].items() if name not in values}
        if (options := others | options_from(values)) == draft["options"]:
            raise PreventUpdate
        return edits.with_options(draft, options), redraws + 1

    @app.callback(*outputs, Input(ids.column(ALL, ALL), "value"), *states, prevent_initial_call=True)
    def change_columns(_: list[Any], draft: Draft, redraws: int) -> tuple[Draft, Any]:
        if not ctx.inputs_list[0] or (shown := preview(draft)).reading is None:
            raise PreventUpdate
        edited, redraw = draft, False
        for control in ctx.inputs_list[0]:
            setting, value = control["id"]["setting"], control.get("value")
            column = shown.reading.table.iloc[:, control["id"]["position"]]
            value = weight_from(value) if setting == "weight" else value
            if value != settings_of(draft, shown, column)[setting]:
                edited = edits.with_column(edited, str(column.name), setting, value)
                redraw |= setting != "weight"
        if edited is draft:
            raise PreventUpdate
        return edited, redraws + 1 if redraw else no_update

    @app.callback(
        *outputs,
        Input(ids.bulk(ALL), "n_clicks"),
        State(ids.SEARCH, "value"),
        *states,
        prevent_initial_call=True,
    )
    def change_all_found(clicks: list[int], search: str, draft: Draft, redraws: int) -> tuple[Draft, int]:
        if not any(clicks):
            raise PreventUpdate
        names = list(preview(draft).guesses)
        roles = {names[position]: ctx.triggered_id["role"] for position in matching(names, search)}
        return edits.with_roles(draft, roles), redraws + 1

    @app.callback(
        *outputs,
        Output(ids.BULK_TRANSFORM, "value"),
        Input(ids.BULK_TRANSFORM, "value"),
        State(ids.SEARCH, "value"),
        *states,
        prevent_initial_call=True,
    )
    def transform_all_found(kind: str, search: str, draft: Draft, redraws: int) -> tuple[Draft, int, None]:
        if not kind or (reading := preview(draft).reading) is None:
            raise PreventUpdate
        numbers = reading.table.select_dtypes("number").columns.tolist()
        names = [numbers[position] for position in matching(numbers, search)]
        return edits.with_transform(draft, kind, None if names == numbers else names), redraws + 1, None

    @app.callback(
        *outputs, Input(ids.SCALING, "value"), Input(ids.STEPS, "value"), *states, prevent_initial_call=True
    )
    def change_all(scaling: str, steps: list[str], draft: Draft, redraws: int) -> tuple[Draft, int]:
        if (scaling, set(steps)) == (
            draft["choices"].get("scaling", "standard"),
            set(edits.steps_taken(draft)),
        ):
            raise PreventUpdate
        return edits.with_steps(edits.with_choices(draft, scaling=scaling), steps), redraws + 1

    @app.callback(*outputs, Input(ids.TIME, "value"), *states, prevent_initial_call=True)
    def change_time(name: str | None, draft: Draft, redraws: int) -> tuple[Draft, int]:
        if name is None or name == edits.time_of(draft, preview(draft)):
            raise PreventUpdate
        return edits.with_time(draft, name), redraws + 1

    @app.callback(
        *outputs,
        *(Input(button_id(place, ALL), "n_clicks") for place in ("dialog", "sidebar")),
        *states,
        prevent_initial_call=True,
    )
    def follow_note(_dialog: list[int], _sidebar: list[int], draft: Draft, redraws: int) -> tuple[Draft, int]:
        position = clicked_position()
        return edits.with_note(draft, note_at(preview(draft).notices, position)), redraws + 1
