"""The Runs dialog: open, rename, share and delete runs, and reach the workspace from elsewhere."""

from typing import Any
from urllib.parse import urlsplit

from dash import Dash, Input, Output, State, ctx, dcc, html, set_props

from topoviz.errors import InputError
from topoviz.web import ids
from topoviz.web.components import panel
from topoviz.web.pages.explore.explore_page import run_for
from topoviz.web.runs import alerts, listing
from topoviz.web.shown import Stored
from topoviz.web.storage import Workspace, current_workspace


def button() -> html.Button:
    return html.Button(
        "Runs", id="runs-open", className="button quiet", title="Your runs, files and workspace"
    )


def layout() -> html.Div:
    search = dcc.Input(id="runs-search", type="search", placeholder="Search by name", debounce=0.2)
    close = html.Button("Close", id="runs-close", className="button")
    content = panel(
        "Your runs",
        html.Div(id="runs-body"),
        hint="Click a name to change it.",
        tools=[search, close],
        role="dialog",
    )
    dialog = html.Div(content, id="runs-dialog", className="modal", hidden=True)
    return html.Div([dialog, dcc.Store(id="runs-action"), alerts.layout()])


def register(app: Dash) -> None:
    @app.callback(
        Output("runs-body", "children"),
        Input("runs-open", "n_clicks"),
        Input("runs-search", "value"),
        Input("runs-action", "data"),
        State(ids.URL, "href"),
        State(ids.RUN, "data", allow_optional=True),
        prevent_initial_call=True,
    )
    def show(_: int, search: str | None, request: Stored, href: str, shown: Stored) -> list[Any]:
        workspace, address = current_workspace(), urlsplit(href)
        if ctx.triggered_id == "runs-open":
            set_props("runs-dialog", {"hidden": False})
        if request and "runs-action.data" in ctx.triggered_prop_ids:
            try:
                _act(workspace, request)
            except InputError as error:
                alerts.show(error)
            if shown and shown["id"] == request["item"]:  # the page behind the dialog shows that run
                if request["action"] == "delete":
                    set_props(ids.FOLLOWED, {"data": run_for({}).id})
                elif request["action"] == "rename":
                    set_props(ids.RUN, {"data": shown})
        return listing.body(workspace, search or "", f"{address.scheme}://{address.netloc}")


def _act(workspace: Workspace, request: dict[str, str]) -> None:
    item = request["item"]
    match request["action"]:
        case "rename":
            workspace.run(item).rename(request["name"])
        case "share":
            workspace.run(item).share()
        case "unshare":
            workspace.run(item).unshare()
        case "cancel":
            workspace.run(item).cancel()
        case "delete":
            workspace.run(item).delete()
        case "delete-upload":
            workspace.delete_upload(item)
        case "clear":
            workspace.clear_jobs()
