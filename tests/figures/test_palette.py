import re
from pathlib import Path

import topoviz
from topoviz._util.paths import ASSETS
from topoviz.figures import palette

SHEETS = [*ASSETS.glob("*.css"), *Path(topoviz.__file__).parent.rglob("*.html")]


def test_no_style_sheet_repeats_a_colour_of_the_theme():
    colours = {colour for pair in palette.THEME.values() for colour in pair}
    assert len(SHEETS) > 5
    for sheet in SHEETS:
        assert not colours & set(re.findall("#[0-9a-f]{6}", sheet.read_text("utf-8").lower())), sheet.name


def test_the_dark_theme_swaps_a_figures_ink_as_plotly_spells_it():
    assert '[style*="fill: rgb(28, 34, 48)"] { fill: var(--ink) !important; }' in palette.theme_css()
