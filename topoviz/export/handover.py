"""The files that an analysis is handed over as: the page's export menu, and what `topoviz fit` writes."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from topoviz.analysis import Analysis
from topoviz.analysis.archive import write_blocks
from topoviz.export.report import report
from topoviz.export.rows import analysed_rows, neuron_weights
from topoviz.export.script import script
from topoviz.export.workbook import workbook


class File(NamedTuple):
    title: str
    about: str
    write: Callable[[Analysis, str], Iterable[bytes]]

    def blocks(self, analysis: Analysis, title: str = "") -> Iterable[bytes]:
        """`title` heads the report and the workbook's notes, in place of the table's name."""
        return self.write(analysis, title)


MODEL = "model.topoviz"  # written first, since it marks a folder as holding our results
FILES = {
    "report.html": File(
        "Report", "One page to send or print", lambda run, title: [report(run, title).encode()]
    ),
    "workbook.xlsx": File("Workbook", "Profile, rows and notes", lambda run, title: [workbook(run, title)]),
    "rows.csv": File("Rows", "Your table, with each row's group", lambda run, _: analysed_rows(run)),
    MODEL: File("Model", "To place new rows later", lambda run, _: [run.model.to_bytes()]),
    "weights.csv": File("Weights", "Each neuron, in your units", lambda run, _: neuron_weights(run)),
    "reproduce.py": File("Script", "Repeats this run exactly", lambda run, _: [script(run).encode()]),
}


def write_files(
    analysis: Analysis, folder: str | Path, on_file: Callable[[str], object] | None = None, title: str = ""
) -> None:
    """Write all of `FILES` into a folder. `on_file` is told each name beforehand."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name in dict.fromkeys([MODEL, *FILES]):
        if on_file:
            on_file(name)
        write_blocks(Path(folder, name), FILES[name].blocks(analysis, title))
