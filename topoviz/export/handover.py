"""The files that an analysis is handed over as: the page's export menu, and what `topoviz fit` writes."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from topoviz.analysis import Analysis
from topoviz.analysis.archive import write_blocks
from topoviz.export.report import report
from topoviz.export.rows import analysed_rows, neuron_weights
from topoviz.export.script import script


class File(NamedTuple):
    title: str
    about: str
    blocks: Callable[[Analysis], Iterable[bytes]]


MODEL = "model.topoviz"  # written first, since it marks a folder as holding our results
FILES = {
    "report.html": File(
        "Report", "One page that opens offline", lambda analysis: [report(analysis).encode()]
    ),
    "rows.csv": File("Rows", "Your table, with each row's group", analysed_rows),
    MODEL: File("Model", "To place new rows later", lambda analysis: [analysis.model.to_bytes()]),
    "weights.csv": File("Weights", "Each neuron, in your units", neuron_weights),
    "reproduce.py": File("Script", "Repeats this run exactly", lambda analysis: [script(analysis).encode()]),
}


def write_files(
    analysis: Analysis, folder: str | Path, on_file: Callable[[str], object] | None = None
) -> None:
    """Write all of `FILES` into a folder. `on_file` is told each name beforehand."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name in dict.fromkeys([MODEL, *FILES]):
        if on_file:
            on_file(name)
        write_blocks(Path(folder, name), FILES[name].blocks(analysis))
