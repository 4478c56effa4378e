import numpy as np
import pytest
from scipy.spatial.distance import cdist

from topoviz import BatchSOM, synthetic
from topoviz.geometry.lattice import Lattice
from topoviz.geometry.mixture import RHO
from topoviz.quality import assess
from topoviz.training import rules
from topoviz.training.loop import Problem, State
from topoviz.training.schedule import Schedule, evenly


def test_overlap_variability_matches_its_definition():
    rng = np.random.default_rng(0)
    rows, weights = rng.normal(size=(200, 3)), rng.normal(size=(20, 3))
    distances = cdist(rows, weights)
    active = (distances <= np.sort(distances, axis=0)[round(RHO * 200 / 20) - 1]).sum(axis=1)
    found = rules.overlap_variability(State(weights), Problem(rows, Lattice((4, 5)), 0), rows[:0])
    assert found == pytest.approx(active.std() / active.mean())


def test_the_kaski_lagus_rule_stops_where_that_error_is_least():
    X = synthetic.mixture("2M-10D", n_rows=400).rows
    fitted = BatchSOM(stop="kaski-lagus", random_state=0).fit(X)
    errors = [assess(X, frame.weights_, frame.lattice_).kaski_lagus for frame in fitted.timeline(X)]
    assert 0 < fitted.stop_frame_ == np.argmin(errors) < len(errors) - 1
    assert "Kaski-Lagus" in fitted.stop_reason_


def test_held_out_rows_stop_a_map_that_would_learn_its_rows_by_heart():
    X, fresh = np.split(synthetic.mixture("2M-10D", n_rows=600).rows, [150])
    stopped, full = (BatchSOM((10, 10), stop=stop, random_state=0).fit(X) for stop in ("heldout", "full"))
    assert stopped.mixture(X).log_density(X).mean() < full.mixture(X).log_density(X).mean()
    assert stopped.mixture(X).log_density(fresh).mean() > full.mixture(X).log_density(fresh).mean() + 1


def test_the_split_shares_no_row():
    training, held_out = rules.split(50, seed=3)
    assert len(held_out) == 10 and sorted([*training, *held_out]) == list(range(50))


def test_no_rule_stops_a_net_that_is_still_unfolding():
    assert rules.best_epoch([0, 1, 5, 4, 6], evenly(5), Schedule(5, unfolding=0.4)) == 3
