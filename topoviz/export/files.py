"""The files that an analysis is handed over as: the page's export menu, and what `topoviz fit` writes."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from topoviz.analysis import Analysis
from topoviz.export.report import report
from topoviz.export.rows import analysed_rows, neuron_weights
from topoviz.export.script import script


class File(NamedTuple):
    title: str
    about: str
    blocks: Callable[[Analysis], Iterable[bytes]]


FILES = {
    "report.html": File(
        "Report", "One page that opens offline", lambda analysis: [report(analysis).encode()]
    ),
    "rows.csv": File("Rows", "Your table, with each row's group", analysed_rows),
    "model.topoviz": File("Model", "To place new rows later", lambda analysis: [analysis.model.to_bytes()]),
    "weights.csv": File("Weights", "Each neuron, in your units", neuron_weights),
    "reproduce.py": File("Script", "Repeats this run exactly", lambda analysis: [script(analysis).encode()]),
}
