"""What `ModeFinder` finds, at its defaults."""

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from support.generated import DEVELOPMENT, ONE_MODE, arc, blobs
from topoviz import BatchSOM, ModeFinder, ToPoE
from topoviz.maps.registry import METHODS
from topoviz.synthetic import MIXTURES, mixture, true_peaks


def fit(X, map=None):
    return ModeFinder(map, random_state=0).fit(X)


def assert_true_modes(found, data):
    assert true_peaks(found.map_.weights_[found.modes_], data.centres).tolist() == [True] * len(data.centres)


@pytest.mark.parametrize("name", MIXTURES)
def test_the_papers_mixtures_give_exactly_their_modes(name):
    data = mixture(name)
    found = fit(data.rows)
    assert_true_modes(found, data)
    assert not found.tentative_.any()


@pytest.mark.parametrize(
    "map",
    [method.estimator() for method in METHODS.values()]
    + [BatchSOM(shape=(1, 20)), BatchSOM(lattice="hex", stop="full"), ToPoE(prune=True)],
    ids=repr,
)
def test_every_map_gives_a_living_neuron_for_each_mode(map):
    data = mixture("3M-2D", n_rows=600)
    found = fit(data.rows, map)
    assert_true_modes(found, data)
    assert found.neuron_labels_[found.modes_].tolist() == [0, 1, 2]
    assert np.array_equal(found.neuron_labels_ >= 0, found.map_.alive_)


@pytest.mark.parametrize("kind", ONE_MODE)
def test_one_mode_gives_one_group(kind):
    rng = np.random.default_rng(0)
    tables = [ONE_MODE[kind](rng, n, width) for n in (50, 200, 900) for width in (1, 2, 5, 20)]
    assert sum(fit(scale(X)).n_groups_ > 1 for X in tables) <= 1


@pytest.mark.parametrize("end", [np.pi, 2 * np.pi])
def test_an_even_arc_or_ring_is_one_group(end):
    found = fit(arc(np.random.default_rng(0), 1000, 1, 0, end, 0.08))
    assert found.verdict_.startswith("One group")


@pytest.mark.parametrize("side", [14, 31, 50])
def test_a_regular_grid_is_one_group(side):
    grid = np.mgrid[:side, :side].reshape(2, -1).T
    assert fit(grid).n_groups_ == fit(grid @ [[0.8, 0.61], [-0.61, 0.8]]).n_groups_ == 1


@pytest.mark.parametrize("name", DEVELOPMENT)
def test_groups_of_many_shapes_are_found(name):
    X, truth = DEVELOPMENT[name](np.random.default_rng(0))
    assert adjusted_rand_score(truth, fit(scale(X)).labels_) > 0.8


def test_a_small_real_table_gives_its_three_kinds():
    X, truth = load_wine(return_X_y=True)
    assert adjusted_rand_score(truth, fit(scale(X)).labels_) > 0.75


def test_far_outliers_make_no_group_and_are_flagged():
    rng = np.random.default_rng(0)
    X = np.vstack([blobs(rng, [200, 200], 3, 8)[0], rng.normal(0, 1, (8, 3)) * np.logspace(2, 9, 8)[:, None]])
    found = fit(X)
    misfits = found.outlier_score(X) > 1
    assert found.n_groups_ == 2
    assert misfits[400:].all() and misfits[:400].mean() < 0.02


def test_copies_of_rows_add_no_evidence():
    X = np.random.default_rng(0).random((60, 2))
    assert fit(np.repeat(X, 30, axis=0)).n_groups_ == 1


def test_a_rare_flag_neither_makes_groups_nor_hides_them():
    rng = np.random.default_rng(0)
    X, truth = blobs(rng, [200] * 3, 3, 8)
    assert adjusted_rand_score(truth, fit(scale(np.c_[X, rng.random((600, 4)) < 0.02])).labels_) > 0.9


def test_gaps_are_matched_on_the_values_present():
    rng = np.random.default_rng(0)
    X, truth = blobs(rng, [200] * 3, 10, 12)
    X[rng.random(X.shape) < 0.2] = np.nan
    found = fit(X)
    assert adjusted_rand_score(truth, found.labels_) > 0.95
    assert np.isfinite(found.place(X)).all()


def test_a_large_table_is_sampled_but_every_row_is_placed():
    X, truth = blobs(np.random.default_rng(0), [20_000, 9000, 400], 4, 10)
    found = fit(X)
    assert adjusted_rand_score(truth, found.labels_) > 0.99
    assert found.merge_tree()[-1].n_rows == len(X)
