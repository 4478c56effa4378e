"""Files saved by earlier releases. They are never made anew: if one of these fails, mend the reader."""

import runpy
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from topoviz.analysis import Analysis, Model, Settings, Source
from topoviz.analysis.archive import reading_archive
from topoviz.analysis.headline import describe_training
from topoviz.analysis.model_format import unpack
from topoviz.datasets import DATASETS
from topoviz.export import FILES
from topoviz.figures.evidence_words import no_recurrence
from topoviz.tables import Choices, Preparation, read_table

SAVED = Path(__file__).parent / "saved" / "version-1"
PLACED = pd.read_csv(SAVED / "placed.csv")


@pytest.mark.parametrize("method", PLACED.model.unique())
def test_a_version_1_model_places_new_rows_as_it_did(method):
    model, expected = Model.open(SAVED / f"{method}.topoviz"), PLACED[PLACED.model == method]
    rows, _ = model.apply(read_table(SAVED / "new.csv", **model.read_options))
    assert rows.neuron.tolist() == expected.neuron.tolist()
    assert [model.group_names[group] for group in rows.group] == expected.name.tolist()
    found = np.column_stack([rows.position, rows.confidence, rows.outlier])
    np.testing.assert_allclose(found, expected[["x", "y", "confidence", "outlier"]], rtol=1e-3, atol=1e-3)


def test_a_version_1_run_opens_regroups_and_exports():
    analysis = Analysis.open(SAVED / "run")
    assert analysis.group_names == ["Group 1", "Tall", "Group 3"]
    assert analysis.group_sizes.tolist() == [120, 80, 50]
    assert no_recurrence(analysis.finder).startswith("Not measured")
    np.testing.assert_array_equal(analysis.regrouped(2).regrouped(3).rows.group, analysis.rows.group)
    files = {name: b"".join(file.blocks(analysis)) for name, file in FILES.items()}
    assert files["rows.csv"].splitlines()[1].startswith(b"T0-000,23.47,1968.0,-999.0,north,birch,")
    assert b"bounds='missing'" in files["reproduce.py"]
    assert b"2. Tall" in files["report.html"]


def test_a_version_1_stop_reason_is_parted_from_its_notes():
    told = "Stopped at range 1.5 after 2 monitoring runs. Training limited the pull of 1 far-out row."
    with reading_archive(SAVED / "som.topoviz", "som") as (manifest, arrays):
        fitted = unpack(manifest | {"stop_reason": told}, arrays)["finder"].map_
    assert fitted.stop_reason_ == told
    assert describe_training(fitted, 0) == told.replace("runs.", "runs; the map is well ordered.")


def test_version_1_settings_still_mean_no_automatic_step():
    analysis = Analysis.open(SAVED / "run")
    assert analysis.settings.choices.without == ("all",)
    again = Preparation.fit(analysis.table, analysis.settings.choices)
    np.testing.assert_allclose(again.transform(analysis.table).matrix, analysis.matrix, atol=1e-6)
    stored = {"roles": {}, "label": None, "scaling": "standard", "log": [], "weights": {}}
    assert Settings.from_dict({"choices": stored}).choices == Choices(without=("all",))
    assert Settings.from_dict(Settings().to_dict()) == Settings()


@pytest.mark.parametrize("bundled", [False, True])
def test_the_script_of_a_version_1_run_gives_the_groups_it_was_saved_with(tmp_path, monkeypatch, bundled):
    analysis = Analysis.open(SAVED / "run").with_group([0, 1], "Drawn")
    table = analysis.table
    source = Source("trees", "trees") if bundled else Source("trees.csv")
    analysis = replace(analysis, data=replace(analysis.data, source=source))
    monkeypatch.setitem(DATASETS, "trees", SimpleNamespace(load=lambda: table))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["reproduce.py", "model.topoviz"])
    table.to_csv("trees.csv", index=False)
    for name in ("model.topoviz", "reproduce.py"):
        Path(name).write_bytes(b"".join(FILES[name].blocks(analysis)))
    runpy.run_path("reproduce.py")
    again, saved = pd.read_csv("reproduced.csv"), analysis.to_frame()
    assert again.neuron.tolist() == saved.neuron.tolist()
    assert again.mode_name.tolist() == saved.mode_name.tolist()
