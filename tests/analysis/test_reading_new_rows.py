"""A model reads new rows as it read its training file, and refuses to open when damaged."""

import os
from pathlib import Path

import numpy as np
import pytest

from support.mutations import damaged
from support.sample_files import ORANGE
from topoviz.analysis import Model, analyse
from topoviz.errors import InputError
from topoviz.export import placed_rows
from topoviz.tables import Preparation, read_file, read_table

SAVED = Path(__file__).parent / "saved" / "version-1"


def test_new_rows_get_the_training_file_s_guesses_and_keep_their_spelling(tmp_path):
    rows = [f"{1950 + at},{at + 1}{'kM'[at % 2]}" for at in range(30)]
    (path := tmp_path / "table").write_text("\n".join(["built,sales", "<1950,5k", *rows]))
    analyse(read_file(path)).model.save(tmp_path / "model")
    model = Model.open(tmp_path / "model")
    path.write_text("built,sales\n<1950,2M\n<1950,3M\n")
    reading = read_file(path, **model.read_options)
    assert reading.table.to_numpy().tolist() == [[1950, 2e6], [1950, 3e6]]
    assert b"\n<1950,2M," in b"".join(placed_rows(reading, model, model.apply(reading.table)[0]))


def test_a_level_that_looks_like_a_bound_stays_a_level_in_new_rows(tmp_path):
    (path := tmp_path / "table").write_text("pay,job\n" + "<=50K,a\n>50K,b\n>50K,a\n<=50K,c\n" * 8)
    options = analyse(read_file(path)).model.read_options
    path.write_text("pay,job\n>50K,a\n>50K,b\n")
    assert read_table(path, header_rows=1, **options)["pay"].tolist() == [">50K"] * 2


def test_for_a_version_1_model_a_bound_is_missing_and_k_is_a_unit(tmp_path):
    (path := tmp_path / "table").write_text("a,b\n<0.5,3k\n2,4k\n3,5k\n4,6k\n")
    Model.open(SAVED / "som.topoviz").save(tmp_path / "again")
    for model in (Model.open(SAVED / "som.topoviz"), Model.open(tmp_path / "again")):
        table = read_file(path, **model.read_options | {"kinds": {}}).table
        np.testing.assert_array_equal(table, [[np.nan, 3], [2, 4], [3, 5], [4, 6]])


def test_the_roles_that_a_format_declares_reach_the_preparation(tmp_path):
    (path := tmp_path / "table").write_text(ORANGE)
    preparation = Preparation.fit(read_file(path).table)
    assert (preparation.columns("train"), preparation.label) == (["a"], "sick")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("method", ["som", "gtm"])
@pytest.mark.parametrize("saved_again", [False, True])
def test_a_damaged_model_works_or_is_refused(tmp_path, method, saved_again):
    source, path = SAVED / f"{method}.topoviz", tmp_path / "model"
    content = Model.open(source).to_bytes() if saved_again else source.read_bytes()
    table, refused = read_file(SAVED / "new.csv").table, 0
    for seed in range(n_copies := int(os.environ.get("MUTATIONS", 100))):
        path.write_bytes(damaged(content, seed))
        try:
            Model.open(path).apply(table)
        except InputError:
            refused += 1
    assert refused > n_copies / 2
