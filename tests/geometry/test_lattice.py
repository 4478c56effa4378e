import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from topoviz.errors import InputError
from topoviz.geometry.lattice import Lattice, suggest_shape

lattices = st.builds(
    Lattice, st.tuples(st.integers(1, 7), st.integers(2, 7)), st.sampled_from(["rect", "hex"])
)


@pytest.mark.parametrize(
    ("shape", "kind", "sides", "star"),
    [((4, 4), "hex", 33, 33), ((3, 5), "hex", 30, 30), ((3, 5), "rect", 22, 38), ((6, 1), "hex", 5, 5)],
)
def test_neighbour_pairs(shape, kind, sides, star):
    lattice = Lattice(shape, kind)
    assert (len(lattice.edges), len(lattice.star_edges)) == (sides, star)


def test_neurons_are_numbered_row_by_row():
    lattice = Lattice((3, 5))
    assert lattice.cells[7].tolist() == [1, 2]
    assert lattice.positions[7].tolist() == [2, 1]


@given(lattices)
def test_neighbours_are_one_unit_apart(lattice):
    first, second = lattice.positions[lattice.edges.T]
    np.testing.assert_allclose(np.linalg.norm(first - second, axis=1), 1)


@given(lattices, st.floats(0.25, 8))
def test_separable_smoothing_equals_the_full_table(lattice, sigma):
    values = np.random.default_rng(0).normal(size=(lattice.size, 3))
    table = np.exp(-cdist(lattice.positions, lattice.positions, "sqeuclidean") / (2 * sigma**2))
    np.testing.assert_allclose(lattice.smoother(sigma)(values), table @ values, atol=1e-12)


@pytest.mark.parametrize("shape", [(0, 3), (1, 1), (2.5, 2), (2, 2, 2), "big", (1000, 1000)])
def test_bad_shapes_are_refused(shape):
    with pytest.raises(InputError, match=r"shape"):
        Lattice(shape)


def test_suggested_sizes():
    assert suggest_shape(2000) == (14, 14)
    assert suggest_shape(2) == (3, 3)
    assert suggest_shape(5_000_000) == (20, 20)
    assert suggest_shape(2000, n_columns=1)[0] == 1
