"""The Evidence tab, behind a notice while the groups on show are not the ones that were tested."""

from typing import Any

from dash import Dash, Input, Output, html

from topoviz.web import ids
from topoviz.web.components import panel
from topoviz.web.pages.explore import evidence_tab
from topoviz.web.pages.explore.results.segment_bar import found_groups_button
from topoviz.web.shown import Stored, shown_analysis


def layout() -> html.Div:
    return html.Div([html.Div(id="evidence-cover"), html.Div(evidence_tab.layout(), id="evidence-covered")])


def register(app: Dash) -> None:
    evidence_tab.register(app)

    @app.callback(
        Output("evidence-cover", "children"), Output("evidence-covered", "hidden"), Input(ids.RUN, "data")
    )
    def cover(shown: Stored) -> tuple[Any, bool]:
        if (analysis := shown_analysis(shown)).groups.are_found:
            return None, False
        words = f"{analysis.verdict} This tab is about the groups that topoviz found."
        return panel("Nothing here was tested", html.P(words), found_groups_button(analysis, "button")), True
