"""What `ModeFinder` finds, at its defaults."""

import numpy as np
import pytest
from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from support.generated import ONE_MODE, SHAPES, arc, blobs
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


@pytest.mark.parametrize("name", SHAPES)
def test_groups_of_many_shapes_are_found(name):
    X, truth = SHAPES[name](np.random.default_rng(0))
    assert adjusted_rand_score(truth, fit(scale(X)).labels_) > 0.8


def test_a_small_real_table_gives_its_three_kinds():
    X, truth = load_wine(return_X_y=True)
    assert adjusted_rand_score(truth, fit(scale(X)).labels_) > 0.75


def test_short_wide_real_tables_give_their_kinds():
    (X, digits), rng, scores = load_digits(return_X_y=True), np.random.default_rng(0), []
    for first in range(8):
        rows = rng.choice(np.flatnonzero((first <= digits) & (digits < first + 3)), 50, replace=False)
        scores.append(adjusted_rand_score(digits[rows], fit(scale(X[rows])).labels_))
    assert np.mean(scores) > 0.6


def test_a_count_that_is_asked_for_follows_a_hint_of_a_valley():
    X, truth = load_iris(return_X_y=True)
    assert adjusted_rand_score(truth, fit(scale(X)).regroup(3).labels_) > 0.85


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


def mixed_table(n_rows):
    """Three groups, with rounding, a pile, a flag and gaps."""
    rng = np.random.default_rng(0)
    X = blobs(rng, [n_rows // 3] * 3, 4, 5)[0].round(1)
    X = np.c_[X, rng.exponential(size=len(X)) * (rng.random(len(X)) < 0.6), rng.random(len(X)) < 0.3]
    X[:, 1:][rng.random(X[:, 1:].shape) < 0.02] = np.nan
    return X


@pytest.mark.parametrize("n_rows", [180, pytest.param(33_000, marks=pytest.mark.slow)])
def test_the_order_of_the_rows_changes_nothing(n_rows):
    X = mixed_table(n_rows)
    order = np.random.default_rng(1).permutation(len(X))
    first, second = fit(X), fit(np.asfortranarray(X[order]))
    assert first.n_groups_ > 1
    assert np.array_equal(first.labels_[order], second.labels_)
    assert np.array_equal(first.map_.weights_, second.map_.weights_)
    assert np.array_equal(first.log_density_, second.log_density_)


def test_neither_the_seed_nor_the_map_changes_the_groups():
    X = mixed_table(300)
    first, second = fit(X), ModeFinder(ToPoE(), random_state=7).fit(X)
    assert np.array_equal(first.labels_, second.labels_)
    assert np.array_equal(first.recurrence_, second.recurrence_)


def test_a_weak_split_is_called_tentative():
    rng = np.random.default_rng(0)
    fits = (fit(blobs(rng, [70, 70], 2, 3.2)[0]) for _ in range(20))
    found = next(found for found in fits if found.n_groups_ == 2 and found.firm_groups_ == 1)
    assert found.strengths_ == ["tentative"] * 2 and (found.recurrence_ < 0.85).all()
    assert found.verdict_ == "2 groups, all tentative: the rows may be one group."


@pytest.mark.parametrize(
    "column",
    [
        lambda rng, x: np.maximum(x, 0),
        lambda rng, x: np.minimum(x, 0.5),
        lambda rng, x: np.where(rng.random(len(x)) < 0.7, x.round(), x.round(1)),
        lambda rng, x: x.round().clip(-1, 1),
    ],
    ids=["zeros", "a cap", "round numbers", "three values"],
)
def test_piles_make_no_groups(column):
    rng = np.random.default_rng(0)
    assert (
        fit(scale(np.column_stack([column(rng, x) for x in rng.standard_normal((3, 2000))]))).n_groups_ == 1
    )


@pytest.mark.parametrize("share", [0.1, 0.6])
def test_a_block_of_identical_rows_far_from_the_rest_is_a_group(share):
    X = np.random.default_rng(0).normal(30, 4, (250, 4))
    X[: int(250 * share)] = 0
    assert adjusted_rand_score(X[:, 0] == 0, fit(scale(X)).labels_) == 1


@pytest.mark.parametrize(
    ("conditions", "replicates", "width"), [(2, 5, 300), (3, 4, 50), (5, 6, 8), (3, 7, 3)]
)
def test_a_few_replicates_far_apart_are_groups(conditions, replicates, width):
    X, truth = blobs(np.random.default_rng(0), [replicates] * conditions, width, 12 * width**0.5)
    assert adjusted_rand_score(truth, fit(scale(X)).labels_) == 1


@pytest.mark.slow
def test_many_touching_groups_with_wide_skirts_are_found():
    X, truth = blobs(np.random.default_rng(3), [300] * 15, 2, 4.5, 0.2, tails=3)
    assert 13 <= fit(X).n_groups_ <= 16 and adjusted_rand_score(truth, fit(X).labels_) > 0.7


@pytest.mark.slow
def test_a_rare_group_is_not_lost_in_the_resamples():
    X, truth = blobs(np.random.default_rng(0), [30_000, 15_000, 110], 5, 14)
    assert adjusted_rand_score(truth == 2, fit(X).labels_ == 2) > 0.99


@pytest.mark.slow
def test_it_opens_on_the_main_groups_with_minor_parts_a_step_away():
    rng = np.random.default_rng(0)
    X, truth = blobs(rng, [1400, 300, 200, 150, 60], 8, 11)
    halves = (truth == 0) & (rng.random(len(X)) < 0.5)
    X[truth == 0, 0] = 0.6 * X[truth == 0, 0] + 2.2 * halves[truth == 0]
    found = fit(X)
    assert adjusted_rand_score(truth, found.labels_) > 0.99
    assert found.finest_groups_ == 6 and found.verdict_.endswith("They hold 6 finer parts.")
    assert adjusted_rand_score(truth + 5 * halves, found.regroup(6).labels_) > 0.85
    assert "none" not in found.regroup(6).strengths_
