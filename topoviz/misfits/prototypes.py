"""Small pieces of the rows, which follow a bent or hollow group where its mean and covariance can't."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from topoviz._compute.distances import nearest

_MOST, _FEWEST_ROWS, _ROUNDS = 64, 5, 3
_MOST_CELLS = 50_000  # in all the centres together
_ROWS_EACH, _MOST_ROWS_EACH = 12, 50


@dataclass(frozen=True, eq=False)
class Prototypes:
    """k-means centres. Each is the mean of several rows, so none is a training row."""

    centres: np.ndarray  # (k, d)
    radii: np.ndarray  # (k,): the usual distance of its rows

    @classmethod
    def of(cls, rows: np.ndarray) -> Prototypes:
        """`rows` come in no order that matters, since the first of them are the start."""
        rows = rows[: _MOST * _MOST_ROWS_EACH]
        count = max(min(len(rows) // _ROWS_EACH, _MOST, _MOST_CELLS // rows.shape[1]), 1)
        known = ~np.isnan(rows)
        filled = rows if known.all() else np.where(known, rows, 0)
        centres = filled[:count]
        for _ in range(_ROUNDS if count > 1 else 1):
            own = nearest(rows, centres)[0] if count > 1 else np.zeros(len(rows), np.intp)
            members = (own == np.arange(len(centres))[:, None]).astype(np.float32)
            sizes = members.sum(axis=1)
            members = members[sizes >= min(_FEWEST_ROWS, sizes.max())]
            counts = members.sum(axis=1, keepdims=True) if filled is rows else members @ known
            centres = members @ filled / counts.clip(1)
        own, squared = nearest(rows, centres)
        sizes = np.bincount(own, minlength=len(centres))
        # Half its own and half the usual: a tight piece would otherwise find fault with any neighbour.
        mean_squares = (np.bincount(own, squared, len(centres)) / sizes.clip(1) + squared.mean()) / 2
        return cls(centres, np.sqrt(mean_squares).clip(1e-6).astype(np.float32))

    def distances(self, rows: np.ndarray) -> np.ndarray:
        """To the nearest centre, in its radii."""
        own, squared = nearest(rows, self.centres)
        return np.sqrt(squared) / self.radii[own]
