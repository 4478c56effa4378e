import tracemalloc
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import floyd_warshall
from scipy.spatial.distance import cdist
from sklearn.manifold import trustworthiness as reference_trustworthiness

from topoviz import quality
from topoviz.geometry.lattice import Lattice

LATTICES = [Lattice((3, 4)), Lattice((4, 3), "hex"), Lattice((1, 7))]
random_maps = given(st.sampled_from(LATTICES), st.integers(0, 10_000))
quick = settings(max_examples=15, derandomize=True, deadline=None)


def random_map(lattice, seed):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(60, 3)), rng.normal(size=(lattice.size, 3))


def star(lattice):
    return cdist(lattice.positions, lattice.positions) < 1.5


@pytest.mark.parametrize("shift", [0, 1e9])
def test_errors_of_a_twisted_chain(shift):
    weights, rows = np.array([[0.0], [10], [1]]) + shift, np.array([[0.4], [9]]) + shift
    found = quality.assess(rows, weights, Lattice((1, 3)))
    assert found.topographic_error == 0.5
    assert found.quantisation_error == pytest.approx(0.7, rel=1e-5)
    assert found.kaski_lagus == pytest.approx(0.7 + (19 + 9) / 2, rel=1e-5)


@quick
@random_maps
def test_errors_match_their_definitions(lattice, seed):
    rows, weights = random_map(lattice, seed)
    distances = cdist(rows, weights)
    first, second = distances.argsort(axis=1)[:, :2].T
    paths = floyd_warshall(cdist(weights, weights) * star(lattice))
    found = quality.assess(rows, weights, lattice)
    assert found.quantisation_error == pytest.approx(distances.min(axis=1).mean(), rel=1e-5)
    assert found.topographic_error == pytest.approx(1 - star(lattice)[first, second].mean())
    assert found.kaski_lagus == pytest.approx((distances.min(axis=1) + paths[first, second]).mean(), rel=1e-5)


def test_a_path_may_cross_twin_neurons():
    found = quality.assess(np.array([[0.4]]), np.array([[0.0], [5], [5], [1]]), Lattice((1, 4)))
    assert found.kaski_lagus == pytest.approx(0.4 + 9)


def test_holes_win_nothing_and_gaps_are_matched_on_the_rest():
    weights = np.array([[0.0, 0], [9, 9], [10, 10]])
    found = quality.assess(np.array([[np.nan, 9]]), weights, Lattice((1, 3)), np.array([True, False, True]))
    assert found.quantisation_error == pytest.approx(2**0.5)
    assert found.topographic_error == 1


@quick
@random_maps
def test_topographic_product_matches_its_definition(lattice, seed):
    _, weights = random_map(lattice, seed)
    in_data, on_lattice = cdist(weights, weights), cdist(lattice.positions, lattice.positions).round(6)
    total, size = 0, lattice.size
    for j in range(size):
        by_data = sorted(range(size), key=lambda i: in_data[j, i])[1:]
        by_lattice = sorted(by_data, key=lambda i: on_lattice[j, i])
        q = in_data[j, by_lattice] / in_data[j, by_data] * on_lattice[j, by_lattice] / on_lattice[j, by_data]
        total += sum(np.log(np.prod(q[:k]) ** (1 / (2 * k))) for k in range(1, size))
    assert quality.topographic_product(weights, lattice) == pytest.approx(total / size / (size - 1), abs=1e-5)


@quick
@random_maps
def test_topographic_function_matches_its_definition(lattice, seed):
    rows, weights = random_map(lattice, seed)
    first, second = cdist(rows, weights).argsort(axis=1)[:, :2].T
    linked = np.zeros((lattice.size, lattice.size), bool)
    linked[first, second] = linked[second, first] = True
    steps, hops = floyd_warshall(star(lattice)), floyd_warshall(linked)
    sides = np.isclose(cdist(lattice.positions, lattice.positions), 1)

    def phi(k):
        if k == 0:
            return phi(1) + phi(-1)
        return (linked & (steps > k) if k > 0 else sides & (hops > -k)).sum() / lattice.size

    reaches, values = quality.topographic_function(rows, weights, lattice)
    assert values == pytest.approx([phi(k) for k in reaches])


@pytest.mark.parametrize("lattice", LATTICES)
def test_an_even_net_is_flat_and_perfectly_ordered(lattice):
    weights = 3 * lattice.positions
    rows = weights[lattice.edges].mean(axis=1)
    assert quality.u_matrix(weights, lattice) == pytest.approx(3)
    assert quality.mid_matrix(weights, lattice) == pytest.approx(3)
    assert quality.topographic_product(weights, lattice) == pytest.approx(0, abs=1e-5)
    assert not quality.topographic_function(rows, weights, lattice)[1].any()


@quick
@random_maps
def test_u_and_mid_matrices_leave_holes_out(lattice, seed):
    _, weights = random_map(lattice, seed)
    alive = np.random.default_rng(seed).random(lattice.size) < 0.7
    around = [[] for _ in weights]
    for i, j in combinations(np.flatnonzero(alive), 2):
        if np.linalg.norm(lattice.positions[i] - lattice.positions[j]) < 1.1:
            around[i].append(np.linalg.norm(weights[i] - weights[j]))
            around[j].append(around[i][-1])
    for matrix, average in [(quality.u_matrix, np.mean), (quality.mid_matrix, np.median)]:
        expected = [average(distances) if distances else np.nan for distances in around]
        assert matrix(weights, lattice, alive) == pytest.approx(expected, nan_ok=True)


def test_trustworthiness_matches_scikit_learn():
    rows = np.random.default_rng(0).normal(size=(200, 5))
    expected = reference_trustworthiness(rows, rows[:, :2], n_neighbors=10)
    assert quality.trustworthiness(rows, rows[:, :2]) == pytest.approx(expected, abs=1e-5)


def test_a_map_that_says_nothing_is_not_trusted_for_the_order_of_the_rows():
    rows = np.sort(np.random.default_rng(0).random((300, 1)), axis=0)
    assert quality.trustworthiness(rows, np.zeros((300, 2))) == pytest.approx(0.5, abs=0.06)


def test_a_million_rows_take_little_memory():
    lattice = Lattice((20, 20))
    rows = 19 * np.random.default_rng(0).random((1_000_000, 2))
    tracemalloc.start()
    found = quality.assess(rows, lattice.positions, lattice)
    trusted = quality.trustworthiness(rows, rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.quantisation_error == pytest.approx(0.3826, abs=0.003)  # from a unit square to its centre
    assert trusted == pytest.approx(1)
    assert peak < 60e6
