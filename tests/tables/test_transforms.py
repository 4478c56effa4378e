import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from topoviz.errors import InputError
from topoviz.tables import Choices, Preparation

RNG = np.random.default_rng(0)
SPEND = RNG.lognormal(4, 1.3, 500)
TABLE = pd.DataFrame({"spend": SPEND, "age": RNG.normal(40, 9, 500)})


def matrix(table, **choices):
    return Preparation.fit(table, Choices(**choices)).transform(table).matrix


def test_a_skewed_amount_comes_out_like_its_logarithm_and_the_note_undoes_it():
    preparation = Preparation.fit(TABLE)
    assert list(preparation.transforms) == ["spend"]
    assert np.corrcoef(matrix(TABLE)[:, 0], np.log(SPEND))[0, 1] > 0.98
    undone = Preparation.fit(TABLE, Choices().changed(preparation.notices[0].change))
    assert not undone.transforms


@pytest.mark.parametrize(
    ("values", "choices"),
    [
        (SPEND - 60, {}),
        (SPEND / 1000 + 500, {}),
        (RNG.choice(5, 500, p=[0.8, 0.1, 0.05, 0.03, 0.02]), {}),
        (SPEND, {"scaling": "none"}),
        (SPEND, {"transforms": {"spend": "none"}}),
    ],
    ids=["signed", "far from zero", "ratings", "unscaled", "declined"],
)
def test_what_is_left_as_it_is(values, choices):
    assert not Preparation.fit(TABLE.assign(spend=values), Choices(**choices)).transforms


@given(st.sampled_from(["auto", "arcsinh", "log", "rank"]), st.integers(-100, 100), st.booleans())
def test_the_unit_changes_nothing_and_the_way_back_is_exact(kind, power, zeros):
    table = TABLE.assign(spend=np.where(zeros & (SPEND < 20), 0, SPEND))
    other = table.assign(spend=table["spend"] * 7.0**power)
    stored = json.loads(json.dumps(Preparation.fit(other, Choices(transform=kind)).to_json()))
    preparation = Preparation.from_json(stored)
    found = preparation.transform(other).matrix
    np.testing.assert_allclose(found, matrix(table, transform=kind), atol=1e-5)
    np.testing.assert_allclose(preparation.to_units(found)[:, 0] / 7.0**power, table["spend"], 1e-3, 1e-3)


@pytest.mark.parametrize("share", [0.1, 0.4, 0.7])
def test_no_gap_opens_above_many_zeros(share):
    amounts = np.where(RNG.random(3000) < share, 0, RNG.gamma(0.8, 100, 3000))
    found = matrix(pd.DataFrame({"spend": amounts}))[:, 0]
    counts = np.histogram(found[amounts > 0], 10)[0]
    assert counts[0] > 0.7 * counts.max()


@pytest.mark.parametrize("kind", ["auto", "arcsinh", "log", "rank"])
def test_a_negative_amount_in_a_new_row_stays_far_out(kind):
    preparation = Preparation.fit(TABLE, Choices(transforms={"spend": kind}))
    assert preparation.transform(TABLE.head(1).assign(spend=-500)).matrix[0, 0] < -10


def test_a_negative_amount_among_the_training_rows_is_a_wild_cell():
    table = TABLE.assign(spend=np.r_[-500, SPEND[1:]])
    assert "“spend” is -500 in row 1" in " ".join(Preparation.fit(table).notices)
    np.testing.assert_allclose(matrix(table)[1:], matrix(TABLE)[1:], atol=0.1)


def test_the_arcsinh_of_signed_values_is_symmetric():
    table = pd.DataFrame({"change": np.r_[SPEND, -SPEND]})
    expected = stats.zscore(np.arcsinh(table["change"] / np.median(SPEND)))
    np.testing.assert_allclose(matrix(table, transform="arcsinh")[:, 0], expected, atol=0.01)


@pytest.mark.parametrize(("n_rows", "tolerance"), [(200, 1e-5), (500, 0.02)])
def test_ranks_agree_with_scipy_ties_included(n_rows, tolerance):
    table = TABLE.head(n_rows).round()
    expected = stats.zscore(stats.rankdata(table, axis=0))
    np.testing.assert_allclose(matrix(table, transform="rank"), expected, atol=tolerance)


def test_row_shares_are_of_the_columns_that_have_them():
    table = pd.DataFrame({"a": [1, 30, 0], "b": [3, 10, 0], "age": [20.5, 30, 40]})
    choices = Choices(scaling="none", transform="share", transforms={"age": "none"})
    preparation = Preparation.fit(table, choices)
    assert preparation.features == ["a (share)", "b (share)", "age"]
    expected = [[0.25, 0.75, 20.5], [0.75, 0.25, 30], [np.nan, np.nan, 40]]
    np.testing.assert_array_equal(preparation.transform(table).matrix, expected)
    with pytest.raises(InputError, match="negative values in “a”"):
        Preparation.fit(table.assign(a=[1, -2, 3]), choices)
    with pytest.raises(InputError, match="two columns or more"):
        Preparation.fit(table, Choices(transforms={"a": "share"}))


def test_a_gap_does_not_raise_the_other_shares():
    table = pd.DataFrame(np.outer([1, 2, 3, 7], [10.0, 30, 60]), columns=["a", "b", "c"])
    table += np.eye(4, 3)
    preparation = Preparation.fit(table, Choices(transform="share", scaling="none"))
    found = preparation.transform(table.tail(1).assign(c=np.nan)).matrix
    np.testing.assert_allclose(found, [[0.1, 0.3, np.nan]], atol=0.002)


@pytest.mark.parametrize(
    "damage", [{"kind": "cube"}, {"kind": "arcsinh"}, {"kind": "rank", "knots": [[2, 0], [1, 1]]}, 3]
)
def test_a_damaged_transform_is_refused(damage):
    with pytest.raises(InputError, match="damaged"):
        Preparation.from_json(Preparation.fit(TABLE).to_json() | {"transforms": {"spend": damage}})
