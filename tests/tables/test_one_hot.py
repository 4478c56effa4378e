import numpy as np
import pandas as pd
import pytest

from topoviz.tables import Choices, Preparation, as_table

RNG = np.random.default_rng(0)
MEASURED = pd.DataFrame(RNG.normal(size=(150, 2)), columns=["x", "y"])
KINDS = pd.DataFrame({"home_region": RNG.choice(list("nesw"), 150), "plan": RNG.choice(list("ab"), 150)})
PLAIN = pd.get_dummies(KINDS, dtype=int)


@pytest.mark.parametrize(
    "dummies",
    [
        PLAIN,
        PLAIN.iloc[:, [0, 4, 1, 5, 2, 3]],
        PLAIN.astype(float).mask(MEASURED["x"] > 1.5),
        PLAIN.set_axis(["east", "north", "south", "west", "basic", "full"], axis=1),
        pd.get_dummies(KINDS),
        pd.get_dummies(KINDS[["home_region"]], drop_first=True, dtype=int),
        pd.get_dummies(KINDS["home_region"].str.upper(), prefix="region", prefix_sep="", dtype=int),
    ],
    ids=["plain", "interleaved", "gaps", "bare names", "booleans", "first dropped", "run together"],
)
def test_beside_measurements_they_are_shown_like_any_category(dummies):
    preparation = Preparation.fit(as_table(MEASURED.join(dummies)))
    assert (preparation.features, preparation.label) == (["x", "y"], None)
    assert list(preparation.notices[0].change["roles"]) == list(dummies)


@pytest.mark.parametrize("dtype", [int, bool])
def test_trained_on_they_give_the_distances_of_the_category_itself(dtype):
    found, expected = (
        Preparation.fit(table).transform(table).matrix for table in (as_table(PLAIN.astype(dtype)), KINDS)
    )
    np.testing.assert_allclose(*(((rows - rows[0]) ** 2).sum(axis=1) for rows in (found, expected)), 1e-6)
    assert Preparation.fit(PLAIN, Choices(without=("one-hot",))).spreads[0] < 0.5


@pytest.mark.parametrize("rate", [0.02, 0.4])
def test_unrelated_yes_or_no_columns_stay_measurements(rate):
    flags = pd.DataFrame(RNG.random((150, 30)) < rate).astype(int).add_prefix("has_")
    table = MEASURED.join(flags.loc[:, flags.any()])
    assert Preparation.fit(table).numbers == list(table)
