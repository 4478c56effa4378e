"""The public estimators and functions document every parameter, and their examples run."""

import doctest
import inspect
import re
from fractions import Fraction
from importlib import import_module
from pathlib import Path

import pytest

import topoviz
from topoviz import synthetic

PACKAGE = Path(topoviz.__file__).parent
WITH_EXAMPLES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
    for path in sorted(PACKAGE.rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]
PUBLIC = {name: getattr(topoviz, name) for name in topoviz.__all__}
ESTIMATORS = [name for name, public in PUBLIC.items() if hasattr(public, "fit")]


def section(public, title):
    """{name: the rest of its first line} for the entries under a numpydoc heading."""
    found = re.search(rf"^{title}\n-+\n(.*?)(?=^\w[\w ]*\n-+$|\Z)", inspect.getdoc(public), re.M | re.S)
    assert found, f"{public.__name__} has no {title} section"
    entries = re.findall(r"^([\w*][\w*, ]*?)(?: : (.*))?$", found[1], re.M)
    return {name.strip(" *"): rest for names, rest in entries for name in names.split(",")}


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_examples_run(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testmod(import_module(module), optionflags=doctest.NORMALIZE_WHITESPACE)
    assert attempted and not failed


@pytest.mark.parametrize("name", PUBLIC)
def test_there_is_an_example_and_every_parameter_has_its_real_default(name):
    assert ">>> " in PUBLIC[name].__doc__
    documented = section(PUBLIC[name], "Parameters")
    for parameter in inspect.signature(PUBLIC[name]).parameters.values():
        if parameter.kind is parameter.VAR_KEYWORD:
            continue
        told = documented[parameter.name].partition("default=")[2]
        if isinstance(parameter.default, float):
            assert float(Fraction(told)) == parameter.default
        elif parameter.default is not parameter.empty:
            assert told.replace('"', "'") == repr(parameter.default), parameter.name


@pytest.mark.parametrize("name", ESTIMATORS)
def test_every_documented_attribute_exists(name):
    fitted = PUBLIC[name](random_state=0).fit(synthetic.mixture("3M-2D", n_rows=90).rows)
    attributes = set(section(PUBLIC[name], "Attributes")) - {"feature_names_in_"}
    assert attributes and not attributes - set(dir(fitted))
