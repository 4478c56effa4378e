"""The export menu, and the route that streams its files."""

from pathlib import PurePath
from urllib.parse import quote

import flask
from dash import Dash, Input, Output, get_relative_path, html

from topoviz.export import FILES
from topoviz.web import ids
from topoviz.web.pages.explore.results import apply
from topoviz.web.pages.explore.results.shared import download_name
from topoviz.web.shown import Stored
from topoviz.web.storage import current_workspace


def layout() -> html.Div:
    menu = html.Details(
        [html.Summary("Export", className="button", id="export"), html.Div(id="export-files")],
        className="export-menu",
    )
    return html.Div([*apply.layout(), menu], className="row handover")


def register(app: Dash) -> None:
    @app.callback(Output("export-files", "children"), Input(ids.RUN, "data"))
    def offer(shown: Stored) -> list[html.A | html.P]:
        if not shown:
            return [html.P("There is no result to export yet.", className="hint")]
        links = [
            html.A(
                [
                    html.B(file.title),
                    html.Span(PurePath(name).suffix, className="badge"),
                    html.Small(file.about),
                ],
                href=get_relative_path(f"/export/{quote(shown['id'], safe='')}/{name}"),
                download="",
                id=f"export-{file.title.lower()}",
            )
            for name, file in FILES.items()
        ]
        return [*links, html.P("To save a figure, point at it and choose SVG or PNG.", className="hint")]

    @app.server.get("/export/<run_id>/<file>")
    def export(run_id: str, file: str) -> flask.Response:
        """Streamed as it is made, so a download starts at once and takes no room on the server."""
        run = current_workspace().run(run_id)
        if file not in FILES:
            flask.abort(404)
        analysis = run.analysis()
        kind = "text/csv" if file.endswith(".csv") else "application/octet-stream"
        response = flask.Response(FILES[file].blocks(analysis), mimetype=kind)
        name = download_name(analysis.data.source.name, file)
        response.headers["Content-Disposition"] = f"attachment; filename*=UTF-8''{quote(name)}"
        return response
