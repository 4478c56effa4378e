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


def customers(n=600, seed=0):
    """A continuum, with columns that are only shown: a rare flag, a yes or no, and a category."""
    rng = np.random.default_rng(seed)
    income, age = rng.normal(50_000, 9000, n).round(), rng.uniform(20, 70, n).round()
    table = pd.DataFrame(
        {
            "name": [f"S{row}" for row in range(n)][::-1],
            "income": income,
            "age": age,
            "spend": (income / 50 + rng.normal(0, 120, n)).round(2),
            "responded": (rng.random(n) < 0.05 + 0.3 * (age > 55)).astype(int),
            "member": np.where(rng.random(n) < 0.3, "Yes", "No"),
            "plan": rng.choice(["basic", "gold", "plus"], n),
            "profit": rng.normal(5, 20, n).round(1),
        }
    )
    table.loc[::17, "spend"] = np.nan
    return table.set_axis(np.arange(n)[::-1] * 3 + 1000)


@cache
def segmented():
    return analyse(customers(), segments=4, columns=["income", "age", "spend"], label="plan")
