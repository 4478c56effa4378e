"""What every method offers: scikit-learn's conventions, the registry, the stops, and saving."""

import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from topoviz import GTM, KMER, BatchSOM, synthetic
from topoviz.errors import InputError
from topoviz.maps.base import STOPS
from topoviz.maps.kohonen.kohonen_map import KohonenMap
from topoviz.maps.registry import registered_method
from topoviz.training.loop import State

MIXTURE = synthetic.mixture("3M-2D", n_rows=150)
X = MIXTURE.rows


@pytest.mark.slow
def test_scikit_learns_checks_pass(method):
    check_estimator(method(), on_skip=None)


def test_positions_on_the_map_tell_classes_apart_in_a_pipeline(method):
    pipeline = make_pipeline(StandardScaler(), method(random_state=0), LogisticRegression())
    assert cross_val_score(pipeline, X, MIXTURE.labels, cv=2).mean() > 0.85


def test_the_registry_offers_every_setting_and_accepts_its_default(method):
    entry = registered_method(method)
    assert set(entry.defaults) == set(method().get_params()) - set(BatchSOM().get_params())
    entry.check(entry.defaults)


def test_each_setting_trains_at_its_extremes_and_is_refused_past_them(method):
    collapsed = set()
    for setting in registered_method(method).settings:
        with pytest.raises(InputError, match=setting.name):
            method(**{setting.name: -1}).fit(X)
        extremes = (False, True) if setting.kind is bool else setting.choices or (setting.low, setting.high)
        for value in extremes:
            try:
                fitted = method(**{setting.name: value}, random_state=0).fit(X)
            except InputError as error:
                assert "collapsed" in str(error)
                collapsed.add((setting.name, value))
            else:
                error = np.square(X - fitted.weights_[fitted.predict(X)]).mean()
                assert error < 0.25 * X.var(axis=0).mean(), (setting.name, value)
    # Only a prior that outweighs the rows should shrink a net to a point.
    assert collapsed == ({("alpha", 1e6)} if method is GTM else set())


def test_a_subclass_that_is_not_in_the_registry_fits():
    @dataclass(repr=False, eq=False)
    class GTM(KohonenMap):  # neither its name nor its parameter's is checked against the registry's
        alpha: float = -1.0

        def _epoch(self, frame, problem, step, rng):
            return State(frame.state.weights * abs(self.alpha))

    assert GTM(shape=(3, 3), stop="full", epochs=2).fit(X).weights_.shape == (9, 2)


def test_a_subclass_of_a_method_keeps_its_checks():
    class Mine(KMER):
        pass

    with pytest.raises(InputError, match="rho must be"):
        Mine(rho=0).fit(X)


def test_the_registry_imports_nothing_heavy():
    code = "import sys, topoviz.maps.registry; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("stop", STOPS)
def test_every_stop_is_a_frame_of_the_timeline(method, stop):
    fitted = method(stop=stop, random_state=0).fit(X)
    assert np.array_equal(list(fitted.timeline(X))[fitted.stop_frame_].weights_, fitted.weights_)
    assert fitted.stop_reason_.endswith(".")


@pytest.mark.parametrize("epochs", [1, 7])
def test_a_full_training_takes_exactly_its_epochs(method, epochs):
    nets = []
    fitted = method(stop="full", epochs=epochs).fit(X, observer=lambda event: nets.append(event.net()[1]))
    assert len(nets) == epochs
    assert np.array_equal(nets[-1], fitted.weights_)


def test_a_restored_map_answers_as_the_fitted_one(method):
    fitted = method(random_state=0).fit(X)
    restored = method().restore(fitted.fitted_arrays(), fitted.history_, fitted.plan_.reason)
    assert np.array_equal(restored.transform(X), fitted.transform(X))
    assert np.array_equal(restored.mixture(X, "fixed").sds, fitted.mixture(X, "fixed").sds)
