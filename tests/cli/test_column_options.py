import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from topoviz.analysis import Model
from topoviz.cli import main
from topoviz.cli.column_options import choices_from
from topoviz.cli.parser import build_parser
from topoviz.export.remedies import remedy
from topoviz.tables import Choices, Preparation

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "height in m": np.r_[172, RNG.normal(1.7, 0.1, 199)],
        "spend": RNG.lognormal(4, 1.3, 200),
        "owner's pulse": np.r_[np.zeros(12), RNG.normal(70, 8, 188)],
        "Q1": RNG.choice(["Never", "Sometimes", "Always"], 200),
        "size": RNG.choice(["S", "M", "L"], 200),
        "signup": RNG.integers(1.6e9, 1.7e9, 200),
    }
)


def parsed(options):
    return choices_from(build_parser().parse_args(["fit", "a.csv", "--out", "b", *shlex.split(options)]))


def test_each_notes_options_make_its_change():
    counts = pd.DataFrame(RNG.poisson(np.outer(RNG.uniform(20, 200, 50), range(1, 7)))).add_prefix("g")
    notes = [*Preparation.fit(TABLE).notices, *Preparation.fit(counts).notices]
    assert len(notes) == 7
    for note in notes:
        assert parsed(remedy(note)) == Choices().changed(note.change)


@pytest.mark.slow
def test_the_preparation_is_told_and_holds_in_the_model_and_the_script(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("a.csv", index=False)
    assert (
        main(
            shlex.split("fit a.csv --out out --order 'S < M < L' size --transform rank signup --train signup")
        )
        == 0
    )
    told, report = capsys.readouterr().err, (tmp_path / "out/report.html").read_text("utf-8")
    assert "Question: 0 is used as a number" in told
    assert "Don't transform: --without skew" in told
    assert '<p class="question">0 is used as a number' in report
    assert list(Model.open("out/model.topoviz").preparation.orders) == ["Q1", "size"]

    assert main(["apply", "out/model.topoviz", "a.csv", "--out", "placed.csv"]) == 0
    subprocess.run([sys.executable, "out/reproduce.py"], check=True)
    rows = pd.read_csv("out/rows.csv")
    assert rows["fits_map"][0] == "no"
    for name in ("placed.csv", "reproduced.csv"):
        pd.testing.assert_frame_equal(pd.read_csv(name), rows)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--transform cube", "transform must be"),
        ("--without thought", "without must be"),
        ("--order 'a < a' Q1", "each named once"),
        ("--order a Q1", "two or more answers"),
        ("--order 'a < b'", "and then columns"),
        ("--missing-in none spend", "valid number"),
    ],
)
def test_a_slip_is_refused_before_the_file_is_read(options, cause, capsys, tmp_path):
    assert main(["fit", "absent.csv", "--out", str(tmp_path), *shlex.split(options)]) == 1
    assert cause in capsys.readouterr().err
