from dataclasses import replace
from urllib.parse import parse_qsl

import pytest

from topoviz.analysis import Settings, Source, analyse
from topoviz.datasets import DATASETS
from topoviz.errors import InputError
from topoviz.web.pages.explore.links import link_query, linked_settings

IRIS = DATASETS["iris"]


@pytest.mark.parametrize(
    "settings",
    [
        Settings("batch-som", choices=IRIS.choices),
        Settings("kmer", {"rho": 1.5}, (4, 6), "hex", "full", 9, 3, 77, "fixed", "weights", 1, IRIS.choices),
        Settings("som", choices=replace(IRIS.choices, scaling="range", roles={"petal width (cm)": "ignore"})),
    ],
)
def test_a_link_gives_back_every_setting(settings):
    analysis = analyse(IRIS.load(), settings, source=Source("Iris", "iris"))
    assert linked_settings(dict(parse_qsl(link_query(analysis)))) == analysis.settings


def test_a_persons_own_table_has_no_link():
    assert link_query(analyse(IRIS.load(), source=Source("iris"))) is None


@pytest.mark.parametrize(
    "query",
    [
        "data=mine",
        "data=iris&method=x",
        "data=iris&seed=-1",
        "data=iris&shape=big",
        "data=iris&choices=3",
        "data=iris&options=3",
        "data=iris&epochs=100000",
    ],
)
def test_a_broken_link_is_refused_in_words(query):
    with pytest.raises(InputError):
        linked_settings(dict(parse_qsl(query)))
