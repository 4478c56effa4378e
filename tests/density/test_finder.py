"""What `ModeFinder` promises of any result: consistency, regrouping, saving and stability."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_wine
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import check_estimator

from topoviz import BatchSOM, ModeFinder
from topoviz.density.stability import stability
from topoviz.errors import InputError
from topoviz.synthetic import mixture

DATA = mixture("3M-2D", n_rows=900)
X = DATA.rows


@pytest.fixture(scope="module")
def found():
    return ModeFinder(random_state=0).fit(X)


def test_it_is_a_scikit_learn_estimator():
    results = check_estimator(ModeFinder(), on_skip=None, on_fail=None)
    assert len(results) > 30
    assert [result["check_name"] for result in results if result["status"] == "failed"] == []


@pytest.mark.filterwarnings("error")
@given(
    st.integers(0, 10_000),
    st.integers(2, 80),
    st.integers(1, 40),
    st.sampled_from([0, 0.3]),
    st.integers(-1, 3),
)
def test_any_small_table_gives_a_consistent_result(seed, n_rows, width, gaps, decimals):
    rng = np.random.default_rng(seed)
    rows = (rng.standard_cauchy((n_rows, width)) + 30 * rng.integers(3, size=(n_rows, 1))).round(decimals)
    rows[0] = rows[1] + 10
    rows[2:, 1:][rng.random(rows[2:, 1:].shape) < gaps] = np.nan
    fitted = ModeFinder(BatchSOM(shape=tuple(rng.integers(2, 6, 2))), random_state=seed).fit(rows)
    for finder in (fitted, fitted.regroup(fitted.max_groups_)):
        groups, placed = list(range(finder.n_groups_)), finder.place(rows)
        assert finder.neuron_labels_[finder.modes_].tolist() == groups
        assert np.unique(finder.labels_).tolist() == groups
        assert (np.diff(np.bincount(finder.labels_)) <= 0).all()
        assert np.array_equal(finder.labels_, finder.predict(rows))
        assert np.array_equal(finder.labels_, placed.labels)
        assert ((placed.confidence >= 0) & (placed.confidence <= 1) & (placed.outlier_score >= 0)).all()
        assert all(valley.counts.sum() for valley in finder.valleys(rows))


def test_a_row_alone_is_placed_as_among_others(found):
    together = np.array(found.place(X))
    for row in (0, 17, 899):
        assert np.array_equal(np.array(found.place(X[[row]]))[:, 0], together[:, row])


@pytest.mark.parametrize("rows", [X, X.round(1)], ids=["exact", "rounded"])
@pytest.mark.parametrize(("unit", "shift"), [(1, 0), (1e-9, 0), (1000, 1e9)])
def test_the_seed_and_not_the_unit_decides(rows, unit, shift):
    first, second = (ModeFinder(random_state=0).fit(table) for table in (rows, rows * unit + shift))
    assert np.array_equal(first.labels_, second.labels_)
    assert np.array_equal(first.modes_, second.modes_)


def test_confidence_falls_at_the_boundary_and_outlier_score_rises_beyond_the_rows(found):
    assert found.confidence(DATA.centres).min() > 0.9
    assert found.confidence(np.linspace(*DATA.centres[1:], 200)).min() < 0.05
    assert (found.outlier_score(mixture("3M-2D", seed=1).rows) > 1).mean() < 0.02
    assert found.outlier_score([[-4, 7]])[0] > 1


def test_regrouping_nests_and_leaves_the_original_alone(found):
    cuts = [found.regroup(count).labels_ for count in range(1, found.max_groups_ + 1)]
    for count, (coarse, fine) in enumerate(pairwise(cuts), 2):
        assert len(set(zip(coarse, fine, strict=True))) == len(set(fine)) == count
    assert adjusted_rand_score(cuts[1], DATA.labels == 0) > 0.97  # the weaker valley goes first
    assert found.n_groups_ == found.regroup(5).regroup(None).n_groups_ == 3
    assert np.array_equal(ModeFinder(n_groups=5, random_state=0).fit(X).labels_, cuts[4])


def test_a_split_that_was_only_asked_for_has_no_evidence(found):
    finer = found.regroup(4)
    assert sorted(finer.strengths_) == ["none", "none", "strong", "strong"]
    assert not finer.tentative_.any()
    assert finer.valleys(X)[0].strength == "none"


@pytest.mark.parametrize("count", [2, 3, 5, 9])
def test_the_valleys_and_the_tree_agree(count):
    rows = scale(load_wine().data)
    finder = ModeFinder(n_groups=count, random_state=0).fit(rows)
    assert finder.valleys(rows)[0].strength == finder.merge_tree()[1 - count].strength
    assert finder.verdict_.startswith("3 groups" if count == 3 else f"Showing {count}, as asked")


def test_the_merge_tree_holds_the_groups(found):
    tree = found.merge_tree()
    assert len(tree) == 2 * found.max_groups_ - 1
    assert [branch.strength != "none" for branch in tree[-3:]] == [False, True, True]
    sizes = [max(branch.n_rows for branch in tree if branch.group == group) for group in range(3)]
    assert sizes == np.bincount(found.labels_).tolist()


@pytest.mark.parametrize("count", [0, 2.5, "3", 10_000])
def test_an_impossible_count_is_refused(found, count):
    with pytest.raises(InputError, match="groups"):
        found.regroup(count)


def test_misuse_is_named():
    with pytest.raises(InputError, match="such as KMER"):
        ModeFinder("kmer").fit(X)
    with pytest.raises(NotFittedError):
        ModeFinder().merge_tree()


def test_a_group_without_a_peak_has_its_mode_in_its_heart(found):
    finer = found.regroup(6)
    without_peak = np.flatnonzero(~np.isin(finer.modes_, finer.peaks_))
    assert len(without_peak) >= 3
    for group in without_peak:
        middle = np.median(X[finer.labels_ == group], axis=0)
        assert np.linalg.norm(finer.map_.weights_[finer.modes_[group]] - middle) < 1


def test_saved_arrays_restore_it_and_hold_no_row(found):
    arrays = found.fitted_arrays()
    again = ModeFinder(n_groups=5).restore(found.map_, arrays)
    assert np.array_equal(again.place(X), found.regroup(5).place(X))
    assert np.array_equal(again.modes_, found.regroup(5).modes_)
    assert np.array_equal(ModeFinder().restore(found.map_, arrays, X).labels_, found.labels_)
    assert found.outlier_score(X).min() > 0


@pytest.mark.parametrize("name", ["anchor_leaves", "merges", "kernel_sds"])
def test_damaged_arrays_are_refused(found, name):
    arrays = found.fitted_arrays()
    with pytest.raises(InputError, match="stored"):
        ModeFinder().restore(found.map_, arrays | {name: 0 * arrays[name]})


@pytest.mark.filterwarnings("error")
def test_columns_are_matched_by_name():
    table = pd.DataFrame(X, columns=["a", "b"])
    finder = ModeFinder(random_state=0).fit(table)
    assert np.array_equal(finder.predict(table[["b", "a"]]), finder.labels_)
    assert stability(finder, table, 1).words == ["stable"] * 3
    with pytest.raises(InputError, match="'b'"):
        finder.predict(table[["a"]])


def test_stability_tells_real_groups_from_imposed_ones(found):
    calls = []
    real = stability(found, X, 3, lambda *progress: calls.append(progress))
    assert calls == [(1, 3), (2, 3), (3, 3)]
    assert real.agreement.min() > 0.9 and real.group_counts.tolist() == [3, 3, 3]
    assert stability(found.regroup(2), X, 1).words == ["stable"] * 2
    noise = np.random.default_rng(0).random((300, 2))
    imposed = stability(ModeFinder(n_groups=4, random_state=0).fit(noise), noise, 3)
    assert imposed.words == ["unstable"] * 4 and imposed.group_counts.tolist() == [1, 1, 1]
