"""A place to drop or choose a file. assets/data.js streams the file to the server."""

from dash import dcc, html


def drop_zone(store_id: str, label: str, hint: str = "", *, whole_page: bool = False) -> html.Div:
    """Sets its store to {id, name, size} or {error}, and to {sending} before that.

    The `whole_page` zone also takes files that are dropped outside every zone.
    """
    button = html.Button(
        [html.Span(label), html.Span(hint, className="hint")],
        className="drop-zone whole-page" if whole_page else "drop-zone",
        value=store_id,
    )
    progress = html.Progress(id=f"{store_id}-progress", max="1", value="0", hidden=True)
    return html.Div([button, progress, dcc.Store(id=store_id)], className="upload")
