"""Drawing in long tails, and the second search that uses it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from topoviz import ModeFinder, analyse
from topoviz.analysis.model import Model
from topoviz.valleys import tuning
from topoviz.valleys.tails import Evening


@given(st.integers(0, 2**32 - 1))
def test_the_unit_is_that_of_the_likeliest_johnson_curve(seed):
    column = np.random.default_rng(seed).standard_t(2, 400)
    centre, units = np.median(column), column.std() * np.array(tuning.TAILS.units)

    def log_likelihood(unit):
        normal = np.arcsinh((column - centre) / unit)
        return stats.johnsonsu.logpdf(
            column, -normal.mean() / normal.std(), 1 / normal.std(), centre, unit
        ).sum()

    evening = Evening.fit(column[:, None])
    assert evening.units == pytest.approx([max(units, key=log_likelihood)])
    evened = evening(column[:, None])[:, 0]
    assert evened.std() == pytest.approx(column.std())
    assert np.array_equal(evened.argsort(), column.argsort())


def test_only_columns_with_long_tails_and_no_pile_are_changed():
    rng = np.random.default_rng(0)
    two_hills = rng.normal(0, 1, 900) + 5 * (np.arange(900) % 2)
    piled = np.maximum(rng.lognormal(size=900) - 0.7, 0)
    points = np.c_[piled, rng.random(900), rng.normal(size=900), two_hills, rng.lognormal(size=900)]
    assert Evening.fit(points).columns.tolist() == [4]
    assert np.array_equal(Evening.fit(points)(points)[:, :4], points[:, :4])


def long_tailed_pair():
    """Two touching Gaussians, stretched so that a few rows set each column's scale."""
    rng, truth = np.random.default_rng(0), np.arange(400) % 2
    return np.sinh(1.2 * (rng.standard_normal((400, 6)) + np.outer(truth - 0.5, [1.7] * 6))), truth


def test_groups_that_long_tails_hide_are_found_and_their_valley_shows():
    X, truth = long_tailed_pair()
    found = ModeFinder(random_state=0).fit(scale(X))
    assert adjusted_rand_score(truth, found.labels_) > 0.75
    (valley,) = found.valleys(scale(X))
    assert valley.sentence.endswith("only with the columns' long tails drawn in.")
    first, second = valley.counts.argmax(axis=1)
    between = valley.counts.sum(axis=0)[first : second + 1]
    assert between.min() < 0.6 * min(between[0], between[-1])


def test_a_saved_model_draws_the_same_valley(tmp_path):
    analysis = analyse(pd.DataFrame(long_tailed_pair()[0]).add_prefix("x"))
    analysis.model.save(tmp_path / "m.topoviz")
    (again,) = Model.open(tmp_path / "m.topoviz").finder.valleys(analysis.matrix)
    assert again.evened and np.array_equal(again.counts, analysis.valleys[0].counts)


@pytest.mark.parametrize(
    "make",
    [
        lambda rng, size: np.maximum(rng.lognormal(size=size) - 0.7, 0),
        lambda rng, size: rng.standard_normal(size) / np.sqrt(rng.chisquare(3, (size[0], 1))),
        lambda rng, size: np.sinh(rng.uniform(-1, 1, (size[0], 1)) + rng.standard_normal(size)),
    ],
    ids=["amounts with zeros", "one wide skirt", "a gradient"],
)
def test_drawing_in_tails_digs_no_valley(make):
    rng = np.random.default_rng(0)
    tables = [make(rng, size) for size in ((150, 4), (300, 10), (3000, 1))]
    assert [ModeFinder(random_state=0).fit(scale(X)).n_groups_ for X in tables] == [1, 1, 1]
