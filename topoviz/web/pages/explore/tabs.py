"""The tabs below the main views. Only the open one is on the page, so the others cost nothing."""

from typing import Any

from dash import Dash, Input, Output, dcc, html

from topoviz.web import ids
from topoviz.web.pages.explore import more_maps_tab, quality_tab, timeline_tab
from topoviz.web.pages.explore.results import (
    columns_tab,
    evidence_cover,
    groups_tab,
    map_tab,
    profile_tab,
    rows_tab,
)

# Each tab has `layout()` and `register(app)`, and fills itself from the stores in ids.py.
TABS: dict[str, tuple[str, Any]] = {
    "groups": ("Groups", groups_tab),
    "profile": ("Profile", profile_tab),
    "map": ("Map", map_tab),
    "evidence": ("Evidence", evidence_cover),
    "columns": ("Column planes", columns_tab),
    "rows": ("Rows", rows_tab),
    "maps": ("More maps", more_maps_tab),
    "timeline": ("Timeline", timeline_tab),
    "quality": ("Quality", quality_tab),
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
