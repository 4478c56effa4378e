"""The latent-space maps' Phi: Gaussian basis functions on a grid over the lattice, and a bias."""

import math
from functools import lru_cache

import numpy as np

from topoviz.geometry.lattice import Lattice

# In spacings of the bases. At 1 the net ripples between them, and each ripple is a false peak.
_WIDTH = 1.5


def suggest_bases(lattice: Lattice, suppleness: float = 1.7) -> int:
    """How many bases lie along the longer side: by default 6 for the paper's 14x14 map."""
    return min(max(round(suppleness * math.sqrt(max(lattice.shape))), 3), 30)


@lru_cache(maxsize=32)
def basis_matrix(net: Lattice, whole: Lattice, bases: int) -> np.ndarray:
    """(points, bases + 1): Phi for a `net` that is `whole`, or one growing towards it.

    Every net is stretched over the same latent square, so one W serves them all.
    """
    offsets, _ = _offsets(net, whole, bases)
    phi = np.column_stack([np.exp(-0.5 * (offsets**2).sum(axis=0)), np.ones(net.size)])
    phi.flags.writeable = False
    return phi


def magnification_factors(coefficients: np.ndarray, lattice: Lattice, bases: int) -> np.ndarray:
    """(points,): sqrt(det(J J')), the area in data space of a unit of the lattice; a length for a chain."""
    offsets, widths = _offsets(lattice, lattice, bases)
    slopes = -offsets / widths[:, None, None] * basis_matrix(lattice, lattice, bases)[:, :-1]
    gram = coefficients[:-1] @ coefficients[:-1].T
    metric = np.einsum("ikb,jkb->kij", slopes @ gram, slopes)
    return np.sqrt(np.maximum(np.linalg.det(metric), 0))


def _offsets(net: Lattice, whole: Lattice, bases: int) -> tuple[np.ndarray, np.ndarray]:
    """(axes, points, bases): from each base to each point, in widths. Also each axis's width on `whole`."""
    sides = np.array(whole.shape[::-1])
    axes = sides > 1
    counts = np.minimum(np.maximum(np.round(bases * sides / sides.max()), min(bases, 3)), sides)[axes]
    centres = np.meshgrid(*(np.linspace(0, 1, int(count)) for count in counts))
    widths = _WIDTH / (counts - 1)
    points = net.positions[:, axes] / net.positions[:, axes].max(axis=0)
    offsets = points.T[:, :, None] - np.reshape(centres, (len(counts), 1, -1))
    return offsets / widths[:, None, None], widths * whole.positions[:, axes].max(axis=0)
