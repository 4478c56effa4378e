"""Whether the map shows the groups, on real tables: python -m benchmarks.hills [PART ...]."""

import argparse
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks import analysts_tables, groups_real
from benchmarks.markdown import publish, table
from topoviz import ModeFinder, analyse
from topoviz.quality import WELL_ORDERED, assess

PARTS = {
    "development": (groups_real.DEVELOPMENT, analysts_tables.DEVELOPMENT),
    "kept-aside": (groups_real.KEPT_ASIDE, analysts_tables.KEPT_ASIDE),
}
_MEASURES = ["Groups with a hill", "Further peaks", "Rows in another's cell", "Topographic error"]


def tables(part: str) -> Iterator[tuple[str, pd.DataFrame]]:
    labelled, from_r = PARTS[part]
    yield from ((name, pd.DataFrame(load()[0]).add_prefix("x")) for name, load in labelled.items())
    yield from ((name, analysts_tables.load(name)) for name in from_r)


def measures(found: ModeFinder, X: np.ndarray) -> list[float]:
    """Of what the page shows: the cells' colours, the raw peaks, and every row at its nearest neuron."""
    fitted, hills = found.map_, len(set(found.neuron_labels_[found.peaks_]))
    strays = np.mean(found.neuron_labels_[fitted.predict(X)] != found.labels_)
    error = assess(X, fitted.weights_, fitted.lattice_, fitted.alive_).topographic_error
    return [hills / found.n_groups_, len(found.peaks_) - hills, float(strays), error]


def _cells(values: np.ndarray | list[float]) -> list[str]:
    hills, further, strays, error = values
    return [f"{hills:.1%}", f"{further:.3g}", f"{strays:.1%}", f"{error:.3f}"]


def report(part: str) -> str:
    lines, counts, scores = [], [], []
    for name, rows in tables(part):
        analysis = analyse(rows)
        found, X, settings = analysis.finder, analysis.matrix, analysis.settings
        if found.n_groups_ == 1:
            continue
        at_knee = settings.build_finder().fit_map(settings.build_map().fit(X), X)
        counts.append(found.n_groups_)
        scores.append([measures(at_knee, X), measures(found, X)])
        size, side = f"{X.shape[0]:,} × {X.shape[1]:,}", analysis.lattice.shape[1]
        lines.append([name, size, found.n_groups_, side, *_cells(scores[-1][1])])
    means = []
    for least in (2, 3):
        chosen = np.array(scores)[np.array(counts) >= least]
        for stop, values in zip(("the knee", "for the groups"), chosen.swapaxes(0, 1), strict=True):
            ordered = (values[:, -1] <= WELL_ORDERED).sum()
            means.append(
                [f"{len(values)} with {least} or more groups", stop, *_cells(values.mean(axis=0)), ordered]
            )
    summary = table(["Tables", "Stop", *_MEASURES, "Well ordered"], means)
    return summary + "\n" + table(["Table", "Size", "Groups", "Side", *_MEASURES], lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    for part in parser.parse_args().parts or PARTS:
        publish("hills", part, report(part))


if __name__ == "__main__":
    main()
