"""The kinds of fault that users meet in SOM tools, ruled out for every method."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import special_ortho_group

from topoviz import ModeFinder, synthetic
from topoviz.errors import InputError
from topoviz.geometry.sammon import sammon
from topoviz.quality import assess

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

MIXTURE = synthetic.mixture("7M-5D", n_rows=280)
X = MIXTURE.rows


@pytest.fixture
def fit(method):
    return lambda rows, **settings: method(random_state=0, **settings).fit(rows)


def purity(neurons, labels):
    return pd.crosstab(neurons, labels).max(axis=1).sum() / len(labels)


def test_rows_near_a_billion_each_win_their_own_neuron(fit):
    rows = 1e9 + np.array([[0.0], [1], [2]])
    assert sorted(fit(rows, shape=(1, 3), stop="full").predict(rows)) == [0, 1, 2]


@pytest.mark.parametrize(("factor", "shift"), [(1, 1e9), (1e-12, 0), (1e150, 0)])
def test_a_shift_or_a_change_of_unit_gives_the_same_map(fit, factor, shift):
    moved = (fit(X * factor + shift).weights_ - shift) / factor
    np.testing.assert_allclose(moved, fit(X).weights_, atol=0.02 * X.std())


def test_integers_count_as_floats(fit):
    rows = np.random.default_rng(0).choice([10, 200, 255], (40, 3)).astype(np.uint8)
    assert np.array_equal(fit(rows).weights_, fit(rows.astype(float)).weights_)


def test_a_row_with_gaps_is_matched_on_the_values_it_has(fit):
    rows = X.copy()
    rows[:, 1:][np.random.default_rng(0).random((len(X), 4)) < 0.2] = np.nan
    fitted = fit(rows)
    assert np.array_equal(
        fitted.predict(rows), np.nansum((rows[:, None] - fitted.weights_) ** 2, 2).argmin(1)
    )
    assert purity(fitted.predict(X), MIXTURE.labels) > 0.9
    assert np.isfinite(fitted.transform(rows)).all()
    assert np.isfinite(fitted.mixture(rows).log_density(rows)).all()


def test_gaps_are_not_taken_for_the_mean(fit):
    rows = np.repeat([[0.0, 0], [10, 10]], 100, axis=0) + np.random.default_rng(0).normal(size=(200, 2))
    rows[::2, 1] = np.nan
    fitted = fit(rows, shape=(1, 6), stop="full")
    assert fitted.weights_[fitted.predict([[10, np.nan], [0, np.nan]]), 1] == pytest.approx([10, 0], abs=1.5)


@pytest.mark.parametrize(
    ("where", "value", "message"),
    [
        (np.s_[3], np.nan, "row 3"),
        (np.s_[:, 2], np.nan, "column 2"),
        (np.s_[5, 1], np.inf, "Infinite.*column 1"),
    ],
)
def test_empty_and_infinite_are_refused_by_name(fit, where, value, message):
    rows = X.copy()
    rows[where] = value
    with pytest.raises(InputError, match=message):
        fit(rows)


def test_a_constant_column_changes_nothing(fit):
    widened = fit(np.insert(X[:7], 2, 0.1, axis=1)).weights_
    assert np.array_equal(widened, np.insert(fit(X[:7]).weights_, 2, 0.1, axis=1))


@pytest.mark.parametrize("rows", [X[:1], X[[0] * 5]], ids=["one row", "five equal rows"])
def test_too_little_is_refused(fit, rows):
    with pytest.raises(InputError, match="too few distinct rows"):
        fit(rows)


@pytest.mark.parametrize("shape", [None, (4, 4)])
def test_one_column_trains(fit, shape):
    rows = np.array([[0], [1], [2], [10], [11], [12]])
    neurons = fit(rows, shape=shape).predict(rows)
    assert not set(neurons[:3]) & set(neurons[3:])


@pytest.mark.parametrize("stop", ["udl", "full", "heldout"])
@pytest.mark.parametrize("n_rows", [2, 5])
def test_more_neurons_than_rows_leave_finite_weights(fit, n_rows, stop):
    fitted = fit(X[:n_rows], shape=(6, 6), stop=stop)
    assert abs(fitted.weights_).max() < 3 * abs(X).max()
    assert fitted.dataloads_.sum() == n_rows
    assert np.isfinite(fitted.mixture(X[:n_rows]).log_density(fitted.weights_)).all()


@pytest.mark.parametrize("shape", [(5, 3), (3, 5)])
def test_the_long_side_lies_along_the_widest_axis(fit, shape):
    turn = special_ortho_group.rvs(3, random_state=0)
    rows = np.random.default_rng(0).normal(size=(300, 3)) * [0.1, 3, 10] @ turn
    grid = np.moveaxis(fit(rows, shape=shape).weights_.reshape(*shape, 3), np.argmax(shape), 0)
    long_side = (grid[-1] - grid[0]).mean(axis=0)
    assert abs(long_side @ turn[2]) > 0.9 * np.linalg.norm(long_side)


@pytest.mark.parametrize("lattice", ["rect", "hex"])
def test_an_oblong_map_is_ordered_and_numbered_row_by_row(fit, lattice):
    rows = np.random.default_rng(0).random((400, 2)) * [5, 3]
    fitted = fit(rows, shape=(3, 5), lattice=lattice)
    assert assess(rows, fitted.weights_, fitted.lattice_).topographic_error < 0.05
    placed = cdist(fitted.transform(fitted.weights_), fitted.lattice_.positions).argmin(axis=1)
    assert np.array_equal(placed, np.arange(15))
    assert np.array_equal(fitted.dataloads_, np.bincount(fitted.predict(rows), minlength=15))


def test_a_seed_reaches_every_stage(method):
    first, second = (ModeFinder(method(), random_state=7).fit(X) for _ in range(2))
    assert first.map_.history_ == second.map_.history_
    for name in ("peaks_", "modes_", "labels_"):
        assert np.array_equal(getattr(first, name), getattr(second, name))
    assert np.array_equal(*(sammon(found.map_.weights_, found.map_.lattice_)[0] for found in (first, second)))


def test_new_rows_are_placed_alone_and_by_column_name(fit):
    table = pd.DataFrame(X, columns=list("abcde"))
    fitted = fit(table)
    assert fitted.predict(table[9:10]) == fitted.predict(table)[9]
    assert np.array_equal(fitted.transform(table[list("edcba")]), fitted.transform(table))
    with pytest.raises(InputError, match="'c'"):
        fitted.predict(table.drop(columns="c"))


def test_memory_does_not_grow_as_rows_times_neurons(fit):
    rows = np.random.default_rng(0).normal(size=(200_000, 3))
    tracemalloc.start()
    fit(rows, shape=(30, 30), stop="full", epochs=1).transform(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 80e6


@pytest.mark.parametrize("wild", [1e3, 1e9])
def test_one_wild_value_does_not_take_the_map_with_it(fit, wild):
    rows = X.copy()
    rows[0, 0] = wild
    assert purity(fit(rows).predict(X), MIXTURE.labels) > 0.9


def test_a_few_rows_among_many_equal_ones_get_their_own_neurons(fit):
    rows = np.zeros((200, 3))
    rows[:6] = 5 + np.random.default_rng(0).normal(size=(6, 3))
    neurons = fit(rows, stop="full").predict(rows)
    assert neurons[-1] not in neurons[:6]


def test_thousands_of_columns_keep_their_groups_apart(fit):
    rng, labels = np.random.default_rng(0), np.arange(60) % 4
    rows = rng.normal(0, 0.4, (4, 2000))[labels] + rng.normal(size=(60, 2000))
    assert purity(fit(rows).predict(rows), labels) > 0.95


def test_a_wide_gaussian_does_not_collapse_the_map(fit):
    fitted = fit(np.random.default_rng(0).normal(size=(1000, 50)))
    assert (fitted.dataloads_ > 0).mean() > 0.9
