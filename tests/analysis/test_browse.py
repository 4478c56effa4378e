import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from tests.analysis.samples import customers, segmented
from topoviz import analyse
from topoviz.analysis.browse import first_in_order, search, sort_keys
from topoviz.errors import InputError
from topoviz.tables.dates import as_times


def test_an_exact_name_comes_first():
    names = segmented().row_names(search(segmented(), "s12").rows)
    assert names[0] == "S12" and sorted(names[1:]) == [f"S12{digit}" for digit in range(10)]


def test_an_id_comes_before_the_row_at_that_position():
    analysis = analyse(customers(50).assign(name=np.arange(50)[::-1] + 1), row_name="name")
    assert search(analysis, "3").rows.tolist() == [47, 2]
    assert search(analysis, "row 3").rows.tolist() == [2]


def test_a_row_off_the_map_is_told_apart():
    table = customers(200)
    table.loc[table["name"] == "S12", ["income", "age", "spend"]] = np.nan
    analysis = analyse(table, columns=["income", "age", "spend"])
    found = search(analysis, "S12")
    assert found.best_is_off_map and found.off_map.tolist() == [187] and len(found.rows) == 10
    with pytest.raises(InputError, match="off the map"):
        analysis.similar("S12")


def test_similar_rows_are_the_nearest_by_label_or_by_name():
    table = customers().dropna()
    analysis = analyse(table)
    distances = cdist(analysis.matrix[[4]], analysis.matrix)[0]
    found = analysis.similar(table.index[4], 10)
    assert found.index.tolist() == table.index[np.argsort(distances)[1:11]].tolist()
    np.testing.assert_allclose(found["distance"], np.sort(distances)[1:11], rtol=1e-5)
    assert analysis.similar(table["name"].iloc[4], 10).equals(found)
    assert len(analysis.similar(table.index[0], 10_000)) == len(table) - 1
    with pytest.raises(InputError, match="No row has"):
        analysis.similar("nobody")


def test_a_row_that_is_nearly_all_gaps_is_not_like_every_row():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 5)))
    table.iloc[1] = [table.iloc[0, 0], *[np.nan] * 4]
    assert 1 not in analyse(table).similar(0, 10).index


@pytest.mark.parametrize(
    "dates",
    [
        ["9/2/2021", "13/2/2021", "1/3/2021", "2/1/2022"],
        ["2/9/2021", "2/13/2021", "10/1/2021", "1/2/2022"],
        ["Dec 30, 2020", "Apr 1, 2021", "Aug 2, 2021", "Jan 5, 2022"],
        ["31.12.99", "01.02.03", "15.02.03", "01.01.04"],
        ["2021-02-09", "2021-02-09 10:00", "2021-10-01", "2022-01-01"],
    ],
)
def test_dates_sort_in_time(dates):
    analysis = analyse(pd.DataFrame({"x": [1.5, 2.5, 3.5, 5, 8], "when": [None, *dates[::-1]]}))
    assert first_in_order(sort_keys(analysis, "when"), np.arange(5), 5, False).tolist() == [4, 3, 2, 1, 0]


def test_other_text_is_no_date():
    assert as_times(pd.Series(["A-1", "B-2", "10-20"])) is None and as_times(pd.Series(["a", "b"])) is None
