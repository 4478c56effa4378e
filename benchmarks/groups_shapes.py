"""Drawn shapes for the groups benchmark: bridges, outlines, uneven densities and ragged clouds."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from support.generated import Labelled, Rng, arc, blobs, shell, stack

_TURN = 2 * np.pi


def line(rng: Rng, n: int, start: tuple, end: tuple, noise: float) -> np.ndarray:
    along = rng.random((n, 1))
    return (1 - along) * start + along * np.array(end) + rng.normal(0, noise, (n, len(start)))


def disc(rng: Rng, n: int, centre: tuple, radius: float) -> np.ndarray:
    return centre + shell(rng, n, len(centre), radius, 0) * rng.random((n, 1)) ** (1 / len(centre))


def wave(rng: Rng, n: int, height: float, noise: float) -> np.ndarray:
    x = rng.uniform(0, 9, n)
    return np.column_stack([x, height + np.sin(x)]) + rng.normal(0, noise, (n, 2))


def walk(rng: Rng, n: int, centre: tuple) -> np.ndarray:
    """A random walk, shrunk to fit a unit circle: one cloud with many lumps."""
    path = rng.standard_normal((n, len(centre))).cumsum(axis=0)
    path -= path.mean(axis=0)
    return centre + path / np.linalg.norm(path, axis=1).max()


def bridged(rng: Rng) -> Labelled:
    ends = [
        np.vstack([disc(rng, 300, (x, 0), 1), line(rng, 15, (x / 3, 0), (0, 0), 0.04)]) for x in (-1.6, 1.6)
    ]
    return stack(*ends, disc(rng, 120, (0, 2), 0.6))


DEVELOPMENT: dict[str, Callable[[Rng], Labelled]] = {
    "bridged discs": bridged,
    "ball in a cup": lambda r: stack(disc(r, 150, (0, 0.3), 0.9), arc(r, 150, 1.7, 3.4, 6, 0.22)),
    "uneven crescents": lambda r: stack(
        arc(r, 100, 1, 0, np.pi, 0.1), arc(r, 280, 1, np.pi, _TURN, 0.08) + np.array([1, 0.3])
    ),
    "two in a ring": lambda r: stack(
        arc(r, 150, 3, 0, 5.5, 0.15), r.normal((-1, 0), 0.45, (100, 2)), r.normal((1, 0), 0.45, (100, 2))
    ),
    "stripes": lambda r: stack(*(line(r, 500, (x, 0), (x, 10), 0.12) for x in range(4))),
    "three walks": lambda r: stack(*(walk(r, 1500, centre) for centre in ((0, 0), (2.2, 0), (1, 2)))),
    "tetrahedron": lambda r: stack(
        *(disc(r, 100, corner, 1.35) for corner in ((1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)))
    ),
    "20 heavy-tailed": lambda r: blobs(r, [200] * 20, 2, 5, 0.3, tails=4),
    "far and near": lambda r: stack(
        *(r.normal(centre, 1, (150, 2)) for centre in ((0, 0), (5, 0), (2, 5), (40, 0), (45, 3), (20, 40)))
    ),
    "skewed": lambda r: stack(*(np.exp(r.normal(centre, 0.3, (250, 3))) for centre in 1.2 * np.eye(3))),
    "waves": lambda r: stack(*(wave(r, 400, height, 0.12) for height in (0, 1.6, 3.2))),
    "bullseye": lambda r: stack(disc(r, 400, (0, 0), 0.7), arc(r, 400, 1.5, 0, _TURN, 0.08)),
    "rings and dots": lambda r: stack(
        *(arc(r, 350, 1.5, 0, _TURN, 0.08) + np.array([x, 0]) for x in (-2, 2)),
        *(r.normal((x, 0), 0.25, (120, 2)) for x in (-2, 2)),
    ),
    "letters": lambda r: stack(
        np.vstack([line(r, 200, (0, 0), (0, 3), 0.08), line(r, 120, (0, 0), (1.6, 0), 0.08)]),
        arc(r, 400, 1.2, 0.8, 5.5, 0.08) + np.array([3.6, 1.5]),
        np.vstack([line(r, 200, (6.5, 0), (6.5, 3), 0.08), line(r, 150, (5.5, 3), (7.5, 3), 0.08)]),
    ),
    "tiles": lambda r: stack(
        *(r.random((250, 2)) + 1.2 * np.array([x, y]) for x in range(3) for y in (0, 1))
    ),
    "skew lines": lambda r: stack(
        line(r, 300, (-3, 0, 0), (3, 0, 0), 0.15),
        line(r, 300, (0, -3, 1), (0, 3, 1), 0.15),
        line(r, 300, (2, 2, -2), (2, 2, 2), 0.15),
    ),
    "five walks": lambda r: stack(*(walk(r, 800, (2.1 * x, x % 2, 0)) for x in range(5))),
    "tight spiral pair": lambda r: stack(*(arc(r, 900, 1, a, a + 12, 0.1, 0.35) for a in (0, np.pi))),
    "core and halo": lambda r: stack(r.normal(0, 0.3, (300, 3)), shell(r, 500, 3, 3, 0.3)),
    "discs of four sizes": lambda r: stack(
        *(
            disc(r, n, (x, 0), size)
            for n, x, size in ((900, 0, 2), (300, 3.3, 1), (90, 5.1, 0.5), (40, 6.2, 0.3))
        )
    ),
    "25 on a grid": lambda r: stack(*(r.normal((x, y), 0.22, (80, 2)) for x in range(5) for y in range(5))),
    "40 touching": lambda r: blobs(r, [120] * 40, 2, 4.8, 0.2),
    "8 uneven, 3 columns": lambda r: blobs(r, [600, 400, 300, 200, 120, 80, 50, 30], 3, 6, 0.5),
    "10 heavy-tailed, 6 columns": lambda r: blobs(r, [150] * 10, 6, 6, 0.2, tails=4),
    "7 in 100 columns": lambda r: blobs(r, [100] * 7, 100, 8, 0.2),
    "4 rounded, 5 columns": lambda r: stack(
        *(r.normal(centre, 1, (250, 5)).round() for centre in 4 * np.eye(4, 5))
    ),
}

KEPT_ASIDE: dict[str, Callable[[Rng], Labelled]] = {
    "nested cups": lambda r: stack(*(arc(r, 200 * k, k, 3.3, 6.1, 0.09) for k in (1, 2, 3))),
    "zigzags": lambda r: stack(
        *(
            np.vstack([line(r, 110, (x, y + x % 2), (x + 1, y + 1 - x % 2), 0.06) for x in range(4)])
            for y in (0, 1.3)
        )
    ),
    "spokes": lambda r: stack(
        *(line(r, 150, (np.cos(a), np.sin(a)), (4 * np.cos(a), 4 * np.sin(a)), 0.1) for a in range(6))
    ),
    "sun and moon": lambda r: stack(r.normal(0, 0.5, (300, 2)), arc(r, 250, 2.6, -1.3, 1.3, 0.18)),
    "linked rings": lambda r: stack(
        *(
            np.insert(arc(r, 350, 1, 0, _TURN, 0.06), 1 + k % 2, r.normal(0, 0.06, 350), 1)
            + np.array([1.3 * k, 0, 0])
            for k in range(3)
        )
    ),
    "frame and dots": lambda r: stack(
        np.vstack([line(r, 200, a, b, 0.08) for a, b in pairwise([(0, 0), (6, 0), (6, 4), (0, 4), (0, 0)])]),
        *(disc(r, 120, (x, 2), 0.7) for x in (1.8, 4.2)),
    ),
    "four walks": lambda r: stack(*(walk(r, 1200, (2.3 * x, 2.3 * y)) for x in (0, 1) for y in (0, 1))),
    "two sheets": lambda r: stack(*(r.uniform((0, 0, z), (5, 5, z + 0.3), (700, 3)) for z in (0, 1.2))),
    "12 on a ring": lambda r: stack(
        *(r.normal((9 * np.cos(a), 9 * np.sin(a)), 1, (70, 2)) for a in np.arange(12) * _TURN / 12)
    ),
    "27 in a cube": lambda r: stack(*(r.normal(at, 0.2, (70, 3)) for at in np.ndindex(3, 3, 3))),
    "18 of uneven size": lambda r: blobs(r, [400, 200, 100] * 6, 2, 5.5, 0.3),
    "6 heavy-tailed, 3 columns": lambda r: blobs(r, [250] * 6, 3, 5, 0.3, tails=3),
    "5 in 20 columns": lambda r: blobs(r, [300, 150, 100, 60, 40], 20, 5.5, 0.4),
    "2 touching, 2 columns": lambda r: blobs(r, [400, 250], 2, 3.6, 0.2),
}
