import runpy

import numpy as np
import pandas as pd
import pytest

from topoviz import analyse
from topoviz.analysis.samples import Samples
from topoviz.cli import main
from topoviz.errors import InputError
from topoviz.tables import read_file
from topoviz.tables.reading.several import write_bundle


def sample(n_high, seed):
    rows = np.random.default_rng(seed).normal(size=(200, 2)).round(3)
    rows[:n_high] += 12
    return pd.DataFrame(rows.round(3), columns=["x", "y"])


@pytest.fixture
def files(tmp_path):
    sample(40, 0).to_csv(tmp_path / "well.csv", index=False)
    sample(120, 1)[["y", "x"]].to_csv(tmp_path / "ill.csv", index=False, sep=";", decimal=",")
    return [tmp_path / "well.csv", tmp_path / "ill.csv"]


def test_files_of_different_layouts_are_one_table(files, tmp_path):
    table = read_file(files).table
    assert table.columns.tolist() == ["file", "x", "y"]
    assert table.file.tolist() == ["well.csv"] * 200 + ["ill.csv"] * 200
    np.testing.assert_allclose(table.x[200:], sample(120, 1).x)
    with (tmp_path / "bundle").open("wb") as target:
        write_bundle(target, [(path.name, path) for path in files])
    pd.testing.assert_frame_equal(read_file(tmp_path / "bundle").table, table)


def test_the_file_that_differs_is_named(files):
    sample(0, 0).rename(columns={"y": "z"}).to_csv(files[1], index=False)
    with pytest.raises(InputError, match=r"Unlike “well\.csv”, “ill\.csv” lacks “y”"):
        read_file(files)
    with pytest.raises(InputError, match="named twice"):
        read_file([files[0], files[0]])


def test_files_of_one_name_and_a_column_called_file_are_kept_apart(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        sample(0, 0).assign(file="own").to_csv(tmp_path / folder / "run.csv", index=False)
    table = read_file([tmp_path / folder / "run.csv" for folder in "ab"]).table
    assert table["file (2)"].unique().tolist() == ["a/run.csv", "b/run.csv"] and (table.file == "own").all()


def test_each_levels_shares_and_loads_are_those_of_its_rows(files):
    analysis = analyse(files)
    rows, samples = analysis.to_frame(), Samples.of(analysis, "file")
    assert analysis.samples("file").share_of_level.tolist() == [0.4, 0.6, 0.8, 0.2]
    expected = pd.crosstab(rows.file, rows.neuron).reindex(columns=range(analysis.lattice.size), fill_value=0)
    np.testing.assert_array_equal(samples.loads, expected)


def test_the_command_line_takes_several_files_and_its_script_repeats_the_run(files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    main(["fit", *map(str, files), "--out", "out", "--quiet"])
    assert pd.read_csv("out/samples.csv").rows.tolist() == [80, 120, 160, 40]
    assert "Side by side" in (tmp_path / "out/report.html").read_text("utf-8")
    monkeypatch.setattr("sys.argv", ["reproduce.py"])
    runpy.run_path("out/reproduce.py")
    pd.testing.assert_frame_equal(pd.read_csv("reproduced.csv"), pd.read_csv("out/rows.csv"))
    main(["apply", "out/model.topoviz", *map(str, files), "--out", "new.csv", "--report", "new.html"])
    assert pd.read_csv("new.csv")["mode"].equals(pd.read_csv("out/rows.csv")["mode"])
    assert "Against the training rows" in (tmp_path / "new.html").read_text("utf-8")
