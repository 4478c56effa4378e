"""The main page: train a map and explore it."""

from dash import Dash

from topoviz.web import data, results
from topoviz.web.explore import controls, inspector, main_views, tabs, training
from topoviz.web.explore.layout import layout

__all__ = ["layout", "register"]


def register(app: Dash) -> None:
    for part in (data, results.exports, results.apply, controls, training, main_views, inspector, tabs):
        part.register(app)
