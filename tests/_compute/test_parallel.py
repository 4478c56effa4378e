"""Sharing work among threads, and the promise that results don't depend on how many there are."""

import os
import subprocess
import sys

import pytest

from topoviz._compute.parallel import in_pieces

# Large enough to be cut into several pieces by rows, by neurons and by columns.
FIT_EVERYTHING = """
import hashlib
import numpy as np
from topoviz import ModeFinder, synthetic
from topoviz._compute import parallel
from topoviz.maps.registry import METHODS

def show(name, *arrays):
    print(name, hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest())

print(parallel.THREADS)
X = synthetic.mixture("2M-10D", n_rows=6000).rows
wide = np.random.default_rng(0).normal(size=(150, 600))
for name, method in METHODS.items():
    for rows in (X, wide):
        fitted = method.estimator(shape=(14, 14), stop="full", epochs=6, random_state=0).fit(rows)
        show(name, fitted.weights_, fitted.transform(rows))
found = ModeFinder(random_state=0).fit(X)
show("groups", found.labels_, found.log_density_, found.confidence(X), found.outlier_score(X))
"""


def fitted_with(threads):
    counts = dict.fromkeys(["NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"], str(threads))
    used, *results = subprocess.check_output(
        [sys.executable, "-c", FIT_EVERYTHING], env=os.environ | counts, text=True
    ).splitlines()
    assert int(used) == threads
    return results


@pytest.mark.slow
def test_results_are_the_same_to_the_bit_on_any_number_of_threads():
    assert fitted_with(1) == fitted_with(2) == fitted_with(5)


def test_pieces_cover_the_range_in_order_even_when_nested():
    nested = in_pieces(
        lambda start, stop: in_pieces(lambda a, b: (start + a, start + b), stop - start, 2), 7, 3
    )
    assert nested == [[(0, 2), (2, 3)], [(3, 5), (5, 6)], [(6, 7)]]
