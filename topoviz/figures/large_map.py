"""The map to read and print: row names or a glyph in each cell, with the groups' outlines and names."""

from typing import Any, NamedTuple

import numpy as np

from topoviz._util.wording import count, quoted
from topoviz.analysis import Analysis
from topoviz.figures import glyphs
from topoviz.figures.cells import cells
from topoviz.figures.figure import Figure, Trace, marks_at, text
from topoviz.figures.groups_outline import border_line
from topoviz.figures.palette import INK, MUTED, PAPER, group_colour, translucent

CONTENTS = {"names": "Names", "bars": "Bars", "stars": "Stars", "pies": "Pies"}
NARROWEST_CELL = 44  # pixels in which a short id can be read
_GLYPHS = {"bars": glyphs.bars, "stars": glyphs.stars, "pies": glyphs.pies}
_LINE, _LETTER = 13, 5.6  # pixels, at the names' size
_TAG, _TAG_LETTER = 20, 7.2  # and at that of a group's name
_KEY, _TALLEST = 46, 1100
_MOST_LINES, _MOST_IN_TIP = 12, 15
_NAMES_A_CELL = 5  # on average, beyond which most names would be left out


class LargeMap(NamedTuple):
    figure: Figure
    height: int  # pixels, at the width that was asked for
    hint: str


def usual_content(analysis: Analysis) -> str:
    few = len(analysis.rows) <= _NAMES_A_CELL * analysis.lattice.size
    return "names" if analysis.preparation.row_name and few else "bars"


def large_map(analysis: Analysis, content: str, width: int, tallest_glyphs: int = 760) -> LargeMap:
    lattice, groups = analysis.lattice, analysis.groups
    across, down = np.ptp(lattice.positions, axis=0) + 1
    by_neuron, loads = _first_rows(analysis)
    if content == "names":
        cell_width = width / across
        lines = int(
            np.clip((_TALLEST / lattice.shape[0] - _TAG) // _LINE, 2, max(min(loads.max(), _MOST_LINES), 2))
        )
        cell_height = (lines * _LINE + _TAG) * lattice.shape[0] / down
        marks = [_names(analysis, by_neuron, loads, lines, int((cell_width - 6) / _LETTER))]
    else:
        cell_width = cell_height = min(width / across, tallest_glyphs / down)
        marks = _GLYPHS[content](analysis)
    tints = [translucent(group_colour(group), 0.24) for group in groups.neuron_labels]
    tips = [_tip(analysis, *each) for each in zip(groups.neuron_labels, by_neuron, loads, strict=True)]
    drawn = cells(
        lattice, tints, tips, alive=analysis.map.alive_, marks=[border_line(analysis, INK, 2), *marks]
    )
    layout, below = drawn["layout"], 4 if content == "names" else _KEY
    if content == "names":
        del layout["yaxis"]["scaleanchor"]  # the cells take the shape that their text needs
    layout["margin"] |= {"t": _TAG // 2 + 2, "b": below}
    layout["showlegend"] = content != "names"
    layout["annotations"] = _tags(analysis, cell_width) if len(groups) > 1 else []
    return LargeMap(drawn, round(down * cell_height) + _TAG // 2 + 2 + below, _hint(analysis, content))


def _hint(analysis: Analysis, content: str) -> str:
    if content == "names":
        dots = f" A dot marks a row of another {analysis.groups.noun} than its cell." * (
            len(analysis.groups) > 1
        )
        return f"Rows in one cell are alike, and so are neighbouring cells.{dots}"
    if content == "pies" and (column := glyphs.pie_column(analysis)):
        return f"Each pie is the mix of {quoted(column)} among a cell's rows. Neighbouring cells are alike."
    part = {"bars": "bar", "stars": "ray", "pies": "wedge"}[content]
    return (
        f"Each {part} is a column, from its lowest on the map to its highest. Neighbouring cells are alike."
    )


def _first_rows(analysis: Analysis) -> tuple[list[np.ndarray], np.ndarray]:
    """Each neuron's first few rows, and how many it has."""
    loads = np.bincount(analysis.rows.neuron, minlength=analysis.lattice.size)
    order = np.argsort(analysis.rows.neuron.astype(np.uint16), kind="stable")
    return [own[:_MOST_IN_TIP] for own in np.split(order, loads.cumsum()[:-1])], loads


def _tip(analysis: Analysis, group: int, rows: np.ndarray, load: int) -> str:
    names = [text(name) for name in analysis.row_names(rows)] if analysis.preparation.row_name else []
    more = [f"and {load - len(names):,} more"] if 0 < len(names) < load else []
    return "<br>".join([f"{text(analysis.group_names[group])}: {count(load, 'row')}", *names, *more])


def _names(
    analysis: Analysis, by_neuron: list[np.ndarray], loads: np.ndarray, lines: int, letters: int
) -> Trace:
    texts = []
    for rows, load, owner in zip(by_neuron, loads, analysis.groups.neuron_labels, strict=True):
        rows = rows[: lines if load <= lines else lines - 1]
        names = analysis.row_names(rows)
        shown = [
            text(name, max(letters, 4), names)
            if group == owner
            else f'<span style="color:{group_colour(group)}">●</span>{text(name, max(letters - 1, 4), names)}'
            for name, group in zip(names, analysis.rows.group[rows], strict=True)
        ]
        more = [f'<span style="color:{MUTED}">+{load - len(rows):,}</span>'] if load > len(rows) else []
        texts.append("<br>".join([*shown, *more]))
    font = {"size": 10, "color": INK}
    return marks_at(analysis.lattice.positions, mode="text", text=texts, textfont=font, showlegend=False)


def _tags(analysis: Analysis, cell_width: float) -> list[dict[str, Any]]:
    """Each group's name, between two rows of cells: as far inside the group as it can be, and on no other."""
    lattice, groups = analysis.lattice, analysis.groups
    x, y = lattice.positions.T
    pitch = np.diff(np.unique(y)).max(initial=0) or 1
    tags, taken = [], list[tuple[float, float, float]]()
    for group, (name, marker) in enumerate(zip(groups.names, groups.markers, strict=True)):
        shown = text(name, 32, groups.names)
        reach = (min(len(name), 32) * _TAG_LETTER + 12) / cell_width / 2
        options = []
        for neuron in np.flatnonzero(groups.neuron_labels == group):
            middle = min(max(x[neuron], x.min() - 0.5 + reach), x.max() + 0.5 - reach)
            level = y[neuron] - pitch / 2
            covered = (np.abs(x - middle) < reach + 0.3) & (np.abs(y - level) < pitch)
            clashes = sum(
                abs(level - at) < pitch / 2 and abs(middle - mid) < reach + far for mid, at, far in taken
            )
            astray = np.mean(groups.neuron_labels[covered] != group)
            options.append((clashes, astray, np.hypot(middle - x[marker], level - y[marker]), middle, level))
        *_, middle, level = min(options)
        taken.append((middle, level, reach))
        tags.append(
            {"x": middle, "y": level, "text": shown, "showarrow": False, "borderpad": 1}
            | {"font": {"size": 12, "color": INK, "weight": 700}, "bgcolor": PAPER}
            | {"bordercolor": group_colour(group), "borderwidth": 2}
        )
    return tags
