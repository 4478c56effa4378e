import numpy as np
import pandas as pd
import pytest

from topoviz.tables import Choices, Preparation

N = 240
RNG = np.random.default_rng(0)
MEASURED = pd.DataFrame(RNG.normal(size=(N, 3)), columns=["x", "y", "z"])
KEPT_OUT = {
    "counter with gaps": ("v", np.cumsum(RNG.integers(1, 5, N))),
    "falling counter": ("v", 9000 - np.cumsum(RNG.integers(1, 4, N))),
    "counter in tens": ("v", np.arange(N) * 10),
    "sparse counter": ("Event", np.cumsum(RNG.integers(1, 60, N))),
    "shuffled numbers": ("v", RNG.permutation(N) + 1001),
    "random five digits": ("v", RNG.choice(90_000, N, replace=False) + 10_000),
    "long account numbers": ("v", RNG.integers(4 * 10**11, 5 * 10**11, N)),
    "named, four digits": ("custno", RNG.choice(6000, N, replace=False) + 2000),
    "respondent": ("Respondent", RNG.integers(1, 5000, N)),
    "row names": ("rownames", RNG.choice(5000, N, replace=False)),
    "subject of a panel": ("v", np.repeat(np.arange(1, 41), 6)),
    "visit of a panel": ("v", np.tile(np.arange(1, 7), 40)),
    "even clock": ("v", np.arange(N) * 0.25),
    "uneven clock": ("v", np.cumsum(RNG.exponential(0.4, N))),
    "coarse clock": ("Time (s)", 500 + np.cumsum(RNG.random(N) < 0.3)),
    "clock with a pause": ("elapsed", np.cumsum(RNG.random(N)) + 900 * (np.arange(N) > 99)),
    "Unix seconds": ("v", RNG.integers(1.6e9, 1.7e9, N)),
    "Unix seconds with decimals": ("v", RNG.uniform(1.6e9, 1.61e9, N)),
    "Unix milliseconds with gaps": ("v", np.r_[np.nan, RNG.integers(1.6e12, 1.7e12, N - 1)]),
    "Unix nanoseconds": ("v", RNG.integers(1.6e18, 1.7e18, N)),
    "store codes": ("v", RNG.choice([101, 102, 205, 310], N)),
    "codes in series": ("v", RNG.integers(4001, 4009, N)),
    "named codes": ("Site", RNG.integers(1, 6, N)),
    "years": ("v", RNG.integers(1990, 2020, N)),
    "months": ("Month", RNG.integers(1, 13, N)),
}
MEASUREMENTS = {
    "sorted by it": ("v", np.sort(RNG.normal(50, 9, N))),
    "sorted whole numbers": ("v", np.sort(RNG.integers(18, 80, N))),
    "sorted counts": ("v", np.sort(RNG.poisson(4, N))),
    "sorted survival times": ("time", np.sort(RNG.exponential(300, N)).round()),
    "reaction times": ("time", RNG.normal(400, 50, N).round()),
    "salaries": ("v", RNG.integers(25_000, 90_000, N)),
    "amounts paid": ("paid", RNG.normal(5000, 900, N).round()),
    "populations": ("v", RNG.lognormal(19, 1.5, N).round()),
    "doses": ("v", RNG.choice([100, 250, 500], N)),
    "wavelengths": ("v", RNG.choice([405, 488, 532, 633], N)),
    "pressures": ("v", RNG.normal(1013, 4, N).round()),
    "years of school": ("school", RNG.integers(8, 18, N)),
    "yes or no": ("member", RNG.integers(0, 2, N)),
    "random walk": ("v", np.cumsum(RNG.normal(0.2, 1, N))),
    "a duration": ("Duration", RNG.normal(300, 40, N).round()),
}


@pytest.mark.parametrize(("name", "values"), KEPT_OUT.values(), ids=KEPT_OUT)
def test_bookkeeping_is_left_out_with_a_note_that_undoes_it(name, values):
    table = pd.concat([pd.DataFrame({name: values}), MEASURED], axis=1)
    preparation = Preparation.fit(table)
    assert preparation.numbers == ["x", "y", "z"]
    assert name in Preparation.fit(table, Choices().changed(preparation.notices[0].change)).numbers


@pytest.mark.parametrize(("name", "values"), MEASUREMENTS.values(), ids=MEASUREMENTS)
def test_measurements_that_resemble_it_stay(name, values):
    assert name in Preparation.fit(pd.concat([pd.DataFrame({name: values}), MEASURED], axis=1)).numbers


@pytest.mark.parametrize(
    "names",
    [
        ["Status", "Progress", "Duration (in seconds)", "Finished", "LocationLongitude", "Q1_Page Submit"],
        ["Progress", "Duration..in.seconds."],
        ["lastpage", "seed", "interviewtime"],
        ["TIME001", "TIME_SUM", "MISSING", "MAXPAGE"],
    ],
)
def test_a_survey_platforms_columns(names):
    table = MEASURED.assign(**{name: RNG.integers(0, 100, N) for name in names})
    assert Preparation.fit(table).numbers == ["x", "y", "z"]


def test_many_columns_of_ranks_and_the_points_of_a_grid_are_data():
    ranks = MEASURED.rank()
    assert Preparation.fit(ranks).numbers == ["x", "y", "z"]
    grid = pd.DataFrame(np.indices((12, 12)).reshape(2, -1).T, columns=["x", "y"])
    assert Preparation.fit(grid).numbers == ["x", "y"]
