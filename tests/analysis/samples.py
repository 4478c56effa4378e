"""A small table with three plain groups, and names that must stay text."""

from functools import cache

import numpy as np
import pandas as pd

from topoviz.analysis import Settings, analyse

LINK, FORMULA = '<a href="x">b</a>', "=1+1"
SIZES = {"alder": 120, "birch": 80, "cedar": 50}


def trees(seed=0):
    """Alders are the norm. Birches are tall and grow in the north; cedars are heavy."""
    rng = np.random.default_rng(seed)
    kind = rng.permutation(np.repeat(list(SIZES), list(SIZES.values())))
    n = len(kind)
    return pd.DataFrame(
        {
            "tag": [f"T{seed}-{row:03}" for row in range(n)],
            "height.m": (rng.normal(10, 1, n) + 14 * (kind == "birch")).round(2),
            FORMULA: (rng.normal(2000, 100, n) + 1400 * (kind == "cedar")).round(),
            LINK: (rng.normal(-5, 0.5, n) + 1.5 * (kind != "alder")).round(3),
            "site": np.where(kind == "birch", "north", rng.choice(["south", "@east"], n)),
            "species": kind,
        }
    )


@cache
def analysed(method=None):
    return analyse(trees(), Settings(method=method))
