import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import logsumexp, softmax

from topoviz import GTM, HaToM, IKToM, ToPoE, synthetic
from topoviz.errors import InputError
from topoviz.geometry.lattice import Lattice
from topoviz.maps.latent.basis import basis_matrix

X = synthetic.mixture("3M-2D", n_rows=400).rows
LATENT = [GTM, ToPoE, HaToM, IKToM]
SLIDES = [(ToPoE, {}), (HaToM, {"driven": "model"}), (HaToM, {"driven": "data"}), (IKToM, {})]


def follows_the_curve(estimator, seed):
    along = np.linspace(0, np.pi, 400)
    curve = np.column_stack([along, along + 1.25 * np.sin(2 * along)])
    weights = (
        estimator.set_params(shape=(1, 20), random_state=seed).fit(synthetic.noisy_curve(seed)[0]).weights_
    )
    distances = cdist(weights, curve)
    steps = np.diff(distances.argmin(axis=1))
    in_order = (steps >= 0).all() or (steps <= 0).all()
    return in_order and distances.min(axis=1).max() < 0.2 and abs(steps.sum()) > 0.85 * len(curve)


@pytest.mark.parametrize(("method", "settings"), SLIDES)
def test_a_chain_follows_the_curve_without_a_twist(method, settings):
    assert all(follows_the_curve(method(**settings), seed) for seed in range(4))


@pytest.mark.parametrize(("method", "settings"), SLIDES)
def test_growing_prevents_the_twists_of_a_random_start(method, settings):
    for grow in (False, True):
        followed = [
            follows_the_curve(method(start="random", grow=grow, **settings), seed) for seed in range(4)
        ]
        assert all(followed) if grow else sum(followed) <= 1  # a whole chain may land untwisted by luck


def test_growth_is_seen_as_it_happens():
    nets = []
    HaToM(shape=(6, 10), stop="full", random_state=0).fit(X, observer=lambda event: nets.append(event.net()))
    sizes = [len(weights) for _, weights in nets]
    assert sizes == sorted(sizes) == [lattice.size for lattice, _ in nets]
    assert (sizes[0], sizes[-1]) == (4, 60) and len(set(sizes)) > 5


def test_pruning_leaves_holes_between_the_groups():
    rows = X + np.where(X[:, :1] < 0, [-30, 0], 0)
    pruned = ToPoE(prune=True, random_state=0).fit(rows)
    assert not pruned.alive_.all()
    assert np.array_equal(pruned.alive_, pruned.dataloads_ > 0)
    assert cdist(pruned.weights_[pruned.alive_], rows).min(axis=1).max() < 3
    assert not pruned.responsibilities(rows)[:, ~pruned.alive_].any()


@pytest.mark.parametrize("gaps", [0, 0.2])
def test_gtm_never_lowers_its_penalised_likelihood(gaps):
    rows = synthetic.mixture("7M-5D", n_rows=300).rows
    rows[:, 1:][np.random.default_rng(0).random((300, 4)) < gaps] = np.nan
    gtm, scores = GTM(shape=(7, 7), stop="full", epochs=25, alpha=1).fit(rows), []
    for frame in gtm.timeline(rows):
        model = frame.state_.memory
        penalty = gtm.alpha / model.spread.per_column / 2 * (model.coefficients**2).sum()
        scores.append(frame.score_samples(rows).sum() - penalty)
    assert np.diff(scores).min() > -0.01 and scores[-1] > scores[0] + 100


def test_gtm_is_a_mixture_of_gaussians():
    gtm = GTM(shape=(6, 5), lattice="hex").fit(X)
    terms = -gtm.beta_ / 2 * cdist(X, gtm.weights_, "sqeuclidean") + np.log(gtm.beta_ / 2 / np.pi / 30)
    shares, positions = softmax(terms, axis=1), gtm.lattice_.positions
    assert gtm.score_samples(X) == pytest.approx(logsumexp(terms, axis=1), abs=1e-3)
    assert gtm.mixture(X, "fixed").log_density(X) == pytest.approx(gtm.score_samples(X))
    assert gtm.responsibilities(X) == pytest.approx(shares, abs=1e-4)
    assert gtm.posterior_mean(X) == pytest.approx(shares @ positions, abs=1e-3)
    assert gtm.posterior_mode(X) == pytest.approx(positions[shares.argmax(axis=1)])


@pytest.mark.parametrize(("shape", "fine"), [((5, 7), (41, 61)), ((1, 7), (1, 601))])
def test_magnification_is_the_stretch_of_the_sheet(shape, fine):
    gtm = GTM(shape=shape, bases=4).fit(7 * synthetic.mixture("7M-5D", n_rows=300).rows)
    phi = basis_matrix(Lattice(fine), gtm.lattice_, 4)
    sheet = (phi @ gtm.state_.extras["coefficients"] * gtm.space_.scale).reshape(*fine, -1)
    step = (fine[1] - 1) // (shape[1] - 1)
    slopes = [np.gradient(sheet, 1 / step, axis=axis, edge_order=2) for axis in (0, 1) if shape[axis] > 1]
    J = np.stack(slopes, axis=2)[::step, ::step]
    expected = np.sqrt(np.linalg.det(J @ J.swapaxes(2, 3))).ravel()
    assert gtm.magnification() == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize("method", LATENT)
def test_a_row_is_shared_mostly_with_its_winner(method):
    fitted = method(random_state=0).fit(X)
    shares = fitted.responsibilities(X)
    assert shares.sum(axis=1) == pytest.approx(1)
    assert shares[np.arange(len(X)), fitted.predict(X)] == pytest.approx(shares.max(axis=1))


@pytest.mark.parametrize("estimator", [HaToM(power=2), IKToM(power=2), GTM(alpha=1e6)], ids=str)
def test_a_collapse_is_reported_and_leaves_no_map(estimator):
    rows = synthetic.mixture("1M-50D", n_rows=300).rows
    with pytest.raises(InputError, match=r"collapsed.*(power|alpha)"):
        estimator.fit(rows)
    assert not hasattr(estimator, "weights_")


@pytest.mark.parametrize("form", ["l1", "tanh"])
def test_the_bounded_forms_resist_a_skewed_tail(form):
    rows = np.random.default_rng(0).normal(size=(400, 3)) * [20, 0.5, 0.5]
    rows[::10, 2] += 30

    def lift(form):
        return np.median(ToPoE(shape=(1, 3), form=form, stop="full", random_state=0).fit(rows).weights_[:, 2])

    assert lift(form) < 0.7 * lift("squared")


@pytest.mark.parametrize("method", LATENT)
def test_wild_rows_leave_the_sheet_alone_and_are_counted_in_plain_sight(method):
    clean, spoiled = (method((8, 8), random_state=0).fit(rows) for rows in (X, [*X, [9999, 0], [0, -999]]))
    errors = [cdist(X, fitted.weights_).min(axis=1).mean() for fitted in (clean, spoiled)]
    assert errors[1] == pytest.approx(errors[0], rel=0.05)
    assert "2 far-out rows" in spoiled.stop_reason_ and "far-out" not in clean.stop_reason_
    assert spoiled.dataloads_.sum() == len(X) + 2
