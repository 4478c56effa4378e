import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_iris, load_wine

from topoviz.tables import Choices, Preparation
from topoviz.tables.notes import is_question

RNG = np.random.default_rng(0)


def questions(table, choices=None):
    return list(filter(is_question, Preparation.fit(table, choices).notices))


@pytest.mark.parametrize(("code", "share"), [(0, 0.02), (0, 0.3), (-999, 0.1), (9999, 0.01)])
def test_a_code_is_asked_about_and_settled_in_its_own_columns_only(code, share):
    coded = np.arange(300) < 300 * share
    table = pd.DataFrame(
        {"pulse": np.where(coded, code, RNG.normal(70, 9, 300)), "visits": RNG.poisson(3, 300)}
    )
    (question,) = questions(table)
    settled = Choices().changed(question.change)
    gaps = np.isnan(Preparation.fit(table, settled).transform(table).matrix)
    assert (gaps[:, 0].tolist(), gaps[:, 1].any()) == (coded.tolist(), False)
    assert not questions(table, settled)


def test_zeros_among_small_amounts_are_values():
    assert not questions(pd.DataFrame({"spend": RNG.gamma(1, 50, 300).round() * (RNG.random(300) < 0.7)}))


@pytest.mark.parametrize(("n_rows", "n_columns", "mean"), [(12, 2000, 100), (60, 6, 50), (80, 300, 1.5)])
def test_row_totals_that_dominate_are_asked_about(n_rows, n_columns, mean):
    depths = RNG.permutation(np.geomspace(0.3, 3, n_rows))
    table = pd.DataFrame(RNG.poisson(np.outer(depths, RNG.lognormal(np.log(mean), 1, n_columns)))).add_prefix(
        "g"
    )
    (question,) = questions(table)
    assert "row totals dominate" in question
    assert not questions(table, Choices().changed(question.change))


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
def test_unlike_measurements_have_no_total(load):
    assert "totals" not in " ".join(questions(load(as_frame=True).data))


def test_ratings_on_one_scale_are_not_parts_of_a_total():
    ratings = (RNG.normal(3, 1.5, (200, 1)) + RNG.normal(0, 0.6, (200, 8))).round().clip(1, 5)
    assert not questions(pd.DataFrame(ratings).add_prefix("Q"))


def test_a_column_that_dwarfs_the_others_makes_no_total():
    prices = np.outer(np.geomspace(1, 100, 200), np.ones(5)) * np.random.default_rng(0).lognormal(
        0, 0.1, (200, 5)
    )
    table = pd.DataFrame(prices).add_prefix("p").sample(frac=1, random_state=0)
    assert "totals" in " ".join(questions(table))
    assert "totals" not in " ".join(questions(table.assign(p0=table.p0 * 1e6)))
