"""Generated data whose truth is known: the paper's six mixtures, a noisy curve and plain noise."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist, pdist

MIXTURES = ("3M-2D", "7M-5D", "2M-10D", "1M-50D", "4M-50D", "5M-50D")


@dataclass(frozen=True)
class Mixture:
    """Rows drawn from unit spherical Gaussians of equal weight."""

    rows: np.ndarray
    labels: np.ndarray
    centres: np.ndarray


def mixture(name: str, seed: int = 0, n_rows: int = 2000) -> Mixture:
    """One of `MIXTURES`."""
    rng = np.random.default_rng(seed)
    centres = _centres(name, rng)
    labels = rng.permutation(n_rows) % len(centres)
    return Mixture(centres[labels] + rng.standard_normal((n_rows, centres.shape[1])), labels, centres)


def _centres(name: str, rng: np.random.Generator) -> np.ndarray:
    match name:
        case "3M-2D":
            return np.array([[-4.0, 0.0], [3.0, 2.0], [3.0, -2.0]])
        case "7M-5D":
            while pdist(centres := rng.normal(0, 5, (7, 5))).min() < 7:
                pass
            return centres
        case "2M-10D":
            direction = rng.standard_normal(10)
            return np.outer([-3.5, 3.5], direction / np.linalg.norm(direction))
        case "1M-50D":
            return np.zeros((1, 50))
        case "4M-50D":
            return rng.normal(0, 1.2, (4, 50)) * np.array([[1], [1], [1], [1.8]])
        case "5M-50D":
            return rng.normal(0, 1.2, (5, 50))
    raise ValueError(f"Unknown mixture {name!r}; choose from {', '.join(MIXTURES)}.")


def true_peaks(peak_weights: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Which peaks stand for a true mode: for each centre, the nearest of the peaks on its side."""
    distances = cdist(peak_weights, centres)
    closest_first = np.argsort(distances.min(axis=1))
    _, first = np.unique(distances.argmin(axis=1)[closest_first], return_index=True)
    return np.isin(np.arange(len(peak_weights)), closest_first[first])


def noisy_curve(seed: int = 0, n_rows: int = 300, noise: float = 0.12) -> tuple[np.ndarray, np.ndarray]:
    """Rows around the curve (t, t + 1.25 sin 2t), and each row's t."""
    rng = np.random.default_rng(seed)
    along = rng.uniform(0, np.pi, n_rows)
    curve = np.column_stack([along, along + 1.25 * np.sin(2 * along)])
    return curve + rng.normal(0, noise, curve.shape), along


def uniform_noise(seed: int = 0, n_rows: int = 2000, n_columns: int = 2) -> np.ndarray:
    """Rows with no structure at all."""
    return np.random.default_rng(seed).random((n_rows, n_columns))
