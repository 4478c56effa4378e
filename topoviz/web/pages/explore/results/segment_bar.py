"""The choice of how many segments: under the headline while there is one group, or there are segments."""

from typing import Any

from dash import Dash, Input, Output, State, html

from topoviz.analysis import Analysis
from topoviz.web import ids
from topoviz.web.pages.explore.results.group_edits import edit
from topoviz.web.shown import Stored, shown_analysis


def layout() -> html.Div:
    return html.Div(id="segment-bar")


def register(app: Dash) -> None:
    @app.callback(
        Output("segment-bar", "children"),
        Input("headline", "children"),  # so that trying nine cuts doesn't hold up the views
        State(ids.RUN, "data"),
    )
    def offer(_: Any, shown: Stored) -> list[Any]:
        analysis = shown_analysis(shown)
        groups = analysis.groups
        if (groups.noun != "segment" and len(groups) > 1) or not (choices := analysis.segment_choices()):
            return []
        suggested, now = analysis.suggested_segments, len(groups) if groups.kind == "segments" else None
        buttons = [
            html.Button(
                [html.B(k), html.Span(f"{share:.0%}"), html.Small("suggested") if k == suggested else None],
                id=f"segments-{k}",
                className="button small",
                title=f"{k} segments explain {share:.0%} of the variance",
                **edit(analysis, "segmented", k, pressed=str(k == now).lower()),
            )
            for k, share in choices.items()
        ]
        return [
            html.Span("Segments" if groups.noun == "segment" else "Cut it into segments"),
            *buttons,
            html.Span("of the variance explained", className="hint"),
            None if groups.are_found else found_groups_button(analysis, "button small quiet"),
        ]


def found_groups_button(analysis: Analysis, className: str) -> html.Button:
    back = edit(analysis, "regrouped", analysis.settings.n_groups)
    return html.Button("Show the groups found", className=f"{className} found-groups", **back)
