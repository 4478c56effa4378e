"""Generated tables for the groups benchmark: shapes, touching blobs, and tables with one mode."""

from collections.abc import Callable

import numpy as np
from sklearn.datasets import make_circles, make_moons

Labelled = tuple[np.ndarray, np.ndarray]
Rng = np.random.Generator


def stack(*parts: np.ndarray) -> Labelled:
    return np.vstack(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts])


def blobs(
    rng: Rng, sizes: list[int], columns: int, gap: float, uneven: float = 0, tails: float = 0
) -> Labelled:
    """Blobs whose centres are `gap` from their nearest; `uneven` stretches each its own way."""
    centres = [np.zeros(columns)]
    while len(centres) < len(sizes):
        step = rng.standard_normal(columns)
        centre = centres[rng.integers(len(centres))] + gap * step / np.linalg.norm(step)
        if np.linalg.norm(centres - centre, axis=1).min() > 0.999 * gap:
            centres.append(centre)
    parts = []
    for centre, size in zip(centres, sizes, strict=True):
        turn = np.linalg.qr(rng.standard_normal((columns, columns)))[0]
        noise = rng.standard_t(tails, (size, columns)) if tails else rng.standard_normal((size, columns))
        parts.append(centre + noise * np.exp(rng.uniform(-uneven, uneven, columns)) @ turn)
    return stack(*parts)


def arc(
    rng: Rng, n: int, radius: float, start: float, end: float, noise: float, grow: float = 0
) -> np.ndarray:
    """Rows along a circle, or along a spiral whose radius rises by `grow` a radian."""
    angle = rng.uniform(start, end, n)
    reach = radius + grow * (angle - start)
    return reach[:, None] * np.column_stack([np.cos(angle), np.sin(angle)]) + rng.normal(0, noise, (n, 2))


def shell(rng: Rng, n: int, columns: int, radius: float, noise: float) -> np.ndarray:
    rows = rng.standard_normal((n, columns))
    return radius * rows / np.linalg.norm(rows, axis=1, keepdims=True) + rng.normal(0, noise, (n, columns))


def _with_outliers(rng: Rng, table: Labelled) -> Labelled:
    rows, labels = table
    far = rng.choice(len(rows), len(rows) // 100, replace=False)
    rows[far] += rng.normal(0, 25, (len(far), rows.shape[1]))
    return rows, labels


def _rounded(table: Labelled) -> Labelled:
    return table[0].round(), table[1]


SHAPES: dict[str, Callable[[Rng], Labelled]] = {
    "moons": lambda r: make_moons(400, noise=0.08, random_state=r.integers(99)),
    "circles": lambda r: make_circles(600, noise=0.06, factor=0.5, random_state=r.integers(99)),
    "two spirals": lambda r: stack(*(arc(r, 500, 1, a, a + 9, 0.08, 0.5) for a in (0, np.pi))),
    "cigars": lambda r: stack(*(r.normal((0, y), (6, 0.5), (200, 2)) @ [[1, 1], [-1, 1]] for y in (0, 3, 6))),
    "dense and sparse": lambda r: stack(r.normal(0, 0.3, (500, 2)), r.normal((7, 0), 2, (200, 2))),
    "large and small": lambda r: blobs(r, [3000, 100, 40], 4, 7),
    "30 touching": lambda r: blobs(r, [100] * 30, 2, 4.5),
    "3 touching, 6 columns": lambda r: blobs(r, [70] * 3, 6, 4),
    "4 uneven, 12 columns": lambda r: blobs(r, [120, 80, 60, 40], 12, 5, 0.5),
    "3 in 500 columns": lambda r: blobs(r, [30] * 3, 500, 14),
    "3 with outliers": lambda r: _with_outliers(r, blobs(r, [300] * 3, 3, 6)),
    "3 rounded": lambda r: _rounded(blobs(r, [1000] * 3, 2, 5)),
    "three rings": lambda r: stack(*(arc(r, 250 * k, k, 0, 2 * np.pi, 0.1) for k in (1, 2, 3))),
    "three spirals": lambda r: stack(*(arc(r, 200, 1, a, a + 6, 0.05, 0.8) for a in (0, 2.1, 4.2))),
    "face": lambda r: stack(
        r.normal((-1, 1), 0.2, (80, 2)), r.normal((1, 1), 0.2, (80, 2)), arc(r, 200, 1.6, 3.5, 5.9, 0.1)
    ),
    "shells, 5 columns": lambda r: stack(shell(r, 400, 5, 1, 0.1), shell(r, 1200, 5, 3, 0.1)),
    "slabs": lambda r: stack(r.uniform((0, 0), (2, 3), (500, 2)), r.uniform((2.3, 0), (4.3, 3), (500, 2))),
    "15 uneven": lambda r: blobs(r, [300] * 15, 2, 5, 0.4),
    "2 touching, 4 columns": lambda r: blobs(r, [90, 70], 4, 4),
    "5 touching, 8 columns": lambda r: blobs(r, [80] * 5, 8, 4.5, 0.3),
    "3 heavy-tailed": lambda r: blobs(r, [150] * 3, 5, 6, tails=3),
    "6 in 40 columns": lambda r: blobs(r, [200, 150, 100, 60, 50, 40], 40, 6, 0.3),
    "4 in 2,000 columns": lambda r: blobs(r, [25] * 4, 2000, 24),
    "12 in 20,000 rows": lambda r: blobs(r, [5000, 5000, *[1500] * 6, *[250] * 4], 10, 6, 0.3),
}


def _correlated(rng: Rng, n: int, columns: int) -> np.ndarray:
    return 0.8 * rng.standard_normal((n, 1)) + 0.6 * rng.standard_normal((n, columns))


ONE_MODE: dict[str, Callable[[Rng, int, int], np.ndarray]] = {
    "Gaussian": lambda r, n, d: r.standard_normal((n, d)),
    "correlated": lambda r, n, d: r.standard_normal((n, d)) @ r.standard_normal((d, d)),
    "uniform": lambda r, n, d: r.random((n, d)),
    "exponential": lambda r, n, d: r.exponential(size=(n, d)),
    "log-normal": lambda r, n, d: np.exp(_correlated(r, n, d)),
    "heavy-tailed": lambda r, n, d: r.standard_t(2.5, (n, d)),
    "five-point, even": lambda r, n, d: r.integers(1, 6, (n, d)).astype(float),
    "five-point, one factor": lambda r, n, d: np.clip(np.round(3.3 + _correlated(r, n, d)), 1, 5),
    "repeated rows": lambda r, n, d: r.standard_normal((max(n // 5, 10), d))[
        r.integers(max(n // 5, 10), size=n)
    ],
    "more columns than rows": lambda r, n, d: r.standard_normal((min(n, 200), 200 + 100 * d)),
}
