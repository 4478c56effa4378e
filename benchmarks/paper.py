"""Rerun section 6 of the UDL paper, and write results/paper.md and the figures of docs/paper.md.

python -m benchmarks.paper [PART ...] [--seeds 10]
"""

import argparse
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist

from benchmarks import paper_figures
from benchmarks.markdown import publish, table
from benchmarks.paper_trials import MFEAT, trial
from topoviz.density.peaks import climb_density
from topoviz.maps.registry import METHODS
from topoviz.quality import assess
from topoviz.synthetic import MIXTURES, true_peaks
from topoviz.training.rules import RULES

DOCS = Path(__file__).parent.parent / "docs"
# The false peaks that the paper's text reports, from one run each.
PAPER = {
    "3M-2D": {"som": 0, "batch-som": 0, "convex-som": 0, "gtm": 1, "kmer": 0},
    "7M-5D": {"som": 1, "batch-som": 1, "convex-som": 0, "gtm": 4, "kmer": 0},
    "2M-10D": {"gtm": 0, "kmer": 0},
    "1M-50D": {"gtm": 0, "kmer": 0},
    "4M-50D": {"som": 0, "kmer": 0},
}
PAPER_FINDS_ALL_DIGITS = ("som", "batch-som", "kmer")
STOP_TITLES = {"udl": "UDL", **{name: rule.title for name, rule in RULES.items()}, "full": "To the end"}
SEEDS = 10
METHODS_FOR_RULES = ("batch-som", "kmer", "gtm")


class Scores(NamedTuple):
    """Each is (mixtures, seeds)."""

    found_all: np.ndarray
    false_peaks: np.ndarray
    topographic_error: np.ndarray


@cache
def scores(method: str, stop: str, seeds: range) -> Scores:
    def score(data: str, seed: int) -> tuple[float, ...]:
        run = trial(data, method, seed, stop)
        quality = assess(run.rows, run.map.weights_, run.map.lattice_)
        return run.found_all, run.false_peaks, quality.topographic_error

    return Scores(*np.moveaxis([[score(data, seed) for seed in seeds] for data in MIXTURES], 2, 0))


def mixtures_table(seeds: range) -> str:
    def row(name: str) -> list[str]:
        ours = scores(name, "udl", seeds)
        cells = [
            f"{false:.1f}" + (f" ({PAPER[data][name]})" if name in PAPER.get(data, {}) else "")
            for data, false in zip(MIXTURES, ours.false_peaks.mean(axis=1), strict=True)
        ]
        return [
            METHODS[name].title,
            *cells,
            f"**{ours.false_peaks.mean():.2f}**",
            f"{ours.found_all.mean():.0%}",
        ]

    return table(["Method", *MIXTURES, "Mean", "Runs that find every mode"], map(row, METHODS))


def mfeat_table(seeds: range) -> str:
    seeds = seeds[: (len(seeds) + 1) // 2]

    def span(values: list[int]) -> str:
        return str(values[0]) if min(values) == max(values) else f"{min(values)} to {max(values)}"

    def row(name: str) -> list[str]:
        runs = [trial(MFEAT, name, seed) for seed in seeds]
        fixed = trial(MFEAT, name, seeds[0], kernel="fixed")
        digits = span([run.true.sum() for run in runs]) + " (10)" * (name in PAPER_FINDS_ALL_DIGITS)
        peaks = span([len(run.peaks) for run in runs])
        return [METHODS[name].title, digits, peaks, str(fixed.true.sum()), str(len(fixed.peaks))]

    header = ["Method", "Digits with a peak", "Peaks", "Digits, fixed kernel", "Peaks, fixed kernel"]
    return table(header, map(row, METHODS))


def rules_table(seeds: range) -> str:
    def row(name: str, stop: str) -> list[str]:
        found, false, twisted = (values.mean() for values in scores(name, stop, seeds))
        return [METHODS[name].title, STOP_TITLES[stop], f"{found:.0%}", f"{false:.2f}", f"{twisted:.3f}"]

    header = ["Method", "Stop", "Runs that find every mode", "False peaks", "Topographic error"]
    return table(header, (row(name, stop) for name in METHODS_FOR_RULES for stop in STOP_TITLES))


def untuned_table(seeds: range) -> str:
    """Three random mixtures for each seed. No default may be tuned on them."""

    def score(name: str, stop: str, number: int) -> tuple[bool, int]:
        rng = np.random.default_rng([7919, number])
        centres = rng.standard_normal((rng.integers(1, 9), rng.integers(3, 41)))
        centres *= rng.uniform(5, 9) / min(pdist(centres), default=1)
        rows = rng.normal(rng.choice(centres, rng.integers(500, 4001)))
        fitted = METHODS[name].estimator(stop=stop, random_state=number).fit(rows)
        true = true_peaks(fitted.weights_[climb_density(fitted, fitted.mixture(rows))[2]], centres)
        return true.sum() == len(centres), (~true).sum()

    def row(name: str) -> list[str]:
        (found, false), (_, at_end) = (
            np.mean([score(name, stop, number) for number in range(3 * len(seeds))], axis=0)
            for stop in ("udl", "full")
        )
        return [METHODS[name].title, f"{found:.0%}", f"{false:.2f}", f"{at_end:.2f}"]

    header = ["Method", "Runs that find every mode at the stop", "False peaks at the stop", "At the end"]
    return table(header, map(row, METHODS))


def draw_figures(seeds: range) -> None:
    false_peaks = {
        method.title: [scores(name, stop, seeds).false_peaks.mean() for stop in ("udl", "full")]
        for name, method in METHODS.items()
    }
    paper_figures.draw_all(false_peaks, DOCS / "images")


TABLES = {"mixtures": mixtures_table, "untuned": untuned_table, "mfeat": mfeat_table, "rules": rules_table}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(TABLES)}, figures")
    parser.add_argument(
        "--seeds", type=int, default=SEEDS, help="with another count, tables are only printed"
    )
    args = parser.parse_args()
    for part in args.parts or [*TABLES, "figures"]:
        if part != "figures":
            publish("paper", part, TABLES[part](range(args.seeds)), keep=args.seeds == SEEDS)
        elif args.seeds == SEEDS:
            draw_figures(range(SEEDS))


if __name__ == "__main__":
    main()
