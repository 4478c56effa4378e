import pytest

from topoviz.maps.registry import METHODS


@pytest.fixture(params=METHODS)
def method(request):
    """Each kind of map in turn: its class."""
    return METHODS[request.param].estimator
