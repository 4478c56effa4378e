"""The mathematics of the valley test, against direct computations."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numba import njit
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial.distance import squareform
from scipy.stats import binom, norm
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from topoviz.valleys import contact, straight, tuning
from topoviz.valleys.dither import _widths
from topoviz.valleys.graph import Graph, _components
from topoviz.valleys.halving import across_flattest_axis, into_cells, two_means
from topoviz.valleys.saddle import saddle_evidence
from topoviz.valleys.valley import histogram

seeds = st.integers(0, 10_000)
whitened, discriminant = njit(straight._whitened), njit(straight._discriminant)


@settings(max_examples=6)
@given(seeds)
def test_the_contact_evidence_is_the_best_binomial_likelihood_ratio(seed):
    rng = np.random.default_rng(seed)
    edges = np.append(0, np.cumsum(rng.uniform(0.5, 2, 15)))
    left, right = (np.append(0, np.cumsum(rng.poisson(np.linspace(1, 20, 15)))) for _ in range(2))

    def against(within, edge):
        valley, ratios = left[edge] + right[edge], [0.0]
        for start, stop in itertools.combinations(range(edge, 16), 2):
            total = valley + within[stop] - within[start]
            null = 0.4 * 2 * edges[edge] / (0.4 * 2 * edges[edge] + edges[stop] - edges[start])
            if valley < null * total:
                ratios.append(binom.logpmf(valley, total, valley / total) - binom.logpmf(valley, total, null))
        return max(ratios)

    expected = max(min(against(left, edge), against(right, edge)) for edge in range(1, 14))
    assert contact._best_window(edges, left, right, 0.4, 14) == pytest.approx(expected)


@given(seeds)
def test_the_walk_to_the_boundary_is_the_shortest_path(seed):
    points = np.random.default_rng(seed).random((200, 2), np.float32)
    neighbours, distances = (graph := Graph(points)).neighbours, graph.distances
    sides = np.where(points[:, 0] > 0.5, 1, -1).astype(np.int8)
    rows, others, steps = np.repeat(np.arange(200), 10), neighbours[:, :10].ravel(), distances[:, :10].ravel()
    own = sides[rows] == sides[others]
    edges = coo_array((steps[own], np.int32([rows[own], others[own]])), (200, 200))
    expected = dijkstra(edges, directed=False, indices=np.union1d(rows[~own], others[~own]), min_only=True)
    assert contact._walk_from_boundary(np.arange(200), sides, neighbours, distances) == pytest.approx(
        expected, 0.01
    )


@given(seeds, st.integers(1, 3))
def test_the_components_of_some_rows_are_scipys(seed, degree):
    rng = np.random.default_rng(seed)
    neighbours, members = Graph(rng.random((200, 2))).neighbours, rng.permutation(200)[:140]
    edges = np.zeros((200, 200))
    edges[np.arange(200)[:, None], neighbours[:, :degree]] = 1
    expected = connected_components(edges[np.ix_(members, members)], directed=False)[1]
    assert adjusted_rand_score(_components(neighbours, degree, members), expected) == 1


@given(seeds)
def test_a_row_beyond_the_boundary_counts_on_the_other_side(seed):
    rng = np.random.default_rng(seed)
    first, second = np.sort(rng.normal(1, 1, 60)), np.sort(rng.normal(2, 2, 90))
    edges, left, right = contact._windows(first, second, 0.01, tuning.CONTACT)
    places = np.append(-first, second)
    for counts, own in ((left, -places[places < 0]), (right, places[places > 0])):
        assert np.array_equal(counts, np.searchsorted(np.sort(own), edges, "right"))
    assert np.diff(edges).min() >= 0.01


@given(seeds)
def test_each_row_is_placed_by_a_ridge_regression_that_never_saw_it(seed):
    rng = np.random.default_rng(seed)
    points = rng.standard_normal((30, 12))
    mask = np.arange(30) < 12
    centred, target = points - points.mean(axis=0), mask - mask.mean()
    ridge = (0.02 + 12 / 30) * (centred**2).sum() / 12

    def without(row):
        others, wanted = np.delete(centred, row, axis=0), np.delete(target, row)
        return centred[row] @ np.linalg.solve(others.T @ others + ridge * np.eye(12), others.T @ wanted)

    factors = whitened(points.astype(np.float32), np.arange(30), mask, 0.02, 100.0)
    places = discriminant(*factors, mask.astype(float), 1, 1)
    assert places == pytest.approx([without(row) for row in range(30)], abs=1e-4)


def test_two_gaussians_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    places = np.append(rng.normal(0, 1, 300), rng.normal(6, 2, 200))
    chances = (places > 3).astype(float)
    straight._refit(places, chances, 0.0, 300)
    theirs = GaussianMixture(2, tol=1e-10, max_iter=999, means_init=[[0], [6]]).fit(places[:, None])
    expected = np.concatenate([theirs.weights_[1:], theirs.means_, theirs.covariances_], axis=None)
    assert straight._two_gaussians(places, chances, 0.0) == pytest.approx(expected, abs=1e-3)


def test_the_gain_of_two_gaussians_is_their_divergence_from_the_filled_valley():
    half = norm.ppf((np.arange(5000) + 0.5) / 5000)
    places = np.append(half - 2, half + 2)
    grid, step = np.linspace(-9, 9, 3601, retstep=True)
    curve = (norm.pdf(grid, -2) + norm.pdf(grid, 2)) / 2
    filled = np.where(np.abs(grid) < 2, curve.max(), curve)
    divergence = step * curve @ np.log(curve / filled * filled.sum() * step)
    gain, boundary = njit(straight._gain_over_one_mode)(places, (places > 0).astype(float), tuning.STRAIGHT)
    assert 0.6 * divergence < gain / len(places) <= 1.01 * divergence  # a plateau may be the better rival
    assert boundary == pytest.approx(0, abs=0.05)


@pytest.mark.parametrize("draw", ["random", "standard_normal", "standard_exponential"])
def test_one_mode_gives_no_evidence(draw):
    points = getattr(np.random.default_rng(0), draw)((3000, 2)).astype(np.float32)
    members, mask = np.arange(3000), points[:, 0] > np.median(points[:, 0])
    assert straight.straight_path(points, members, mask)[1] < 0
    assert saddle_evidence(Graph(points), members, mask) < 1


def test_the_saddle_shows_sharp_peaks_with_wide_skirts():
    rng = np.random.default_rng(0)
    points = rng.standard_normal((800, 2)) * rng.uniform(0.1, 2, (800, 1)) + np.outer(
        np.arange(800) % 2, [3, 0]
    )
    assert saddle_evidence(Graph(points), np.arange(800), points[:, 0] > 1.5) > 10


@settings(max_examples=10)
@given(seeds)
def test_pieces_are_those_of_average_linkage_on_the_edges(seed):
    graph = Graph(np.random.default_rng(seed).random((120, 3)))
    closeness = squareform(graph.links(np.arange(120), 120).astype(float), checks=False)
    assert (
        adjusted_rand_score(graph.pieces(9), fcluster(linkage(9 - closeness, "average"), 9, "maxclust")) == 1
    )


def test_two_means_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    points = rng.standard_normal((200, 3)) + np.outer(np.arange(200) < 60, [5, 0, 3])
    second, gain = two_means(points)
    theirs = KMeans(2, n_init=5, random_state=0).fit(points)
    assert adjusted_rand_score(second, theirs.labels_) == 1
    assert gain == pytest.approx(len(points) * points.var(axis=0).sum() - theirs.inertia_)


def test_the_flattest_axis_parts_cigars_that_two_means_cuts_across():
    side = np.arange(400) % 2
    points = np.random.default_rng(0).normal(0, (20, 1), (400, 2)) + np.outer(side, [0, 8])
    assert adjusted_rand_score(side, across_flattest_axis(points)) > 0.9
    assert adjusted_rand_score(side, two_means(points)[0]) < 0.1


@given(seeds)
def test_cells_stay_within_groups_and_hold_more_than_one_row(seed):
    points, groups = np.random.default_rng(seed).standard_cauchy((60, 2)), np.arange(60) % 3
    cells, parents = into_cells(points, groups, 25, Graph(points), 8)
    assert np.bincount(cells).min() >= 2
    assert len(set(zip(cells, groups, strict=True))) == len(parents)


def test_the_rounding_step_is_not_the_space_between_groups():
    column = np.array([[0, 0, 1, 1, 2, 2, 10, 10, 11, 11, 12, np.nan]], np.float32)
    assert _widths(column.T, *np.float32([[0], [0]])).ravel().tolist() == [1] * 10 + [0, 0]


def test_a_pile_is_as_wide_as_half_its_count_reaches():
    column = np.append(np.zeros(40), np.arange(1, 101)).astype(np.float32)
    assert _widths(column[:, None], *np.float32([[0], [np.inf]])).ravel().tolist() == [21] * 40 + [0] * 100


def test_a_valleys_histogram_counts_every_row():
    places = np.append(np.random.default_rng(0).normal(0, 1, 999), 1e6)
    edges, counts = histogram(places, places > 0)
    assert counts.sum(axis=1).tolist() == [(places <= 0).sum(), (places > 0).sum()]
    assert edges[-1] < 10
