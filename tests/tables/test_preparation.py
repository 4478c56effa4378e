import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import preprocessing

from topoviz import limits
from topoviz.errors import InputError
from topoviz.tables import SCALINGS, Choices, Preparation, as_table


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    kinds = rng.choice(["ash", "elm", "oak"], 40)
    return pd.DataFrame({"x": rng.normal(5, 2, 40), "y": rng.lognormal(3, 1, 40), "wood": kinds})


def prepare(table, **choices):
    return Preparation.fit(table, Choices(**choices)).transform(table)


@pytest.mark.parametrize(
    ("scaling", "reference"),
    [
        ("standard", preprocessing.StandardScaler()),
        ("robust", preprocessing.RobustScaler(unit_variance=True)),
        ("range", preprocessing.MinMaxScaler()),
        ("none", preprocessing.FunctionTransformer()),
    ],
)
def test_scalings_agree_with_scikit_learn_gaps_included(table, scaling, reference):
    table.loc[3, "x"] = np.nan
    expected = reference.fit_transform(table[["x", "y"]])
    np.testing.assert_allclose(prepare(table, scaling=scaling).matrix, expected, rtol=1e-4, atol=1e-6)


@given(st.sampled_from(list(SCALINGS)), st.booleans(), st.floats(-50, 50), st.floats(0.1, 10))
def test_the_way_back_gives_the_users_units(scaling, log, shift, weight):
    table = pd.DataFrame(np.random.default_rng(0).lognormal(2, 1, (30, 2)) + shift, columns=["x", "y"])
    preparation = Preparation.fit(table, Choices(scaling=scaling, log=("x",) * log, weights={"y": weight}))
    matrix = preparation.transform(table).matrix
    np.testing.assert_allclose(preparation.to_units(matrix), table, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(("shift", "unit"), [(1e9, 1), (0, 1e-200), (0, 1e200)])
def test_a_shift_or_a_change_of_unit_changes_nothing(table, shift, unit):
    moved = table.assign(x=table["x"] * unit + shift)
    np.testing.assert_allclose(prepare(moved).matrix, prepare(table).matrix, atol=1e-5)


def test_unscaled_values_keep_their_precision():
    table = pd.DataFrame({"x": [1e9, 1e9 + 1, 1e9 + 2]})
    assert prepare(table, scaling="none").matrix.ravel().tolist() == table["x"].tolist()


def test_small_integers_act_as_floats():
    table = pd.DataFrame({"x": np.array([10, 200, 90], np.uint8)})
    np.testing.assert_array_equal(prepare(table).matrix, prepare(table.astype(float)).matrix)


def test_log_and_weight(table):
    matrix = prepare(table, log=["y"], weights={"x": 3}).matrix
    expected = preprocessing.scale(np.c_[table["x"], np.log(table["y"])]) * [3, 1]
    np.testing.assert_allclose(matrix, expected, atol=1e-5)


def test_a_new_value_with_no_logarithm_is_counted_and_stays_far_out(table):
    prepared = Preparation.fit(table, Choices(log=["y"])).transform(table.head(2).assign(y=[0, 1]))
    assert (prepared.matrix[:, 1] < -10).tolist() == [True, False]
    assert "1 value with no logarithm" in prepared.notices[0]


def test_a_wild_new_value_stays_finite(table):
    matrix = Preparation.fit(table).transform(table.head(1).assign(x=-1e300)).matrix
    assert -1e19 < matrix[0, 0] < -1e9


def test_gaps_and_infinities_are_counted_and_never_filled(table):
    table.loc[0, ["x", "y"]] = np.nan
    table.loc[1, "x"], table.loc[2, "y"] = np.nan, np.inf
    prepared = prepare(table)
    assert np.flatnonzero(~prepared.kept).tolist() == [0]
    assert np.argwhere(~np.isfinite(prepared.matrix)).tolist() == [[0, 0], [1, 1]]
    for words in ("1 infinite value", "1 row with no value", "2 missing values in 2 rows"):
        assert words in " ".join(prepared.notices)


@pytest.mark.parametrize("roles", [{}, {"flat": "train", "empty": "train"}])
def test_constant_and_empty_columns_are_left_out_by_name(table, roles):
    padded = table.assign(flat=[0.1 + 0.2, 0.3] * 20, empty=np.nan)
    preparation = Preparation.fit(padded, Choices(roles))
    np.testing.assert_array_equal(preparation.transform(padded).matrix, prepare(table).matrix)
    assert "“flat”" in " ".join(preparation.notices)
    assert "“empty”" in " ".join(preparation.notices)


@pytest.mark.parametrize("n_rows", [0, 1, 5])
def test_too_few_distinct_rows(n_rows):
    with pytest.raises(InputError, match="too few distinct rows"):
        Preparation.fit(pd.DataFrame({"x": [1.5] * n_rows, "y": [2.0] * n_rows}))


def test_a_category_is_spread_over_its_levels_and_a_new_level_is_a_gap(table):
    preparation = Preparation.fit(table, Choices({"wood": "train"}))
    assert preparation.features == ["x", "y", "wood = ash", "wood = elm", "wood = oak"]
    assert preparation.label is None
    prepared = preparation.transform(table.head(2).assign(wood=["elm", "yew"]))
    np.testing.assert_array_equal(prepared.matrix[:, 2:], [[0, 1, 0], [np.nan] * 3])
    assert "“yew”" in prepared.notices[0]


def test_levels_that_are_digits_match_new_rows_read_as_numbers(table):
    preparation = Preparation.fit(table.assign(wood=["01", "2+"] * 20), Choices({"wood": "train"}))
    matrix = preparation.transform(table.head(2).assign(wood=[1, np.nan])).matrix
    np.testing.assert_array_equal(matrix[:, 2:], [[1, 0], [np.nan] * 2])


def test_levels_that_differ_only_in_spelling_are_pointed_out(table):
    table.loc[0, "wood"] = "Oak."
    assert "“Oak.”" in Preparation.fit(table).notices[1]


def test_too_many_levels(table, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LEVELS", 2)
    with pytest.raises(InputError, match="“wood” has 3 different values"):
        Preparation.fit(table, Choices({"wood": "train"}))


def test_new_rows_alone_or_reordered_are_prepared_alike_after_storing(table):
    preparation = Preparation.fit(table, Choices({"wood": "train"}, log=["y"]))
    stored = Preparation.from_json(json.loads(json.dumps(preparation.to_json())))
    alone = stored.transform(table.iloc[[7], ::-1])
    np.testing.assert_array_equal(alone.matrix, preparation.transform(table).matrix[[7]])
    with pytest.raises(InputError, match="“y”, which this table lacks"):
        stored.transform(table.drop(columns="y"))
    with pytest.raises(InputError, match="“y” should hold numbers, but has “big”"):
        stored.transform(table.assign(y="big"))
    assert np.isnan(stored.transform(table.assign(y=pd.Series(dtype="str"))).matrix[:, 1]).all()


@pytest.mark.parametrize(
    "damage", [{"spreads": [0.0, 1.0]}, {"centres": [0.0]}, {"centres": ["a", "b"]}, {"more": 1}]
)
def test_a_damaged_preparation_is_refused(table, damage):
    with pytest.raises(InputError, match="damaged"):
        Preparation.from_json(Preparation.fit(table).to_json() | damage)


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"roles": {"z": "train"}}, "no column “z”"),
        ({"label": "z"}, "no column “z”"),
        ({"roles": {"x": "use"}}, "roles for “x” must be 'train'"),
        ({"roles": {"x": "show", "y": "ignore"}}, "no column to train on"),
        ({"scaling": "best"}, "scaling must be"),
        ({"weights": {"x": -1}}, "weights for “x” must be"),
        ({"log": ["wood"]}, "needs numbers"),
    ],
)
def test_bad_choices(table, choices, cause):
    with pytest.raises(InputError, match=cause):
        prepare(table, **choices)


def test_any_frame_becomes_numbers_and_text():
    frame = pd.DataFrame(
        {0: pd.array([1, None], "Int64"), "0": [True, False], "z": [1.5, None]}, index=["a", "b"]
    )
    table = as_table(frame.astype({"z": object}))
    assert table.dtypes.astype(str).to_dict() == {
        "index": "str",
        "0": "float64",
        "0 (2)": "str",
        "z": "float64",
    }
