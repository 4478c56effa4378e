"""How well `ModeFinder` finds groups: python -m benchmarks.groups PART. See docs/groups.md."""

import argparse
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from joblib import Memory
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from benchmarks import groups_real as real
from benchmarks.groups_peers import peers
from benchmarks.markdown import table
from support import generated
from topoviz import ModeFinder
from topoviz.maps.registry import METHODS
from topoviz.synthetic import MIXTURES, mixture, true_peaks

_SEEDS = 3
_ONE_MODE_RUNS = {50: 4, 150: 4, 600: 2, 5000: 1, 100_000: 1}  # rows: seeds
_ONE_MODE_COLUMNS = (1, 2, 5, 10, 30)


def _peer_labels(name: str, X: np.ndarray, dadapy_python: str | None) -> np.ndarray | None:
    try:
        return peers(dadapy_python)[name](X)
    except RuntimeError as error:
        print(f"{name} failed: {error}", file=sys.stderr)
        return None


def against_peers(sets: Iterable[tuple[str, generated.Labelled]], options: argparse.Namespace) -> str:
    """The adjusted Rand index on standardised columns. Ours is the mean over seeds; a failed peer gets 0."""
    names, peer_labels = list(peers(options.dadapy)), Memory(options.cache, verbose=0).cache(_peer_labels)
    lines, scores = [], []
    for title, (X, truth) in sets:
        X = scale(X)
        ours = [ModeFinder(random_state=seed).fit(X) for seed in range(_SEEDS)]
        theirs = [peer_labels(name, X, options.dadapy) for name in names]
        row = [np.mean([adjusted_rand_score(truth, found.labels_) for found in ours])]
        row += [0.0 if labels is None else adjusted_rand_score(truth, labels) for labels in theirs]
        counts = "–".join(map(str, np.unique(np.quantile([f.n_groups_ for f in ours], [0, 1]).astype(int))))
        lines.append([title, f"{X.shape[0]:,} × {X.shape[1]:,}", len(set(truth)), counts, *_marked(row)])
        scores.append(row)
    lines.append(["**mean**", "", "", "", *_marked(np.mean(scores, axis=0))])
    return table(["set", "size", "classes", "found", "topoviz", *names], lines)


def _marked(scores: Iterable[float]) -> list[str]:
    rounded = [round(score, 2) + 0.0 for score in scores]
    return [f"**{score:.2f}**" if score == max(rounded) else f"{score:.2f}" for score in rounded]


def _suite(real_sets: dict, generators: dict) -> Iterator[tuple[str, generated.Labelled]]:
    yield from ((name, load()) for name, load in real_sets.items())
    yield from ((f"*{name}*", make(np.random.default_rng(0))) for name, make in generators.items())


def one_mode() -> str:
    """Runs that gave one group, tentative splits counting as failures."""
    rng, lines, totals = np.random.default_rng(2024), [], np.zeros((len(_ONE_MODE_RUNS), 2), int)
    for kind, make in generated.ONE_MODE.items():
        cells = []
        for n_rows, seeds in _ONE_MODE_RUNS.items():
            tables = (make(rng, n_rows, width) for width in _ONE_MODE_COLUMNS for _ in range(seeds))
            single = [ModeFinder(random_state=0).fit(scale(X)).n_groups_ == 1 for X in tables]
            cells.append((sum(single), len(single)))
        totals += cells
        lines.append([kind, *(f"{good}/{runs}" for good, runs in cells)])
    lines.append([f"**all: {np.divide(*totals.sum(axis=0)):.1%}**", *(f"{a}/{b}" for a, b in totals)])
    return table(["kind", *(f"{n_rows:,} rows" for n_rows in _ONE_MODE_RUNS)], lines)


def mixtures(seeds: int) -> str:
    """For each map: runs with exactly the true modes, runs whose raw peaks were those modes, and time."""
    lines = []
    for method in METHODS.values():
        ModeFinder(method.estimator()).fit(mixture(MIXTURES[0], n_rows=200).rows)  # load its kernels
        exact, peaks_agree, start = 0, 0, time.process_time()
        for data, seed in ((mixture(name, seed), seed) for name in MIXTURES for seed in range(seeds)):
            found = ModeFinder(method.estimator(), random_state=seed).fit(data.rows)
            true = true_peaks(found.map_.weights_[found.modes_], data.centres)
            exact += true.all() and len(true) == len(data.centres)
            peaks_agree += set(found.peaks_) == set(found.modes_)
        runs = seeds * len(MIXTURES)
        seconds = (time.process_time() - start) / runs
        lines.append([method.title, f"{exact}/{runs}", f"{peaks_agree}/{runs}", f"{seconds:.2f}"])
    return table(["map", "exactly the true modes", "raw peaks = modes", "CPU seconds a fit"], lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("labelled", "development", "kept-aside", "one-mode", "mixtures"))
    parser.add_argument("--data", type=Path, help="for 'labelled': a folder of CSV files with a label column")
    parser.add_argument("--dadapy", help="a Python that has DADApy")
    parser.add_argument("--cache", help="a folder in which to keep the peers' results")
    parser.add_argument("--seeds", type=int, default=10, help="for 'mixtures'")
    options = parser.parse_args()
    match options.part:
        case "labelled":
            if options.data is None:
                parser.error("'labelled' needs --data")
            paths = sorted(options.data.glob("*.csv*"))
            print(against_peers(((p.name.split(".")[0], real.from_csv(p)) for p in paths), options))
        case "development":
            print(against_peers(_suite(real.DEVELOPMENT, generated.DEVELOPMENT), options))
        case "kept-aside":
            print(against_peers(_suite(real.KEPT_ASIDE, generated.KEPT_ASIDE), options))
        case "one-mode":
            print(one_mode())
        case "mixtures":
            print(mixtures(options.seeds))


if __name__ == "__main__":
    main()
