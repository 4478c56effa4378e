"""How alike two labellings of the same rows are."""

import numpy as np
import pandas as pd


def adjusted_rand_index(first: np.ndarray | pd.Series, second: np.ndarray | pd.Series) -> float:
    """1 if alike, about 0 by chance. Rows with a missing label are left out.

    Counts by hashing, which spares scikit-learn's sort of every row.
    """
    codes = np.array([pd.factorize(each)[0] for each in (first, second)], np.int64)
    ours, theirs = codes[:, (codes >= 0).all(axis=0)]
    cells = pd.factorize(ours * (theirs.max(initial=0) + 1) + theirs)[0]
    in_both, in_ours, in_theirs = (_pairs(np.bincount(each)) for each in (cells, ours, theirs))
    expected = in_ours * in_theirs / max(_pairs(np.array([len(ours)])), 1)
    span = (in_ours + in_theirs) / 2 - expected
    return (in_both - expected) / span if span else 1.0


def _pairs(counts: np.ndarray) -> float:
    return float((counts * (counts - 1.0)).sum() / 2)
