"""Understanding a result and handing it over: the Groups, Columns and Rows tabs, exports and saved models."""

from dash import Dash

from topoviz.web.pages.explore.results import apply, columns_tab, exports, groups_tab, rows_tab


def register(app: Dash) -> None:
    for part in (groups_tab, columns_tab, rows_tab, exports, apply):
        part.register(app)
