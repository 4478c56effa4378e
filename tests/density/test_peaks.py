import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage

from topoviz.density.peaks import climbing_links, peaks, summits, uphill
from topoviz.geometry.lattice import Lattice

STAR = np.ones((3, 3), bool)


def climb(heights, alive=None, by="lattice", weights=None):
    density = heights.ravel().astype(float)
    alive = np.ones(heights.size, bool) if alive is None else alive
    step = uphill(density, climbing_links(by, Lattice(heights.shape), weights, alive), alive)
    return step, peaks(step, density, alive)


@given(arrays(int, (4, 6), elements=st.integers(0, 3)))
def test_there_is_one_peak_for_each_flat_top(heights):
    tops = 0
    for level in np.unique(heights):
        patches, count = ndimage.label(heights == level, STAR)
        tops += sum(
            heights[ndimage.binary_dilation(patches == n + 1, STAR)].max() == level for n in range(count)
        )
    step, found = climb(heights)
    assert len(found) == tops
    assert set(summits(step)) == set(found)
    assert (heights.ravel()[step] == ndimage.maximum_filter(heights, 3, mode="nearest").ravel()).all()


def test_a_hole_is_no_peak_and_no_way():
    assert climb(np.array([[1, 9, 2]]), alive=np.array([True, False, True]))[1].tolist() == [2, 0]


def test_climbing_over_weights_joins_the_ends_of_a_folded_chain():
    angles = np.linspace(0, 2 * np.pi, 30, endpoint=False)
    heights, ring = np.cos(angles)[None], np.column_stack([np.cos(angles), np.sin(angles)])
    assert climb(heights)[1].tolist() == [0, 29]
    assert climb(heights, by="weights", weights=ring)[1].tolist() == [0]
