import numpy as np
import pandas as pd
import pytest

from topoviz import analyse
from topoviz.analysis import Model
from topoviz.analysis.applied import Applied, read_for
from topoviz.errors import InputError
from topoviz.tables import Reading, ReadOptions, read_file
from topoviz.tables.renamed import under_old_names


def patients(n=400, seed=0, tall=0.25):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "height": np.where(np.arange(n) < tall * n, 190, 160) + rng.normal(0, 3, n).round(1),
            "mass": rng.normal(70, 6, n).round(1),
            "warmth": rng.normal(37, 0.4, n).round(1),
            "income": rng.lognormal(10, 0.9, n).round(),
        }
    )


def applied(model, table):
    return Applied.of(model, Reading(table, pd.DataFrame(), ReadOptions()))


@pytest.fixture(scope="module")
def analysis():
    return analyse(patients())


def test_new_shares_stand_against_those_of_training_through_edits_and_saving(analysis, tmp_path):
    new = applied(analysis.model, patients(seed=1, tall=0.5))
    assert (new.group_sizes.tolist(), new.training_shares.tolist()) == ([200, 200], [0.75, 0.25])
    for edited in (analysis.regrouped(3), analysis.segmented(4), analysis.segmented(4).merged(0, 1).undone()):
        edited.model.save(tmp_path / "model")
        assert Model.open(tmp_path / "model").training_sizes.tolist() == edited.group_sizes.tolist()


def test_only_the_columns_that_shifted_are_listed(analysis):
    new = patients(seed=1)
    assert applied(analysis.model, new).shifts == []
    shifted = applied(analysis.model, new.assign(mass=new.mass + 12))
    (shift,) = shifted.shifts
    assert shift.feature == 1 and shift.sds == pytest.approx(2, abs=0.25)
    assert shifted.notices == ()


@pytest.mark.parametrize("n", [3, 200])
@pytest.mark.parametrize(
    ("column", "factor", "offset", "words"),
    [
        ("mass", 1000, 0, "1,000 times larger"),
        ("mass", 2.20462, 0, "pounds and kilograms"),
        ("height", 0.01, 0, "100 times smaller"),
        ("warmth", 1.8, 32, "°F and °C"),
        ("income", 1000, 0, "1,000 times larger"),
    ],
)
def test_a_column_in_other_units_is_pointed_out(analysis, n, column, factor, offset, words):
    new = patients(n, seed=1)
    (notice,) = analysis.model.apply(new.assign(**{column: new[column] * factor + offset}))[1]
    assert notice.startswith(f"“{column}” may be in other units") and words in notice


def test_a_model_reads_the_encoding_that_it_was_trained_on_and_unicode_too(tmp_path):
    table = patients().set_axis(["рост", "масса", "тепло", "доход"], axis=1)
    table.to_csv(tmp_path / "old.csv", index=False, encoding="cp1251")
    table.to_csv(tmp_path / "new.csv", index=False)
    model = analyse(tmp_path / "old.csv", encoding="cp1251").model
    for name in ("old.csv", "new.csv"):
        assert read_file(tmp_path / name, **model.read_options).table.columns[0] == "рост"


def test_a_model_takes_its_own_sheet_if_the_workbook_has_it(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        patients(seed=1).to_excel(book, sheet_name="north", index=False)
        patients().to_excel(book, sheet_name="south", index=False)
    patients().to_excel(tmp_path / "other.xlsx", sheet_name="west", index=False)
    model = analyse(tmp_path / "book.xlsx", sheet="south").model
    assert read_for(model, tmp_path / "book.xlsx").options.sheet == "south"
    assert read_for(model, tmp_path / "book.xlsx", sheet="north").options.sheet == "north"
    assert read_for(model, tmp_path / "other.xlsx").options.sheet == "west"


def test_the_training_files_layout_is_tried_when_the_guess_loses_the_names(tmp_path):
    patients().set_axis([170, 70, 37, 20000], axis=1).to_csv(tmp_path / "bands.csv", index=False)
    model = analyse(tmp_path / "bands.csv", header_rows=1).model
    assert len(read_for(model, tmp_path / "bands.csv").table) == 400


def test_columns_whose_names_version_1_lost_are_matched_by_position():
    table = pd.DataFrame({"x": [1.0], "y": [2.0], "kind": ["a b"]})
    known = ["column 1", "column 2", "column 3"]
    matched = under_old_names(table, known, {"column 3": ["'a b'"]})
    assert matched.to_dict("list") == {"column 1": [1.0], "column 2": [2.0], "column 3": ["'a b'"]}
    assert list(under_old_names(table, ["C#x", "C#y", "cD#kind"], {})) == ["C#x", "C#y", "cD#kind"]
    assert list(under_old_names(table.iloc[:, 1:], known, {})) == ["y", "kind"]


def test_todays_models_never_match_by_position(tmp_path):
    patients().to_csv(tmp_path / "bare.csv", index=False, header=False)
    with pytest.raises(InputError, match="which this table lacks"):
        analyse(tmp_path / "bare.csv").model.apply(patients())
