import numpy as np
import pandas as pd
import pytest

from tests.analysis.samples import customers, segmented
from topoviz import analyse
from topoviz.errors import InputError


@pytest.fixture
def by_segment():
    return customers().groupby(segmented().rows.group)


def line(statistic, name):
    return segmented().profile(statistic).loc[name].to_numpy()


def test_numbers_are_summarised_as_pandas_does(by_segment):
    spend, whole = by_segment["spend"], customers()["spend"]
    assert segmented().profile().columns.tolist() == [*segmented().group_names, "All rows"]
    np.testing.assert_allclose(line("median", "Rows"), [*by_segment.size(), 600])
    np.testing.assert_allclose(line("median", "spend"), [*spend.median(), whole.median()])
    np.testing.assert_allclose(line("mean", "spend"), [*spend.mean(), whole.mean()])
    np.testing.assert_allclose(line("index", "spend"), [*100 * spend.mean() / whole.mean(), 100])
    np.testing.assert_allclose(line("share", "spend"), [*spend.sum() / whole.sum(), 1])


def test_flags_and_categories_show_their_shares(by_segment):
    np.testing.assert_allclose(line("median", "responded")[:-1], by_segment["responded"].mean())
    np.testing.assert_allclose(
        line("median", "member")[:-1], by_segment["member"].agg(lambda own: own.eq("Yes").mean())
    )
    np.testing.assert_allclose(
        line("mean", "plan = gold")[:-1], by_segment["plan"].agg(lambda own: own.eq("gold").mean())
    )
    assert not segmented().profile().index.str.startswith("name").any()


def test_a_column_with_negative_values_has_no_index_or_share():
    assert np.isnan(line("index", "profit")).all() and np.isnan(line("share", "profit")).all()
    with pytest.raises(InputError, match="median, mean"):
        segmented().profile("mode")


def test_a_code_for_no_value_is_left_out():
    table = customers().assign(spend=lambda own: own["spend"].fillna(-999))
    profile = analyse(table, missing_in={"spend": [-999]}).profile("mean")
    assert profile.loc["spend", "All rows"] == pytest.approx(customers()["spend"].mean())


def test_a_rules_counts_are_those_of_its_conditions():
    analysis, table = segmented(), customers()
    for group, rule in enumerate(analysis.rules):
        met = table.eval(" and ".join(f"{one.column} {one.test} {one.value}" for one in rule.conditions))
        own = analysis.rows.group == group
        assert (rule.caught, rule.matching, rule.size) == ((met & own).sum(), met.sum(), own.sum())
        assert rule.coverage > 0.7 and rule.purity > 0.7


def test_rules_read_as_plain_words_with_round_numbers():
    rng = np.random.default_rng(0)
    rich, childless = np.arange(400) % 2 == 0, np.arange(400) % 4 < 2
    table = pd.DataFrame(
        {
            "income": np.where(
                rich, rng.uniform(62_345, 70_000, 400), rng.uniform(30_000, 41_234, 400)
            ).round(),
            "children": np.where(childless, 0, rng.integers(4, 6, 400)),
        }
    )
    rules = analyse(table, segments=4, without="all").rules
    clauses = {frozenset(str(rule).split(" and ")) for rule in rules}
    assert any(
        own == {"no children", f"income above {limit:,}"} for own in clauses for limit in (50_000, 60_000)
    )
    assert all(rule.coverage == rule.purity == 1 for rule in rules)
    assert segmented().merged(0, 1, 2, 3).rules == [None]
