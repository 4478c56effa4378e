"""Bounded, repeatable samples of rows."""

import numpy as np


def sample_indices(n_rows: int, at_most: int, seed: int = 0) -> np.ndarray:
    """Every row, or `at_most` of them at random, in their own order."""
    if n_rows <= at_most:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(seed).choice(n_rows, at_most, replace=False, shuffle=False))


def sample_rows(rows: np.ndarray, at_most: int, seed: int = 0) -> np.ndarray:
    """The rows at `sample_indices`, uncopied if that is all of them."""
    return rows if len(rows) <= at_most else rows[sample_indices(len(rows), at_most, seed)]
