"""One HTML file that tells the whole result, and needs neither a server nor a network."""

from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from topoviz import __version__
from topoviz._util.wording import short_names
from topoviz.analysis import Analysis
from topoviz.analysis.browse import first_in_order
from topoviz.analysis.contrast import typical_rows
from topoviz.datasets import DATASETS
from topoviz.export.facts import method_facts, report_title
from topoviz.export.remedies import remedy
from topoviz.figures import evidence, evidence_words, groups, groups_words, views
from topoviz.figures.figure import CONFIG, Figure
from topoviz.figures.groups_map import column_map, outside_key
from topoviz.figures.large_map import large_map, usual_content
from topoviz.figures.palette import css_variables, group_colour
from topoviz.figures.profile_table import HINTS, shown_lines
from topoviz.tables.notes import is_question

_MOST_DETAILED_GROUPS = 20
_MOST_COLUMN_MAPS = 8
_WEAKEST_VALLEYS = 4
_WORST_ROWS = 8
_MOST_PROFILE_LINES = 45
_PAGE_WIDTH, _TALLEST_GLYPHS = 976, 900  # pixels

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
    "outside_key": outside_key,
    "rule_score": groups_words.rule_score,
}
_templates.tests["question"] = is_question


def report(analysis: Analysis, title: str = "") -> str:
    """Its size does not grow with the table: figures draw samples, and lists are cut short."""
    source, label = analysis.data.source, analysis.preparation.label
    agreement, against = groups.by_group(analysis, label) if label else ("", None)
    ranked = analysis.separation.index.tolist()
    return _templates.get_template("report.html").render(
        title=report_title(analysis, title),
        source=source.title,
        credit=DATASETS[source.dataset].credit if source.dataset else "",
        analysis=analysis,
        noun=analysis.groups.noun,
        groups=[_group(analysis, group) for group in range(len(analysis.groups))],
        named_map=large_map(analysis, usual_content(analysis), _PAGE_WIDTH, _TALLEST_GLYPHS),
        profile=shown_lines(analysis, "median", _MOST_PROFILE_LINES),
        profile_hint=HINTS["median"],
        n_lines=len(analysis.column_profile.lines),
        sampling_note=groups_words.sampling_note(analysis),
        label=label,
        agreement=agreement,
        against=against,
        column_maps={name: column_map(analysis, name) for name in ranked[:_MOST_COLUMN_MAPS]},
        n_columns=len(ranked),
        resampling=evidence_words.METHOD if analysis.finder.grouping_.is_resampled else "",
        valleys=_valleys(analysis) if analysis.groups.are_found else [],
        worst=_worst(analysis, ranked[:4]),
        facts=method_facts(analysis),
        views=views,
        colours=css_variables(),
        config=CONFIG,
        plotly=get_plotlyjs(),
        version=__version__,
    )


def _valleys(analysis: Analysis) -> list[tuple[str, str, Figure]]:
    names = analysis.group_names
    return [
        (
            " and ".join(names[group] for group in found.groups),
            evidence_words.of_valley(analysis, found),
            evidence.valley(found, names),
        )
        for found in analysis.finder.valleys(analysis.matrix)[:_WEAKEST_VALLEYS]
    ]


def _group(analysis: Analysis, group: int) -> dict[str, Any]:
    size, differences = analysis.group_sizes[group], analysis.contrasts[group]
    told = {
        "name": analysis.group_names[group],
        "colour": group_colour(group),
        "share": size / len(analysis.rows),
        "size": groups_words.size(size, len(analysis.rows)),
        "tentative": analysis.groups.tentative[group],
        "recurrence": evidence_words.of_group(analysis, group),
        "sentence": groups_words.group_sentence(analysis, group),
        "gist": groups_words.gist(analysis, group),
        "rule": analysis.rules[group],
        "numbered": group not in analysis.model.given_names,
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
        "columns": ["Row", analysis.groups.noun.capitalize(), "Outlier score", *columns],
        "rows": [
            [name, analysis.group_names[placed.group[row]], groups_words.score(placed.outlier[row]), *values]
            for row, (name, *values) in zip(rows, cells, strict=True)
        ],
    }
