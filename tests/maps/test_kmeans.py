import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist

from topoviz.maps import kmeans

seeds, powers = st.integers(0, 1000), st.sampled_from([1.5, 2, 3.5, 6])


def rows_and_centres(seed):
    rng = np.random.default_rng(seed)
    return 5 + 3 * rng.normal(size=(30, 3)), 5 + 3 * rng.normal(size=(4, 3))


def harmonic(X, centres, p):
    return np.sum(len(centres) / (cdist(X, centres) ** -p).sum(axis=1))


def weighted(X, centres):
    d = cdist(X, centres)
    return np.sum(d.sum(axis=1) * d.min(axis=1) ** 2)


@given(seeds, powers)
def test_objectives_match_the_slides(seed, p):
    X, centres = rows_and_centres(seed)
    d = cdist(X, centres)
    inverse = np.sum((d**-p).sum(axis=1) * d.min(axis=1) ** (p + 1))
    assert kmeans.harmonic_objective(X, centres, p) == pytest.approx(harmonic(X, centres, p), rel=1e-4)
    assert kmeans.weighted_objective(X, centres) == pytest.approx(weighted(X, centres), rel=1e-4)
    assert kmeans.inverse_weighted_objective(X, centres, p, p + 1) == pytest.approx(inverse, rel=1e-4)


@given(seeds, powers)
def test_steps_are_the_weighted_means_of_the_slides(seed, p):
    X, centres = rows_and_centres(seed)
    d = cdist(X, centres)
    harmonic_weights = d ** -(p + 2) / (d**-p).sum(axis=1, keepdims=True) ** 2
    inverse_weights = p * d.min(axis=1, keepdims=True) ** (p + 1) / d ** (p + 2)
    for moved, weights in [
        (kmeans.harmonic_step(X, centres, p), harmonic_weights),
        (kmeans.inverse_weighted_step(X, centres, p, p + 1), inverse_weights),
    ]:
        np.testing.assert_allclose(moved, weights.T @ X / weights.sum(axis=0)[:, None], atol=1e-3)


@pytest.mark.parametrize(
    ("step", "objective"),
    [(kmeans.weighted_step, weighted), (kmeans.harmonic_step, lambda X, centres: harmonic(X, centres, 2))],
)
@given(seeds)
def test_each_centre_steps_straight_down_the_gradient(step, objective, seed):
    X, centres = rows_and_centres(seed)
    slope = approx_fprime(centres.ravel(), lambda flat: objective(X, flat.reshape(4, 3))).reshape(4, 3)
    assert np.diag(cdist(step(X, centres) - centres, -slope, "cosine")) == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize("step", [kmeans.harmonic_step, kmeans.weighted_step, kmeans.inverse_weighted_step])
def test_centres_that_start_on_rows_of_one_cluster_find_both(step):
    X = np.random.default_rng(0).normal(size=(200, 2)) + np.repeat([[0, 0], [20, 0]], 100, axis=0)
    centres = X[:2]
    for _ in range(20):
        centres = step(X, centres)
    assert np.sort(centres[:, 0]) == pytest.approx([0, 20], abs=0.5)
