"""The Quality tab: how well the map fits its rows and keeps their order."""

from typing import Any

from dash import Dash, Input, Output, html

from topoviz.analysis import Analysis
from topoviz.figures.figure import number
from topoviz.figures.quality_charts import folds_and_stretches, load_histogram
from topoviz.quality import topographic_product, trustworthiness
from topoviz.web import ids
from topoviz.web.components import graph, panel
from topoviz.web.shown import Stored, shown_analysis


def layout() -> html.Div:
    return html.Div(
        [
            panel("Measures", html.Div(id="measures"), className="whole"),
            panel(
                "Folds and stretches",
                graph("topographic-function"),
                term="topographic function",
                hint="Folds bring far neurons together. Stretches span empty space, as between groups.",
            ),
            panel(
                "How even are the loads?",
                graph("load-histogram"),
                hint="An equiprobable map follows the dotted line. Neurons between groups stay empty.",
            ),
        ],
        className="halves",
    )


def register(app: Dash) -> None:
    @app.callback(
        Output("measures", "children"),
        Output("topographic-function", "figure"),
        Output("load-histogram", "figure"),
        Input(ids.RUN, "data"),
    )
    def draw(shown: Stored) -> tuple[Any, ...]:
        analysis = shown_analysis(shown)
        rows = [
            html.Tr(
                [html.Td(name), html.Td(html.B(value), className="number"), html.Td(words, className="muted")]
            )
            for name, value, words in _measures(analysis)
        ]
        note = analysis.map.stop_reason_
        if (measured := int(analysis.quality["rows"])) < len(analysis.rows):
            note += f" The errors were measured on a sample of {measured:,} rows."
        table = html.Table(html.Tbody(rows), className="table")
        return (
            [html.P(note, className="hint"), table],
            folds_and_stretches(analysis),
            load_histogram(analysis),
        )


def _measures(analysis: Analysis) -> list[tuple[str, str, str]]:
    """Each one's name, value and meaning."""
    fitted, measured = analysis.map, analysis.quality
    loads = fitted.dataloads_[fitted.alive_]
    return [
        (
            "Quantisation error",
            number(measured["quantisation_error"]),
            "A row's mean distance to its neuron, in scaled units. It goes on falling while a map overfits.",
        ),
        (
            "Topographic error",
            f"{measured['topographic_error']:.1%}",
            "Rows whose two nearest neurons aren't neighbours, diagonals included. Lower is better.",
        ),
        (
            "Kaski-Lagus error",
            number(measured["kaski_lagus"]),
            "Quantisation error plus the path along the net to the runner-up. Lower is better.",
        ),
        (
            "Trustworthiness",
            f"{trustworthiness(analysis.matrix, analysis.rows.position):.3f}",
            "1 when rows that are near on the map are near in the data; 0.5 by chance.",
        ),
        (
            "Topographic product",
            f"{topographic_product(fitted.weights_, analysis.lattice, fitted.alive_):.4f}",
            "Near 0 is best. Below it the lattice has too few dimensions for the data, above it too many.",
        ),
        (
            "Sammon stress",
            f"{measured['sammon_stress']:.4f}",
            "0 when the flattened net keeps every distance.",
        ),
        ("Empty neurons", f"{(loads == 0).sum():,} of {len(loads):,}", "Neurons that are nearest to no row."),
        (
            "Raw peaks",
            f"{len(analysis.finder.peaks_):,}",
            "Ends of the hill climbing. Many more peaks than groups is a sign of overfitting.",
        ),
    ]
