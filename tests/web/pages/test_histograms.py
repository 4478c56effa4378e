import numpy as np

from topoviz.web.pages.explore.data.histograms import bar_heights


def test_bars_agree_with_numpy_and_a_lone_row_shows():
    values = np.random.default_rng(0).lognormal(size=500)
    counts = np.histogram(values, 24)[0]
    expected = np.where(counts, np.maximum(counts / counts.max(), 0.07), 0)
    np.testing.assert_allclose(bar_heights(np.r_[values, np.nan, np.inf]), expected)


def test_few_values_get_a_bar_each():
    assert bar_heights(np.array([1, 1, 2, 4])).tolist() == [1, 0.5, 0, 0.5]
    assert bar_heights(np.array([3, 3])).tolist() == [1]
