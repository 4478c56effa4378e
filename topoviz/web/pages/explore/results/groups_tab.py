"""The Groups tab: name each group, and see what sets it apart."""

from typing import Any

import numpy as np
from dash import ALL, Dash, Input, Output, State, ctx, dcc, html
from dash.exceptions import PreventUpdate

from topoviz._util.wording import numbered_group
from topoviz.analysis import Analysis
from topoviz.analysis.contrast import typical_rows
from topoviz.analysis.model import LONGEST_NAME
from topoviz.figures import groups_words, views
from topoviz.figures.figure import Figure, message
from topoviz.figures.groups import by_group, differences_plot
from topoviz.figures.palette import group_colour
from topoviz.web import ids
from topoviz.web.components import graph, panel
from topoviz.web.pages.explore.results.shared import PLOT_HINT, text_table
from topoviz.web.shown import Stored, selected_rows, shown_analysis, shown_run, stored

_CARDS, _NAMES = {"type": "group-card", "group": ALL}, {"type": "group-name", "group": ALL}
_FINER = "For more or fewer groups, and how sure they are, open the Evidence tab."
_ONE_GROUP = (
    "The Columns tab shows how the rows still vary across the map. "
    "To cut them into parts all the same, go finer in the Evidence tab."
)


def layout() -> html.Div:
    against = panel(
        html.Span(id="label-title"),
        graph("groups-against-label"),
        hint=html.Span(id="label-agreement"),
        id="label-panel",
        className="by-group",
        hidden=True,
    )
    return html.Div(
        [
            dcc.Store(id="groups-drawn"),  # the run and revision that the cards show
            dcc.Store(id="group-described"),
            panel(
                "Groups",
                html.Div(id="group-cards"),
                hint="Click one to see it; type over its name.",
            ),
            panel(
                html.Span("What sets it apart", id="group-title"),
                graph("group-differences"),
                html.Div(id="group-typical"),
                hint=html.Span(id="group-hint"),
            ),
            html.Div([panel("On the map", graph("groups-map", linked=True)), against], className="stack"),
        ],
        className="results groups-tab",
    )


def register(app: Dash) -> None:
    @app.callback(
        Output("group-cards", "children"),
        Output("groups-drawn", "data"),
        Input(ids.RUN, "data"),
        State("groups-drawn", "data"),
    )
    def draw_cards(shown: Stored, drawn: Stored) -> tuple[list[Any], Stored]:
        if shown == drawn:  # after a renaming: a redraw would wipe the next name as it is being typed
            raise PreventUpdate
        analysis = shown_analysis(shown)
        cards = [_card(analysis, group) for group in range(len(analysis.group_names))]
        return [*cards, html.P(_FINER if len(cards) > 1 else _ONE_GROUP, className="hint")], shown

    @app.callback(
        Output(ids.RUN, "data", allow_duplicate=True),
        Output("groups-drawn", "data", allow_duplicate=True),
        Input(_NAMES, "value"),
        State("groups-drawn", "data"),
        prevent_initial_call=True,
    )
    def rename(names: list[str | None], drawn: Stored) -> tuple[Stored, Stored]:
        run = shown_run(drawn)
        named = analysis = run.analysis()
        if len(names) != len(analysis.group_names):
            raise PreventUpdate
        # Every box, not only the last one edited: Dash drops the answer to a call that another overtakes.
        for group, name in enumerate(names):
            if name != analysis.group_names[group]:
                named = named.renamed(group, name or "")
        if named.group_names == analysis.group_names:
            raise PreventUpdate
        shown = stored(run.edit(lambda _: named))
        return shown, shown

    @app.callback(
        Output(ids.SELECTION, "data", allow_duplicate=True),
        Input(_CARDS, "n_clicks"),
        State(ids.RUN, "data"),
        prevent_initial_call=True,
    )
    def select(_: list[int | None], shown: Stored) -> Stored:
        if not ctx.triggered_id or not ctx.triggered[0]["value"]:
            raise PreventUpdate
        group, labels = ctx.triggered_id["group"], shown_analysis(shown).groups.neuron_labels
        return {"neurons": np.flatnonzero(labels == group).tolist(), "group": group}

    @app.callback(
        Output("group-title", "children"),
        Output("group-hint", "children"),
        Output("group-differences", "figure"),
        Output("group-typical", "children"),
        Output(_CARDS, "aria-current"),
        Output("group-described", "data"),
        Input("groups-drawn", "data"),
        Input(ids.SELECTION, "data"),
        State("group-described", "data"),
    )
    def describe(drawn: Stored, selection: Stored, described: list[Any] | None) -> tuple[Any, ...]:
        analysis = shown_analysis(drawn)
        group = _selected_group(analysis, selection)
        if described == [drawn, group]:  # most clicks on the map stay within a group
            raise PreventUpdate
        differences = analysis.contrasts[group]
        columns = groups_words.telling_columns(analysis, differences)
        typical = groups_words.row_cells(
            analysis, typical_rows(analysis, analysis.group_rows(group)), columns
        )
        alone = len(analysis.group_names) == 1
        return (
            f"What sets {analysis.group_names[group]} apart",
            PLOT_HINT + groups_words.sampling_note(analysis),
            message("There is no other group")
            if alone
            else differences_plot(differences, group_colour(group)),
            text_table(["Typical rows", *columns], typical),
            [str(card["id"]["group"] == group).lower() for card in ctx.outputs_list[-2]],
            [drawn, group],
        )

    @app.callback(Output("groups-map", "figure"), Input(ids.RUN, "data"))
    def draw_map(shown: Stored) -> Figure:
        return views.climbing(shown_analysis(shown))

    @app.callback(
        Output("label-panel", "hidden"),
        Output("label-panel", "style"),
        Output("label-title", "children"),
        Output("label-agreement", "children"),
        Output("groups-against-label", "figure"),
        Input(ids.RUN, "data"),
    )
    def against_label(shown: Stored) -> tuple[Any, ...]:
        analysis = shown_analysis(shown)
        if not (label := analysis.preparation.label):
            return True, {}, "", "", message()
        return (
            False,
            {"--groups": len(analysis.group_names)},
            f"Groups against “{label}”",
            *by_group(analysis, label),
        )


def _card(analysis: Analysis, group: int) -> html.Div:
    name = dcc.Input(
        analysis.group_names[group],
        id={"type": "group-name", "group": group},
        debounce=True,
        maxLength=LONGEST_NAME,
        placeholder=numbered_group(group),
        autoComplete="off",
    )
    weak = html.Span("tentative", className="badge", title="The evidence for this split is weak")
    heading = [
        html.Button(group + 1, className="group-number", title="Select this group"),
        html.Label(name, title=f"The name of group {group + 1}"),
        *([weak] if analysis.groups.tentative[group] else []),
        html.Span(groups_words.size(analysis.group_sizes[group], len(analysis.rows)), className="muted"),
    ]
    return html.Div(
        [html.Header(heading), html.P(groups_words.group_sentence(analysis, group))],
        id={"type": "group-card", "group": group},
        className="group-card",
        style={"--colour": group_colour(group)},
    )


def _selected_group(analysis: Analysis, selection: Stored) -> int:
    """The group that holds most of the selected rows, or else the first."""
    chosen = analysis.rows.group[selected_rows(analysis, selection)]
    return int(np.bincount(chosen, minlength=1).argmax())
