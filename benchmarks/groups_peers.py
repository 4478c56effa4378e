"""Other methods that need no count of groups, each at its defaults."""

import io
import subprocess
import sys
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score
from sklearn.mixture import GaussianMixture

Peer = Callable[[np.ndarray], np.ndarray]

_MOST_GROUPS = 20
_AXES = 20
# These two fail on repeated rows, and ISO-SPLIT then aborts its process, so each runs in its own.
_APART = """
import io, sys, numpy
rows, back = numpy.unique(numpy.load(io.BytesIO(sys.stdin.buffer.read())), axis=0, return_inverse=True)
{}
print("\\n", *labels[back.ravel()])
"""
_DADAPY = "import dadapy; labels = dadapy.Data(rows, n_jobs=1).compute_clustering_ADP()"
_ISO_SPLIT = "import isosplit6; labels = isosplit6.isosplit6(rows)"


def _leading_axes(X: np.ndarray) -> np.ndarray:
    axes = PCA(min(_AXES, *X.shape), random_state=0).fit(X)
    return axes.transform(X)[:, axes.explained_variance_ratio_ > 1e-8]


def _apart(python: str, code: str, X: np.ndarray) -> np.ndarray:
    np.save(rows := io.BytesIO(), X)
    done = subprocess.run([python, "-c", _APART.format(code)], input=rows.getvalue(), capture_output=True)
    if done.returncode:
        raise RuntimeError(done.stderr.decode().strip().rpartition("\n")[2])
    return np.array(done.stdout.splitlines()[-1].split(), int)


def _mixture_by_bic(X: np.ndarray) -> np.ndarray:
    X = _leading_axes(X)
    fits = [GaussianMixture(k, random_state=0).fit(X) for k in range(1, _MOST_GROUPS + 1)]
    return min(fits, key=lambda fit: fit.bic(X)).predict(X)


def _k_means_by_silhouette(X: np.ndarray) -> np.ndarray:
    cuts = [KMeans(k, n_init=3, random_state=0).fit_predict(X) for k in range(2, _MOST_GROUPS + 1)]
    return max(cuts, key=lambda labels: silhouette_score(X, labels, sample_size=1500, random_state=0))


def peers(dadapy_python: str | None) -> dict[str, Peer]:
    """DADApy needs NumPy 1, so it runs under a Python of its own, if one is given."""
    return {
        "ISO-SPLIT": lambda X: _apart(sys.executable, _ISO_SPLIT, _leading_axes(X)),
        **({"DADApy": partial(_apart, dadapy_python, _DADAPY)} if dadapy_python else {}),
        "mixture": _mixture_by_bic,
        "k-means": _k_means_by_silhouette,
        "HDBSCAN": HDBSCAN(copy=True).fit_predict,
    }
