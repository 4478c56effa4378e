"""The tabs below the main views. Only the open one is on the page, so the others cost nothing."""

from typing import Any

from dash import Dash, Input, Output, dcc, html

from topoviz.web import ids, results, timeline
from topoviz.web.explore import evidence, more_maps, quality

# Each tab has `layout()` and `register(app)`, and fills itself from the stores in ids.py.
TABS: dict[str, tuple[str, Any]] = {
    "groups": ("Groups", results.groups),
    "evidence": ("Evidence", evidence),
    "columns": ("Columns", results.columns),
    "rows": ("Rows", results.rows),
    "maps": ("More maps", more_maps),
    "timeline": ("Timeline", timeline),
    "quality": ("Quality", quality),
}


def layout(opened: str) -> html.Div:
    opened = opened if opened in TABS else next(iter(TABS))
    titles = {name: title for name, (title, _) in TABS.items()}
    return html.Div(
        [
            dcc.RadioItems(titles, opened, id=ids.TAB, inline=True),
            html.Div(_content(opened), id="tab-content"),
        ],
        className="tabs",
    )


def register(app: Dash) -> None:
    @app.callback(Output("tab-content", "children"), Input(ids.TAB, "value"), prevent_initial_call=True)
    def open_tab(name: str) -> Any:
        return _content(name)

    for _, tab in TABS.values():
        tab.register(app)


def _content(name: str) -> html.Div:
    # The key makes React build the tab anew, and not reuse the last tab's graphs.
    named: dict[str, Any] = {"key": name, "data-tab": name}
    return html.Div(TABS[name][1].layout(), **named)
