from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm

from topoviz import BatchSOM
from topoviz.synthetic import mixture


def fitted_mixture(X, kernel="variable"):
    return BatchSOM((6, 6), random_state=0).fit(X).mixture(X, kernel)


def log_kernels(model, X):
    """(rows, neurons), by SciPy. Gaps are integrated out."""
    return np.nansum(norm.logpdf(X[:, None], model.centres, model.widths[:, None]), axis=2)


@pytest.mark.parametrize("width", [1, 3, 649])
def test_log_density_and_responsibilities(width):
    rng = np.random.default_rng(0)
    X = 50 + 20 * rng.normal(size=(150, width))
    X[::3, 1::2] = np.nan
    model = fitted_mixture(X)
    expected = log_kernels(model, X)
    np.testing.assert_allclose(model.log_density(X), logsumexp(expected, axis=1) - np.log(36), rtol=1e-5)
    shares = np.exp(expected - logsumexp(expected, axis=1, keepdims=True))
    np.testing.assert_allclose(model.responsibilities(X), shares, atol=1e-3)


@pytest.mark.parametrize("kernel", ["variable", "fixed"])
@pytest.mark.parametrize("name", ["3M-2D", "5M-50D"])
def test_the_smoothing_is_the_most_likely(name, kernel):
    X = mixture(name, n_rows=500).rows
    model = fitted_mixture(X, kernel)
    others = [replace(model, sds=model.sds * factor).log_density(X).sum() for factor in (0.3, 0.97, 1.03, 3)]
    assert model.log_density(X).sum() > max(others)
    assert (np.ptp(model.widths) == 0) == (kernel == "fixed")


def test_marginal_and_slice_in_a_plane():
    X = mixture("7M-5D", n_rows=500).rows
    model, axes = fitted_mixture(X), np.eye(5)[[3, 1]]
    xs, ys = np.linspace(-8, 8, 7), np.linspace(-6, 6, 5)
    through = model.centres[7]
    points = np.tile(through, (35, 1))
    points[:, 3], points[:, 1] = np.tile(xs, 5), np.repeat(ys, 7)

    sliced, expected = (
        model.plane(axes, xs, ys, through).ravel(),
        np.exp(log_kernels(model, points)).sum(axis=1),
    )
    np.testing.assert_allclose(sliced / sliced.sum(), expected / expected.sum(), atol=1e-9)
    points[:, [0, 2, 4]] = np.nan
    np.testing.assert_allclose(
        model.plane(axes, xs, ys).ravel(), np.exp(log_kernels(model, points)).mean(axis=1)
    )
