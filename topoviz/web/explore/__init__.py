"""The main page: train a map and explore it."""

from dash import Dash, html


def layout(query: dict[str, str]) -> html.Main:
    return html.Main(className="page")


def register(app: Dash) -> None:
    """Add the page's callbacks."""
