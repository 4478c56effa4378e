import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topoviz.tables import Choices, Preparation


def people(n_rows=200, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame({"height": rng.normal(170, 8, n_rows), "age": rng.uniform(20, 70, n_rows)})


@pytest.mark.parametrize("scaling", ["standard", "range", "robust"])
@pytest.mark.parametrize(
    ("n_rows", "typed"),
    [
        (15, [1720]),
        (40, [17200, 1650]),
        (200, [1.72]),
        (200, [-1700, 1e12]),
        (100, [1700] * 5),
        (5000, [1e4] * 60),
    ],
)
def test_the_scale_is_that_of_the_other_cells(scaling, n_rows, typed):
    table, choices = people(n_rows), Choices(scaling=scaling)
    table.loc[: len(typed) - 1, "height"] = np.nan
    clean = Preparation.fit(table, choices)
    table.loc[: len(typed) - 1, "height"] = typed
    found = Preparation.fit(table, choices)
    np.testing.assert_allclose([found.centres, found.spreads], [clean.centres, clean.spreads])
    assert not found.transforms
    np.testing.assert_allclose(found.to_units(found.transform(table).matrix), table, rtol=1e-4)


def test_the_cells_are_named_but_not_stored_and_the_note_undoes_it():
    table = people().assign(name=[f"person {letter}{n}" for n in range(100) for letter in "ab"])
    table.loc[6, "height"] = 17_250
    preparation = Preparation.fit(table)
    note = preparation.notices[-1]
    assert "“height” is 17,250 in row 7 (“person a3”)" in note
    assert "17,250" not in str(preparation.to_json())
    assert Preparation.fit(table, Choices().changed(note.change)).spreads[0] == pytest.approx(
        table["height"].std(ddof=0)
    )


@pytest.mark.parametrize(
    "values",
    [
        np.r_[np.zeros(198), 5, 900],
        np.r_[np.zeros(194), 1, 2, 40, 90, 300, 900],
        np.r_[np.linspace(0, 1, 180), np.linspace(50, 51, 20)[::-1]],
        np.random.default_rng(0).lognormal(0, 2, 200),
        np.random.default_rng(0).standard_t(5, 200),
    ],
    ids=["nearly all zero", "few amounts", "a small far group", "log-normal", "heavy tails"],
)
def test_what_is_not_wild(values):
    assert "wild" not in " ".join(Preparation.fit(people().assign(x=values)).notices)


@given(st.integers(0, 1000))
def test_the_order_of_the_rows_changes_no_digit(seed):
    table = people(seed=seed).assign(spend=np.random.default_rng(seed).lognormal(3, 1.5, 200))
    table.loc[3, "height"], table.loc[9, "age"] = 1e4, np.nan
    shuffled = table.sample(frac=1, random_state=seed, ignore_index=True)
    assert Preparation.fit(shuffled).to_json() == Preparation.fit(table).to_json()
