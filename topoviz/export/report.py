"""One HTML file that tells the whole result, and needs neither a server nor a network."""

from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from topoviz import __version__
from topoviz._util.wording import listed, short_names
from topoviz.analysis import Analysis
from topoviz.analysis.browse import first_in_order
from topoviz.analysis.contrast import typical_rows
from topoviz.datasets import DATASETS
from topoviz.export.remedies import remedy
from topoviz.figures import evidence, groups, groups_words, views
from topoviz.figures.figure import CONFIG, number
from topoviz.figures.groups_map import column_map
from topoviz.figures.palette import css_variables, group_colour
from topoviz.maps.registry import METHODS
from topoviz.tables import SCALINGS, Preparation
from topoviz.tables.notes import is_question

_MOST_DETAILED_GROUPS = 20
_MOST_COLUMN_MAPS = 8
_WEAKEST_VALLEYS = 4
_WORST_ROWS = 8

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {
    "figure_json": to_json_plotly,
    "percent": groups_words.percent,
    "short_names": short_names,
    "remedy": remedy,
}
_templates.tests["question"] = is_question


def report(analysis: Analysis) -> str:
    """Its size does not grow with the table: figures draw samples, and lists are cut short."""
    source, label = analysis.data.source, analysis.preparation.label
    agreement, against = groups.by_group(analysis, label) if label else ("", None)
    ranked, names = analysis.separation.index.tolist(), analysis.group_names
    return _templates.get_template("report.html").render(
        title=source.name or "Your table",
        credit=DATASETS[source.dataset].credit if source.dataset else "",
        analysis=analysis,
        groups=[_group(analysis, group) for group in range(len(analysis.group_names))],
        sampling_note=groups_words.sampling_note(analysis),
        label=label,
        agreement=agreement,
        against=against,
        overview=groups.overview(analysis),
        column_maps={name: column_map(analysis, name) for name in ranked[:_MOST_COLUMN_MAPS]},
        n_columns=len(ranked),
        valleys=[
            (
                " and ".join(names[group] for group in found.groups),
                found.sentence,
                evidence.valley(found, names),
            )
            for found in (analysis.finder.valleys(analysis.matrix) if analysis.groups.are_found else [])[
                :_WEAKEST_VALLEYS
            ]
        ],
        worst=_worst(analysis, ranked[:4]),
        facts=_facts(analysis),
        views=views,
        colours=css_variables(),
        config=CONFIG,
        plotly=get_plotlyjs(),
        version=__version__,
    )


def _group(analysis: Analysis, group: int) -> dict[str, Any]:
    size, differences = analysis.group_sizes[group], analysis.contrasts[group]
    told = {
        "name": analysis.group_names[group],
        "colour": group_colour(group),
        "share": size / len(analysis.rows),
        "size": groups_words.size(size, len(analysis.rows)),
        "tentative": analysis.groups.tentative[group],
        "sentence": groups_words.group_sentence(analysis, group),
        "detailed": group < _MOST_DETAILED_GROUPS,
    }
    if not told["detailed"]:
        return told
    columns = groups_words.telling_columns(analysis, differences)
    return told | {
        "plot": differences and groups.differences_plot(differences[:6], group_colour(group)),
        "columns": ["Typical rows", *columns],
        "typical": groups_words.row_cells(
            analysis, typical_rows(analysis, analysis.group_rows(group)), columns
        ),
    }


def _worst(analysis: Analysis, columns: list[str]) -> dict[str, Any]:
    placed = analysis.rows
    rows = first_in_order(placed.outlier, np.arange(len(placed)), _WORST_ROWS, descending=True)
    cells = groups_words.row_cells(analysis, rows, columns)
    return {
        "misfits": int((~placed.fits).sum()),
        "columns": ["Row", "Group", "Outlier score", *columns],
        "rows": [
            [name, analysis.group_names[placed.group[row]], groups_words.score(placed.outlier[row]), *values]
            for row, (name, *values) in zip(rows, cells, strict=True)
        ],
    }


def _transformed(preparation: Preparation) -> dict[str, list[str]]:
    titles = {"log": "Logarithms of", "arcsinh": "Arcsinh of", "rank": "Ranks of"}
    return {"Row shares of": list(preparation.shares)} | {
        title: [name for name, transform in preparation.transforms.items() if transform.kind == kind]
        for kind, title in titles.items()
    }


def _facts(analysis: Analysis) -> dict[str, str]:
    settings, preparation, lattice = analysis.settings, analysis.preparation, analysis.lattice
    own = "".join(f", {name} = {value}" for name, value in settings.options.items() if value is not None)
    weights = [f"{name} × {weight:g}" for name, weight in settings.choices.weights.items()]
    codes = [f"{code:g} in {name}" for name, own in preparation.missing.items() for code in own]
    distance, torn = analysis.quality["quantisation_error"], analysis.quality["topographic_error"]
    hexagonal = lattice.kind == "hex"
    facts = {
        "Trained on": listed(preparation.columns("train"), 30),
        "Scaling": SCALINGS[preparation.scaling],
        **{title: listed(names, 30) for title, names in _transformed(preparation).items()},
        "Ordered answers": listed(list(preparation.orders), 30),
        "Counted as missing": listed(codes, 30),
        "Weights": listed(weights, 30),
        "Method": f"{METHODS[settings.method_name].title}{own}; seed {settings.seed}",
        "Map": f"{lattice.shape[0]} × {lattice.shape[1]} {'hexagons' if hexagonal else 'squares'}",
        "Stop": analysis.map.stop_reason_,
        "Quantisation error": f"{number(distance)}, the mean distance from a row to its cell",
        "Topographic error": f"{torn:.1%} of rows, whose two nearest cells aren't neighbours",
    }
    return {name: value for name, value in facts.items() if value}
