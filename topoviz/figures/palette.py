"""Every colour that a figure uses.

Figures are drawn for a light page. In the dark theme assets/figures.css swaps the neutral colours, so
switching theme redraws nothing and a saved figure always suits paper.
"""

import numpy as np
from plotly.colors import cmocean, convert_colors_to_same_type, sequential, unlabel_rgb

INK = "#1c2230"
MUTED = "#5f6878"
FAINT = "#a6adba"
GRID = "#e6e9ef"
PAPER = "#fefefe"
ACCENT = "#2563c9"
WARNING = "#d55e00"
CLEAR = "rgba(0,0,0,0)"

# Okabe and Ito's colour-blind safe set, continued with hues after Paul Tol's.
GROUPS = (
    *("#2f7fc9", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"),
    *("#7a5cc4", "#999933", "#aa3366", "#6cc5b0", "#d8c85a", "#96684a"),
    *("#44559e", "#ee7788", "#3d7a3a", "#b04fb8"),
)

# Perceptually uniform, and darker for more. The main ones stop short of a dark page's black.
SCALES = {
    "density": cmocean.deep[:-2],
    "load": cmocean.dense[:-3],
    "distance": cmocean.matter[:-1],
    "grey": ["#f4f4f4", "#b3b3b3", "#777777", "#414141", "#0d0d0d"],
    "values": sequential.Viridis_r,
}
_STOPS = {
    name: np.array([unlabel_rgb(colour) for colour in convert_colors_to_same_type(scale, "rgb")[0]])
    for name, scale in SCALES.items()
}


def group_colour(group: int) -> str:
    """The one colour of a group, counted from 0; grey for a row in none."""
    return GROUPS[group % len(GROUPS)] if group >= 0 else FAINT


def translucent(colour: str, opacity: float) -> str:
    """A "#rrggbb" colour that lets the page show through."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity:.2f})"


def shades(shares: np.ndarray, scale: str) -> list[str | None]:
    """The colours at shares (0 to 1) of one of `SCALES`; None for NaN."""
    stops = _STOPS[scale]
    along = np.linspace(0, 1, len(stops))
    channels = np.column_stack([np.interp(np.nan_to_num(shares), along, channel) for channel in stops.T])
    codes = channels.round().astype(int) @ [65536, 256, 1]
    return [None if nan else f"#{code:06x}" for code, nan in zip(codes, np.isnan(shares), strict=True)]
