import numpy as np
import pytest
from scipy.spatial.distance import cdist

from topoviz.geometry.lattice import Lattice
from topoviz.geometry.pooling import CellSums


@pytest.mark.parametrize("kind", ["rect", "hex"])
def test_pooled_radii_are_the_neighbourhoods_rms_distance_despite_an_outlier_or_a_gap(kind):
    rng, lattice = np.random.default_rng(0), Lattice((3, 4), kind)
    rows, weights = (rng.normal(size=(n, 5)).astype(np.float32) for n in (200, 12))
    squared = cdist(rows, weights, "sqeuclidean")
    winners = squared.argmin(axis=1)
    near = np.exp(-cdist(lattice.positions, lattice.positions, "sqeuclidean") / 2)[winners]
    radii = CellSums.of(rows, weights, winners).radii(lattice.smoother(1))
    np.testing.assert_allclose(radii**2, np.average(squared, axis=0, weights=near), rtol=1e-4)
    rows[0], rows[1, 2] = 1e4, np.nan
    np.testing.assert_allclose(
        CellSums.of(rows, weights, winners).radii(lattice.smoother(1)), radii, rtol=0.1
    )
