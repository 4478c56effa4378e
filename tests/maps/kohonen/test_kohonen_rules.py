"""Each update against a direct, slow transcription of its equation."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import nan_euclidean_distances

from topoviz import KMER, BatchSOM
from topoviz.geometry.lattice import Lattice
from topoviz.maps.kohonen.kmer import mean_signs
from topoviz.maps.kohonen.sequential import present_rows
from topoviz.training.loop import Frame, Problem, State
from topoviz.training.schedule import Step

SIGMA = 1.3


@pytest.fixture(params=[("rect", 3, 0), ("hex", 5, 0.2), ("rect", 1100, 0)], ids=str)
def case(request):
    kind, width, gaps = request.param
    rng = np.random.default_rng(width)
    rows = rng.normal(size=(230, width)).astype(np.float32)
    rows[:, 1:][rng.random((len(rows), width - 1)) < gaps] = np.nan
    lattice = Lattice((5, 9), kind)
    weights = rng.normal(size=(lattice.size, width)).astype(np.float32)
    neighbourhood = np.exp(-cdist(lattice.positions, lattice.positions, "sqeuclidean") / (2 * SIGMA**2))
    return Problem(rows, lattice, 0), weights, neighbourhood


def distances(rows, weights):
    return nan_euclidean_distances(rows.astype(float), weights.astype(float))


def test_batch_som(case):
    problem, weights, neighbourhood = case
    pulls = neighbourhood[:, distances(problem.rows, weights).argmin(axis=1)]
    expected = pulls @ np.nan_to_num(problem.rows) / (pulls @ ~np.isnan(problem.rows))
    found = BatchSOM()._epoch(Frame.of(State(weights), problem), problem, Step(0.5, SIGMA, SIGMA), None)
    np.testing.assert_allclose(found.weights, expected, atol=1e-6)


@pytest.mark.parametrize(("xi", "tolerance"), [(1, 2e-4), (1 / 3, 4e-3), (0.8, 4e-3)])
def test_sequential_som_and_convex_som(case, xi, tolerance):
    problem, weights, neighbourhood = case
    order, rates = np.arange(12)[::-1].copy(), np.linspace(0.1, 0.02, 12)
    units = np.linspace(0.5, 2, weights.shape[1])
    expected = weights.astype(float)
    for row, rate in zip(problem.rows[order], rates, strict=True):
        winner = distances(row[None], expected).argmin()
        offsets = np.nan_to_num(row - expected) / units
        expected += rate * neighbourhood[:, [winner]] * units * np.sign(offsets) * np.abs(offsets) ** xi
    found = present_rows(problem.rows, order, weights, problem.lattice, np.full(12, SIGMA), rates, xi, units)
    # A power below 1 is steep at zero, so a few weights that lie on a row's value may differ more.
    assert np.quantile(np.abs(found - expected), 0.999) < tolerance
    assert np.abs(expected - weights).max() > 0.1


@pytest.mark.parametrize("rho", [1, 2])
def test_kmer(case, rho):
    problem, weights, neighbourhood = case
    apart = distances(problem.rows, weights)
    radii = np.sort(apart, axis=0)[round(rho * len(apart) / len(weights)) - 1]
    active = (apart <= radii).astype(float)
    idle = ~active.any(axis=1)
    active[idle, apart.argmin(axis=1)[idle]] = 1
    pulls = neighbourhood @ (active / active.sum(axis=1, keepdims=True)).T
    steps = [pull @ np.sign(np.nan_to_num(problem.rows - w)) for pull, w in zip(pulls, weights, strict=True)]
    found = mean_signs(problem, weights, apart.argmin(axis=1), SIGMA, rho)
    np.testing.assert_allclose(found, steps / pulls.sum(axis=1, keepdims=True), atol=1e-4)


def test_kmer_radii_make_neurons_equally_often_active():
    X = np.random.default_rng(0).exponential(size=(720, 2))
    fitted = KMER((6, 6), rho=2, random_state=0).fit(X)
    widths = fitted.mixture(X).widths
    fortieth = np.sort(cdist(fitted.weights_, X))[:, 39]
    np.testing.assert_allclose(widths / fortieth, (widths / fortieth).mean(), rtol=1e-4)
