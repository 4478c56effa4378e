"""The user's rows with their results, and the neurons' weights, as CSV."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from topoviz.analysis import Analysis, Model, Placements
from topoviz.analysis.archive import write_blocks
from topoviz.export.csv import csv_blocks
from topoviz.tables import Reading, earlier_results, result_names
from topoviz.tables.typed import unique_names


def analysed_rows(analysis: Analysis) -> Iterator[bytes]:
    data = analysis.data
    return _rows(data.table, data.written, data.source.options.get("decimal"), analysis.model, analysis.rows)


def placed_rows(reading: Reading, model: Model, rows: Placements) -> Iterator[bytes]:
    """New rows that `model` has placed."""
    return _rows(reading.table, reading.written, reading.options.decimal, model, rows)


def write_rows(analysis: Analysis, path: str | Path) -> None:
    """Save every row of the table, in order and unchanged, followed by its results."""
    write_blocks(Path(path), analysed_rows(analysis))


def _rows(
    table: pd.DataFrame, written: pd.DataFrame, decimal: str | None, model: Model, rows: Placements
) -> Iterator[bytes]:
    results = _places(model, rows.neuron, rows.position, rows.group).assign(
        mode_confidence=rows.confidence.astype(float).round(3),
        # Rounded up, so that no row that is flagged shows the limit itself as its score.
        outlier_score=np.ceil(rows.outlier.astype(float) * 1000) / 1000,
        fits_map=_words(rows.fits, ["no", "yes"]),
    )
    if len(rows) < len(table):  # a row that is left off the map keeps its place, with empty results
        results = results.set_axis(rows.index).reindex(table.index)
    own = table.columns.drop(earlier_results(table.columns))
    cells = pd.concat([table.drop(columns=written.columns), written], axis=1)[own]
    results = results.rename(columns=result_names(table.columns))
    return csv_blocks(pd.concat([cells, results], axis=1), decimal or ".")


def neuron_weights(analysis: Analysis) -> Iterator[bytes]:
    """A line for each neuron: its place, group and load, then its weights in the user's units."""
    lattice, finder, weights = analysis.lattice, analysis.finder, analysis.weights
    facts = _places(analysis.model, np.arange(lattice.size), lattice.positions, analysis.groups.neuron_labels)
    facts = facts.assign(dataload=analysis.map.dataloads_, log_density=finder.log_density_)
    table = pd.concat([facts, weights], axis=1)[analysis.map.alive_]
    own = [f"topoviz_{name}" if name in weights.columns else name for name in facts.columns]
    table.columns = pd.Index(unique_names([*own, *weights.columns]))
    return csv_blocks(table, analysis.data.source.options.get("decimal") or ".")


def _places(model: Model, neurons: np.ndarray, positions: np.ndarray, groups: np.ndarray) -> pd.DataFrame:
    row, column = model.finder.map_.lattice_.cells.T.astype(np.int16)
    places = {
        "neuron": neurons,
        "map_row": row[neurons],
        "map_column": column[neurons],
        "map_x": positions[:, 0].astype(float).round(3),
        "map_y": positions[:, 1].astype(float).round(3),
        "mode": groups + 1,
        "mode_name": _words(groups, model.group_names),
    }
    return pd.DataFrame(places, copy=False)


def _words(codes: np.ndarray, words: list[str]) -> ExtensionArray:
    return pd.array(words, "str").take(codes.astype(np.intp))
