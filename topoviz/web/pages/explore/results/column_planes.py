"""Each trained column across the map, under the groups' outlines, a page at a time."""

from typing import Any

from dash import Dash, Input, Output, State, ctx, dcc, html

from topoviz._util.wording import short_names
from topoviz.analysis import Analysis
from topoviz.figures import more_maps
from topoviz.web import ids
from topoviz.web.components import graph, panel
from topoviz.web.pages.explore.results.shared import breakable
from topoviz.web.shown import Stored, shown_analysis

_PLANES_A_PAGE = 12


def layout() -> html.Div:
    paging = [
        dcc.Input(id="plane-search", type="text", placeholder="Find a column", debounce=0.3),
        html.Span(id="plane-count", className="hint"),
        html.Button("Previous", id="planes-previous", className="button"),
        html.Button("Next", id="planes-next", className="button"),
    ]
    title = html.H2(["Each column across the map", html.Span(" (component planes)", className="term")])
    return html.Div(
        [
            html.Div([title, html.Div(paging, id="plane-paging", className="tools")], className="row"),
            html.Div(id="column-planes", className="gallery small"),
            dcc.Store("planes-page", data=0),
        ],
        className="stack",
    )


def register(app: Dash) -> None:
    @app.callback(
        Output("column-planes", "children"),
        Output("plane-count", "children"),
        Output("planes-page", "data"),
        Output("planes-previous", "disabled"),
        Output("planes-next", "disabled"),
        Output("plane-paging", "hidden"),
        Input(ids.RUN, "data"),
        Input("plane-search", "value"),
        Input("planes-previous", "n_clicks"),
        Input("planes-next", "n_clicks"),
        State("planes-page", "data"),
    )
    def draw_planes(shown: Stored, words: str | None, _: int, __: int, page: int) -> tuple[Any, ...]:
        analysis = shown_analysis(shown)
        features = analysis.preparation.features
        paged = len(features) > _PLANES_A_PAGE
        matching = [
            at
            for at in _telling_first(analysis)
            if not paged or (words or "").lower() in features[at].lower()
        ]
        last = max(len(matching) - 1, 0) // _PLANES_A_PAGE
        page = min(
            max({"planes-previous": page - 1, "planes-next": page + 1}.get(ctx.triggered_id, 0), 0), last
        )
        first = page * _PLANES_A_PAGE
        chosen = matching[first : first + _PLANES_A_PAGE]
        planes = [
            panel(
                html.Span(breakable(name), title=features[at]),
                graph(figure=more_maps.column_plane(analysis, at), linked=True),
            )
            for at, name in zip(chosen, short_names([features[at] for at in chosen], 36), strict=True)
        ]
        extent = (
            f"{first + 1:,} to {first + len(chosen):,} of {len(matching):,}" if chosen else "No such column"
        )
        return planes, extent, page, page == 0, page == last, not paged


def _telling_first(analysis: Analysis) -> list[int]:
    """The features, by how well their columns tell the groups apart."""
    rank, owners = (
        {name: at for at, name in enumerate(analysis.separation.index)},
        analysis.preparation.owners,
    )
    return sorted(range(len(owners)), key=lambda at: rank[owners[at]])
