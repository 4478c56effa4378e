import numpy as np
import pytest

from topoviz import KMER, SOM, BatchSOM, ConvexSOM, ModeFinder
from topoviz.errors import InputError
from topoviz.synthetic import mixture, true_peaks
from topoviz.training import udl
from topoviz.training.history import Run, equiprobable_sd
from topoviz.training.schedule import Schedule

SCHEDULE = Schedule(40, start_range=7)


def monitor(curve):
    """The plan and each run's points, for a made-up SD that depends on progress and the run's number."""
    runs = []

    def train(points):
        runs.append(points)
        return Run("monitoring", None, list(curve(points, len(runs))))

    return udl.monitor(train, SCHEDULE), runs


@pytest.mark.parametrize(
    ("progress", "sd", "knee"),
    [
        ([0, 0.5, 1], [30, 5, 5], 0.4),
        ([0, 0.2, 0.7, 1], [30, 30, 5, 5], 0.6),  # starts flat
        ([0, 0.2, 0.7, 1], [6, 30, 5, 5], 0.6),  # rises first, from below the knee's level
        ([0, 0.1, 0.4, 0.7, 1], [30, 20, 20, 5, 5], 0.6),  # pauses on a shoulder
    ],
)
def test_the_stop_is_the_knee(progress, sd, knee):
    plan, runs = monitor(lambda points, _: np.interp(points, progress, sd))
    assert plan.points[plan.stop] == pytest.approx(knee, abs=0.01)
    assert plan.points[-1] == 1
    assert "after 2 monitoring runs" in plan.reason
    # Equation 1: the second run is twice as long as the way to the stop, and ends at 0.9 of its range.
    assert SCHEDULE.range_at(runs[1][-1]) == pytest.approx(0.9 * SCHEDULE.range_at(knee), rel=0.03)
    assert len(runs[1]) == pytest.approx(2 * knee * 40, abs=3)


def test_a_drifting_stop_hits_the_cap_and_says_so():
    plan, runs = monitor(lambda points, run: np.interp(points, [0, 1 - 0.15 * run], [30, 5]))
    assert len(runs) == udl.MAX_RUNS
    assert "cap" in plan.reason


def test_a_curve_that_never_falls_says_so():
    assert "never grew more even" in monitor(lambda points, _: 5 + points)[0].reason


def test_the_window_runs_from_the_knee_to_where_the_curve_is_flat():
    plan, _ = monitor(lambda points, _: 5 + 25 * np.exp(-8 * points))
    assert plan.window[0] == plan.stop
    assert plan.points[plan.window[-1]] == pytest.approx(np.log(100) / 8, abs=0.03)


@pytest.mark.parametrize(
    ("sd", "words"),
    [
        ([30, 5, 5, 5], "levelled off"),
        ([10, 10, 9.8, 9.8], "no more even"),
        ([5, 10, 12, 14], "no more even"),
        ([10, 13, 9.5, 9.5], "no more even"),  # only comes down from a bump
        ([30, 10, 10, 25], "less even again"),
    ],
)
def test_the_reason_of_a_map_without_a_range_is_true_of_its_curve(sd, words):
    def train(points):
        return Run("monitoring", None, list(np.interp(points, [0, 0.3, 0.6, 1], sd)))

    plan = udl.monitor(train, Schedule(50, unfolding=0.2))
    assert words in plan.reason
    assert bool(plan.window) == (words != "no more even")


def test_the_reference_is_the_sd_of_equally_likely_counts():
    counts = np.random.default_rng(0).multinomial(2000, np.full(196, 1 / 196), size=400)
    assert equiprobable_sd(2000, 196) == pytest.approx(counts.std(), rel=0.01)


@pytest.mark.parametrize("method", [BatchSOM, KMER, SOM, ConvexSOM])
def test_udl_finds_the_modes_that_full_training_buries(method):
    data = mixture("2M-10D", seed=3)
    stopped, full = (ModeFinder(method(stop=stop), random_state=0).fit(data.rows) for stop in ("udl", "full"))
    assert true_peaks(stopped.map_.weights_[stopped.peaks_], data.centres).sum() == 2
    assert len(stopped.peaks_) <= 3
    assert len(full.peaks_) >= 10
    phases = [run.phase for run in stopped.map_.history_.runs]
    assert (phases[0], set(phases[1:-1]), phases[-1]) == ("ordering", {"monitoring"}, "final")


@pytest.mark.parametrize("epochs", [1, 7])
def test_full_training_runs_exactly_its_epochs_to_the_end(epochs):
    seen = []
    fitted = BatchSOM(stop="full", epochs=epochs).fit(mixture("3M-2D").rows, observer=seen.append)
    (run,) = fitted.history_.runs
    assert len(seen) == len(run.dataload_sd) == epochs
    assert run.ranges[-1] == pytest.approx(0.25)
    assert run.dataload_sd[-1] == pytest.approx(fitted.dataloads_.std())
    np.testing.assert_array_equal(seen[-1].net()[1], fitted.weights_)


@pytest.mark.parametrize("method", [SOM, KMER])
def test_the_timeline_replays_the_result_and_any_frame_can_be_fitted(method):
    X = mixture("3M-2D", n_rows=400).rows
    fitted = method(random_state=0).fit(X)
    frames = list(fitted.timeline(X))
    np.testing.assert_array_equal(frames[fitted.stop_frame_].weights_, fitted.weights_)
    last = method(stop=len(frames) - 1, random_state=0).fit(X)
    np.testing.assert_array_equal(frames[-1].weights_, last.weights_)
    np.testing.assert_array_equal(frames[-1].dataloads_, last.dataloads_)
    with pytest.raises(InputError, match="frames 0 to"):
        method(stop=len(frames), random_state=0).fit(X)


def test_a_large_table_is_monitored_on_a_sample_and_counted_whole():
    X = mixture("3M-2D", n_rows=120_000).rows
    fitted = BatchSOM((8, 8), random_state=0).fit(X)
    assert "sample of 10,000 rows" in fitted.stop_reason_
    np.testing.assert_array_equal(fitted.dataloads_, np.bincount(fitted.predict(X), minlength=64))


@pytest.mark.parametrize("method", [BatchSOM, SOM])
def test_a_wide_table_gives_the_map_of_the_narrow_one_that_it_hides(method):
    narrow = np.repeat(mixture("7M-5D", n_rows=60).rows, 2, axis=0)
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(500, 5)))[0].T
    seen = []
    plain = method((4, 4), stop="full", random_state=0).fit(narrow)
    wide = method((4, 4), stop="full", random_state=0).fit(narrow @ turn, observer=seen.append)
    np.testing.assert_array_equal(seen[-1].net()[1], wide.weights_)
    errors = [
        np.linalg.norm(X - fitted.weights_[fitted.predict(X)], axis=1).mean()
        for fitted, X in ((plain, narrow), (wide, narrow @ turn))
    ]
    assert errors[1] == pytest.approx(errors[0], rel=0.1)  # the two may start mirrored


def test_a_wild_row_is_reported():
    X = mixture("3M-2D", n_rows=300).rows
    X[5, 0] = 1e9
    fitted = BatchSOM(random_state=0).fit(X)
    assert "1 far-out row." in fitted.stop_reason_
    assert np.abs(fitted.weights_).max() < 20
