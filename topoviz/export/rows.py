"""The user's rows with their results, and the neurons' weights, as CSV."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from topoviz.analysis import Analysis, Model, Placements
from topoviz.analysis.archive import write_blocks
from topoviz.analysis.grouped import GroupedRows
from topoviz.analysis.row_results import places, with_results
from topoviz.analysis.samples import Samples
from topoviz.export.csv import csv_blocks
from topoviz.tables import Reading
from topoviz.tables.typed import unique_names


def analysed_rows(analysis: GroupedRows) -> Iterator[bytes]:
    data = analysis.data
    return _rows(data.table, data.written, data.source.options.get("decimal"), analysis.model, analysis.rows)


def placed_rows(reading: Reading, model: Model, rows: Placements) -> Iterator[bytes]:
    """New rows that `model` has placed."""
    return _rows(reading.table, reading.written, reading.options.decimal, model, rows)


def write_rows(analysis: GroupedRows, path: str | Path) -> None:
    """Save every row of the table, in order and unchanged, followed by its results."""
    write_blocks(Path(path), analysed_rows(analysis))


def _rows(
    table: pd.DataFrame, written: pd.DataFrame, decimal: str | None, model: Model, rows: Placements
) -> Iterator[bytes]:
    return csv_blocks(with_results(as_written(table, written), model, rows), decimal or ".")


def as_written(table: pd.DataFrame, written: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([table.drop(columns=written.columns), written], axis=1)[table.columns]


def chosen_rows(analysis: Analysis, rows: np.ndarray) -> Iterator[bytes]:
    """Some of the lines of rows.csv."""
    data = analysis.data
    everything = with_results(as_written(data.table, data.written), analysis.model, analysis.rows)
    return csv_blocks(everything.take(analysis.rows.index[rows]), data.source.options.get("decimal") or ".")


def neuron_weights(analysis: Analysis) -> Iterator[bytes]:
    """A line for each neuron: its place, group and load, then its weights in the user's units."""
    lattice, finder, weights = analysis.lattice, analysis.finder, analysis.weights
    facts = places(analysis.model, np.arange(lattice.size), lattice.positions, analysis.groups.neuron_labels)
    facts = facts.assign(dataload=analysis.map.dataloads_, log_density=finder.log_density_)
    table = pd.concat([facts, weights], axis=1)[analysis.map.alive_]
    own = [f"topoviz_{name}" if name in weights.columns else name for name in facts.columns]
    table.columns = pd.Index(unique_names([*own, *weights.columns]))
    return csv_blocks(table, analysis.data.source.options.get("decimal") or ".")


def sample_table(analysis: Analysis, column: str, by_neuron: bool = False) -> Iterator[bytes]:
    """The rows of each level of a category in each group, or at each neuron."""
    table = Samples.of(analysis, column).loads_frame() if by_neuron else analysis.samples(column)
    return csv_blocks(table, analysis.data.source.options.get("decimal") or ".")
