import io
import json
import pickle
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.analysis.samples import FORMULA, analysed, trees
from topoviz.analysis import Model
from topoviz.analysis.archive import VERSION
from topoviz.errors import InputError
from topoviz.maps.registry import METHODS


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("models") / "mine.topoviz"


def members():
    with zipfile.ZipFile(io.BytesIO(analysed().renamed(0, "Plain").model.to_bytes())) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewritten(path, changes):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members() | changes).items():
            if content is not None:
                archive.writestr(name, content)
    return path


def manifest_with(**changes):
    return {"manifest.json": json.dumps(json.loads(members()["manifest.json"]) | changes)}


def as_npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_model_places_the_training_rows_as_the_run_did(path, method):
    analysis = analysed(method).renamed(1, "Tall")
    analysis.model.save(path)
    model = Model.open(path)
    np.testing.assert_equal(vars(model.apply(trees())[0]), vars(analysis.rows))
    assert model.group_names == analysis.group_names


def test_a_training_row_alone_and_in_other_column_order_gets_its_own_neuron():
    analysis, table = analysed(), trees()
    for row in (0, 100, 249):
        for alone in (table.iloc[[row]], table.iloc[[row], ::-1]):
            placed, _ = analysis.model.apply(alone)
            assert (placed.neuron[0], placed.group[0]) == (
                analysis.rows.neuron[row],
                analysis.rows.group[row],
            )


def test_an_absent_column_is_named():
    with pytest.raises(InputError, match=r"height\.m"):
        analysed().model.apply(trees().drop(columns="height.m"))


def test_new_rows_that_are_unlike_the_old_are_flagged():
    new = trees(1)
    assert analysed().model.apply(new)[0].fits.mean() > 0.97
    assert not analysed().model.apply(new.assign(**{FORMULA: 9000}))[0].fits.any()


def test_gaps_in_new_rows_are_counted():
    new = trees(1)
    new.iloc[0, 1:4] = new.iloc[1, 3] = np.nan
    placed, notices = analysed().model.apply(new)
    assert placed.index[0] == 1
    assert np.isfinite([placed.outlier, placed.confidence]).all()
    assert len(notices) == 2
    with pytest.raises(InputError, match="No row has a value"):
        analysed().model.apply(new[:1])


def test_a_model_holds_no_row_names():
    assert not any(b"T0-0" in content for content in members().values())


def test_a_newer_model_is_refused_by_name(path):
    with pytest.raises(InputError, match=r"“mine\.topoviz” was saved by a newer topoviz"):
        Model.open(rewritten(path, manifest_with(version=VERSION + 1, settings="anything")))


@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n", pickle.dumps({"weights": 1})])
def test_another_kind_of_file_is_refused_by_name(path, content):
    path.write_bytes(content)
    with pytest.raises(InputError, match=r"“mine\.topoviz” is not a topoviz model"):
        Model.open(path)


@given(st.floats(0.001, 0.999), st.booleans())
def test_a_cut_or_changed_file_is_refused_or_unharmed(path, where, cut):
    whole = bytearray(analysed().model.to_bytes())
    at = int(where * len(whole))
    whole[at] ^= 0xFF
    path.write_bytes(whole[:at] if cut else whole)
    try:
        model = Model.open(path)
    except InputError as error:
        assert "“mine.topoviz”" in str(error)
    else:  # the byte was one of zip's own, such as a date
        np.testing.assert_equal(vars(model.apply(trees())[0]), vars(analysed().rows))


def test_every_array_is_checked(path):
    """The searches are compiled and trust their arrays, so none may be absent, misshapen or out of range."""
    for name, content in members().items():
        if name.endswith(".npy"):
            array = np.load(io.BytesIO(content))
            wrong = [array[None], np.full(array.shape, np.nan), np.array([None])]
            if array.dtype.kind == "i":
                wrong.append(array - 10**12)
            for replacement in [None, content[:-1], *map(as_npy, wrong)]:
                with pytest.raises(InputError, match=r"“mine\.topoviz” is damaged"):
                    Model.open(rewritten(path, {name: replacement}))


def test_every_entry_of_the_manifest_is_checked(path):
    for key in set(json.loads(members()["manifest.json"])) - {"format"}:
        for wrong in (None, [[]], {"x": 1}):
            with pytest.raises(InputError, match=r"“mine\.topoviz” is damaged"):
                Model.open(rewritten(path, manifest_with(**{key: wrong})))
