"""Understanding a result and handing it over: the Groups, Columns and Rows tabs, exports and saved models."""

from dash import Dash

from topoviz.web.results import apply, columns, exports, groups, rows


def register(app: Dash) -> None:
    for part in (groups, columns, rows, exports, apply):
        part.register(app)
