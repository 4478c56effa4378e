"""The user's rows with their results, and the neurons' weights, as CSV."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from topoviz.analysis import Analysis, Model, Placements
from topoviz.analysis.archive import write_blocks
from topoviz.export.csv import csv_blocks
from topoviz.tables import Reading, earlier_results, result_names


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
    cells = dict(table.items()) | dict(written.items())
    for name in earlier_results(table.columns):
        del cells[name]
    columns = {name: pa.array(column.values, from_pandas=True) for name, column in cells.items()}

    results = _places(model, rows.neuron, rows.position, rows.group) | {
        "mode_confidence": pa.array(rows.confidence.astype(float).round(3)),
        # Rounded up, so that no row that is flagged shows the limit itself as its score.
        "outlier_score": pa.array(np.ceil(rows.outlier.astype(float) * 1000) / 1000),
        "fits_map": _coded(rows.fits, ["no", "yes"]),
    }
    if len(rows) < len(table):  # a row that is left off the map keeps its place, with empty results
        entry = np.full(len(table), -1)
        entry[rows.index] = np.arange(len(rows))
        results = {name: column.take(pa.array(entry, mask=entry < 0)) for name, column in results.items()}
    names = result_names(table.columns)
    return csv_blocks(
        [*columns, *map(names.get, results)], [*columns.values(), *results.values()], decimal or "."
    )


def neuron_weights(analysis: Analysis) -> Iterator[bytes]:
    """A line for each neuron: its place, group and load, then its weights in the user's units."""
    fitted, finder = analysis.map, analysis.finder
    neurons = np.flatnonzero(fitted.alive_)
    facts = _places(
        analysis.model, neurons, fitted.lattice_.positions[neurons], finder.neuron_labels_[neurons]
    )
    facts |= {
        "dataload": pa.array(fitted.dataloads_[neurons]),
        "log_density": pa.array(finder.log_density_[neurons]),
    }
    features = analysis.preparation.features
    names = [f"topoviz_{name}" if name in features else name for name in facts]
    weights = map(pa.array, np.ascontiguousarray(analysis.weights.to_numpy()[neurons].T))
    decimal = analysis.data.source.options.get("decimal") or "."
    return csv_blocks([*names, *features], [*facts.values(), *weights], decimal)


def _places(
    model: Model, neurons: np.ndarray, positions: np.ndarray, groups: np.ndarray
) -> dict[str, pa.Array]:
    row, column = model.finder.map_.lattice_.cells.T.astype(np.int16)
    return {
        "neuron": pa.array(neurons),
        "map_row": pa.array(row[neurons]),
        "map_column": pa.array(column[neurons]),
        "map_x": pa.array(positions[:, 0].astype(float).round(3)),
        "map_y": pa.array(positions[:, 1].astype(float).round(3)),
        "mode": pa.array(groups + 1),
        "mode_name": _coded(groups, model.group_names),
    }


def _coded(codes: np.ndarray, words: list[str]) -> pa.Array:
    return pa.DictionaryArray.from_arrays(codes.astype(np.int16), pa.array(words, pa.large_string()))
