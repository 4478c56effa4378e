"""A column's histogram before and after its preparation, small enough for a row of a table."""

from typing import Any

import numpy as np
from dash import html

from topoviz.tables.wild import fences, without_wild

_BINS = 24
_LEAST_HEIGHT = 0.07  # so that a lone row shows


def before_and_after(before: np.ndarray, after: np.ndarray | None, wild_set_scale: bool) -> list[Any]:
    """Wild cells that don't set the scale lie off the second one, as they lie off the map."""
    if after is None:
        return [_histogram(before, "As read")]
    if not wild_set_scale:
        ordered = np.sort(after.astype(float))[None]
        after = without_wild(ordered, *fences(ordered))[0]
    return [
        _histogram(before, "As read"),
        html.Span("→", className="muted"),
        _histogram(after, "As trained on"),
    ]


def bar_heights(values: np.ndarray) -> np.ndarray:
    """From 0 to 1. A few equally spaced values get a bar each, since equal bins would make a comb of them."""
    values = values[np.isfinite(values)].astype(float)
    if not len(values):
        return np.zeros(1)
    places = values / 2 - values.min() / 2  # halves can't overflow
    places /= places.max() or 1
    distinct = np.unique(places)
    n_steps = 1 / np.diff(distinct).min(initial=1)
    stepped = n_steps < 2 * _BINS
    bins = np.rint(places * round(n_steps)) if stepped else np.minimum(places * _BINS, _BINS - 1)
    counts = np.bincount(bins.astype(int))
    return np.where(counts > 0, np.maximum(counts / counts.max(), _LEAST_HEIGHT), 0)


def _histogram(values: np.ndarray, title: str) -> html.Span:
    heights = bar_heights(values)
    corners = [
        f"{(bar + side) / len(heights):.1%} {1 - height:.0%}"
        for bar, height in enumerate(heights)
        for side in (0, 1)
    ]
    outline = f"polygon(0 100%, {', '.join(corners)}, 100% 100%)"
    return html.Span(className="histogram", style={"clipPath": outline}, title=title, role="img")
