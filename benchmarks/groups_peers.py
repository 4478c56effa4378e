"""Other methods that need no count of groups, each at its defaults."""

import io
import subprocess
from collections.abc import Callable

import numpy as np
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score
from sklearn.mixture import GaussianMixture

Peer = Callable[[np.ndarray], np.ndarray]

_MOST_GROUPS = 20
_AXES = 20
_DADAPY = """
import io, sys, numpy
from dadapy import Data
rows, back = numpy.unique(numpy.load(io.BytesIO(sys.stdin.buffer.read())), axis=0, return_inverse=True)
answer, sys.stdout = sys.stdout, sys.stderr
print(*Data(rows, n_jobs=1).compute_clustering_ADP()[back], file=answer)
"""


def _leading_axes(X: np.ndarray) -> np.ndarray:
    return X if X.shape[1] <= _AXES else PCA(_AXES, random_state=0).fit_transform(X)


def _iso_split(X: np.ndarray) -> np.ndarray:
    from isosplit6 import isosplit6

    return isosplit6(_leading_axes(X))


def _mixture_by_bic(X: np.ndarray) -> np.ndarray:
    X = _leading_axes(X)
    fits = [GaussianMixture(k, random_state=0).fit(X) for k in range(1, _MOST_GROUPS + 1)]
    return min(fits, key=lambda fit: fit.bic(X)).predict(X)


def _k_means_by_silhouette(X: np.ndarray) -> np.ndarray:
    cuts = [KMeans(k, n_init=3, random_state=0).fit_predict(X) for k in range(2, _MOST_GROUPS + 1)]
    return max(cuts, key=lambda labels: silhouette_score(X, labels, sample_size=1500, random_state=0))


def peers(dadapy_python: str | None) -> dict[str, Peer]:
    """DADApy needs NumPy 1, so it runs under a Python of its own, if one is given."""

    def density_peaks(X: np.ndarray) -> np.ndarray:
        np.save(rows := io.BytesIO(), X)
        done = subprocess.run([str(dadapy_python), "-c", _DADAPY], input=rows.getvalue(), capture_output=True)
        if done.returncode:
            raise RuntimeError(done.stderr.decode().strip().rpartition("\n")[2])
        return np.array(done.stdout.split(), int)

    return {
        "ISO-SPLIT": _iso_split,
        **({"DADApy": density_peaks} if dadapy_python else {}),
        "mixture": _mixture_by_bic,
        "k-means": _k_means_by_silhouette,
        "HDBSCAN": HDBSCAN(copy=True).fit_predict,
    }
