import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import pdist

from topoviz import BatchSOM
from topoviz.geometry.lattice import Lattice
from topoviz.geometry.sammon import sammon
from topoviz.synthetic import mixture


def stress(flat, apart):
    return ((pdist(flat.reshape(-1, 2)) - apart) ** 2 / apart).sum() / apart.sum()


@pytest.mark.parametrize("name", ["7M-5D", "1M-50D"])
def test_a_general_optimiser_can_lower_the_stress_by_under_one_percent(name):
    fitted = BatchSOM((6, 7), random_state=0).fit(mixture(name, n_rows=500).rows)
    positions, reported = sammon(fitted.weights_, fitted.lattice_)
    apart = pdist(fitted.weights_)
    assert reported == pytest.approx(stress(positions, apart), rel=1e-3)
    assert minimize(stress, positions.ravel(), args=(apart,)).fun > 0.99 * reported


def test_twins_are_finite():
    positions, found = sammon(np.array([[0.0, 0], [0, 0], [3, 0], [0, 4]]), Lattice((2, 2)))
    np.testing.assert_allclose(pdist(positions), [0, 3, 4, 3, 4, 5], atol=0.01)
    assert found < 1e-4


def test_the_picture_lies_like_the_lattice_or_the_last_frame():
    lattice = Lattice((3, 5))
    flat = lattice.positions - lattice.positions.mean(axis=0)
    weights = flat @ np.linalg.qr(np.random.default_rng(0).normal(size=(6, 2)))[0].T
    np.testing.assert_allclose(sammon(weights, lattice)[0], flat, atol=0.01)
    np.testing.assert_allclose(sammon(weights, lattice, start=flat[:, ::-1])[0], flat[:, ::-1], atol=0.01)
