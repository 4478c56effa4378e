import os

import pandas as pd
import pytest
from sklearn.datasets import make_blobs

from topoviz.analysis import Settings, analyse
from topoviz.web import config
from topoviz.web.jobs import backend
from topoviz.web.storage import Workspace


def use_home(patch, folder, **settings):
    for name in [name for name in os.environ if name.startswith("TOPOVIZ_")]:
        patch.delenv(name)
    for name, value in {"HOME": folder, **settings}.items():
        patch.setenv(f"TOPOVIZ_{name}", str(value))
    patch.setattr(backend, "monitor", backend.QueueMonitor())
    config.prepare()


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home whose queue nobody serves."""
    use_home(monkeypatch, tmp_path / "home")
    monkeypatch.setattr(backend, "wake", lambda: None)
    return config.home()


@pytest.fixture
def ann():
    return Workspace("a" * 24)


@pytest.fixture
def bob():
    return Workspace("b" * 24)


@pytest.fixture(scope="session")
def analysis():
    rows, _ = make_blobs(90, centers=[(0, 0), (12, 12)], random_state=0)
    table = pd.DataFrame(rows, columns=["confidential-x", "confidential-y"])
    return analyse(table, Settings(shape=(4, 4)))
