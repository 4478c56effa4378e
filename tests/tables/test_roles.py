import numpy as np
import pandas as pd
import pytest

from topoviz.datasets import DATASETS
from topoviz.tables import RESULT_COLUMNS, Choices, Preparation, earlier_results, guess_roles, result_names

RNG = np.random.default_rng(0)
MEASURED = pd.DataFrame(RNG.normal(size=(60, 2)), columns=["x", "y"])
WHOLE = RNG.integers(100, 10_000, 60)


@pytest.mark.parametrize(
    ("name", "values", "trained"),
    [
        ("CustomerID", WHOLE, False),
        ("Sample Number", WHOLE, False),
        ("zip_code", WHOLE, False),
        ("n", np.arange(60), False),
        ("Date", WHOLE, False),
        ("year", RNG.integers(2007, 2010, 60), False),
        ("seen", 1_700_000_000 + np.sort(WHOLE) * 60, False),
        ("day", 20240100 + RNG.integers(1, 29, 60), False),
        ("class", RNG.integers(0, 3, 60), False),
        ("when", [f"2024-01-{day % 28 + 1:02}" for day in range(60)], False),
        ("colour", RNG.choice(["red", "blue"], 60), False),
        ("Number of rooms", RNG.integers(1, 6, 60), True),
        ("body mass index", WHOLE, True),
        ("lines of code", WHOLE, True),
        ("acid", WHOLE, True),
        ("income", np.sort(WHOLE), True),
        ("target", RNG.normal(size=60), True),
        ("index", RNG.normal(size=60), True),
    ],
)
def test_what_is_trained_on(name, values, trained):
    preparation = Preparation.fit(MEASURED.assign(**{name: values}), Choices(label=""))
    assert preparation.numbers == ["x", "y", name][: 2 + trained]
    if not trained and np.asarray(values).dtype.kind == "i":
        assert f"“{name}”" in preparation.notices[0]


def test_words_name_the_rows_and_a_class_is_the_label():
    table = MEASURED.assign(
        id=WHOLE, town=[f"town {n}" for n in range(60)], species=["a", "b"] * 30, sex=["f", "m"] * 30
    )
    preparation = Preparation.fit(table)
    assert (preparation.row_name, preparation.label) == ("town", "species")
    chosen = Preparation.fit(table, Choices({"id": "name"}, label="x"))
    assert (chosen.columns("name"), chosen.label, chosen.numbers) == (["id"], "x", ["y"])


def test_a_survey_without_numbers_trains_on_its_answers():
    table = pd.DataFrame(RNG.choice(["yes", "no"], (60, 3)), columns=["a", "b", "class"])
    assert [guess.role for guess in guess_roles(table).values()] == ["train", "train", "show"]


def test_earlier_results_are_neither_trained_on_nor_doubled():
    export = MEASURED.assign(**{name: RNG.random(60) for name in RESULT_COLUMNS})
    assert Preparation.fit(export).numbers == ["x", "y"]
    assert (
        list(result_names(export.columns).values()) == earlier_results(export.columns) == list(RESULT_COLUMNS)
    )


def test_a_users_own_column_is_not_taken_for_a_result():
    own = ["x", "mode", "neuron"]
    added = list(result_names(own).values())
    assert earlier_results(own) == []
    assert not set(added) & set(own)
    assert earlier_results(own + added) == added == list(result_names(own + added).values())


@pytest.mark.parametrize("key", DATASETS)
def test_bundled_sets_are_credited_and_ready_to_train(key):
    dataset = DATASETS[key]
    table = dataset.load()
    preparation = Preparation.fit(table, dataset.choices)
    shape = preparation.transform(table).matrix.shape
    assert dataset.credit
    assert shape == {"penguins": (342, 4), "iris": (150, 4), "wine": (178, 13), "mfeat": (2000, 649)}.get(
        key, shape
    )
    if dataset.true_centres:
        means = table.groupby("component")[preparation.numbers].mean()
        np.testing.assert_allclose(means, dataset.true_centres(), atol=0.25)
