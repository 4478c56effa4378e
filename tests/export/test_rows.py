import csv
import io
import os

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.analysis.samples import FORMULA, LINK, analysed, trees
from topoviz.analysis import Settings, analyse
from topoviz.analysis.archive import write_blocks
from topoviz.export import FILES, write_rows
from topoviz.export.csv import csv_blocks
from topoviz.tables import RESULT_COLUMNS, read_file


def parsed(blocks, delimiter=","):
    return list(
        csv.reader(io.StringIO(b"".join(blocks).decode("utf-8-sig"), newline=""), delimiter=delimiter)
    )


def exported(path, text):
    path.write_text(text, encoding="utf-8")
    return b"".join(FILES["rows.csv"].blocks(analyse(read_file(path))))


@given(
    st.lists(
        st.tuples(
            st.floats(allow_nan=False),
            st.text("aé1=+-@,;\"'\t\r\n ", max_size=5),
            st.integers(-(2**63), 2**63 - 1),
        ),
        min_size=1,
        max_size=5,
    ),
    st.sampled_from(".,"),
)
def test_any_cells_come_back_as_they_were_or_behind_a_quote(rows, decimal):
    table = pd.DataFrame(rows, columns=["x", "text", "n"]).assign(again=lambda table: table.x)
    _, *lines = parsed(csv_blocks(table, decimal), ";" if decimal == "," else ",")
    for (x, text, n), cells in zip(rows, lines, strict=True):
        assert float(cells[0].replace(decimal, ".")) == float(cells[3].replace(decimal, ".")) == x
        assert int(cells[2]) == n
        assert cells[1] in (text, f"'{text}")
        assert not cells[1].lstrip().startswith(("=", "@"))


@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-1+1", "@SUM(1)", "\t=1", " =1", "-2-3", "+44-20-79", "-cmd|' /C x'!A0"]
)
def test_formulas_are_disarmed_in_cells_and_headers(text):
    assert parsed(csv_blocks(pd.DataFrame({text: [text]}))) == [[f"'{text}"], [f"'{text}"]]


@pytest.mark.parametrize(
    "text", ["-3.5", "+3", "-1,234.50", "-.5", "-2e-3", "-$4", "-12 %", "-3,5 €", "-", "a=b"]
)
def test_signed_numbers_are_left_alone(text):
    assert parsed(csv_blocks(pd.DataFrame({"x": [text]})))[1] == [text]


def test_blocks_follow_each_other_in_order(monkeypatch):
    monkeypatch.setattr("topoviz.export.csv._BLOCK_CELLS", 1)
    assert [line[0] for line in parsed(csv_blocks(trees()))[1:]] == trees().tag.tolist()


def test_every_row_is_exported_in_order_with_its_cells_as_written(tmp_path):
    table = trees().astype(str).drop(columns=[FORMULA, "site"])
    table["code"] = [f"{row % 7:04}" for row in range(250)]
    table["price"] = [f"${1000 + row % 9:,}.50" for row in range(250)]
    table["height.m"] = trees()["height.m"].map("{:.3f}".format)
    table.loc[5, ["height.m", LINK, "price"]] = ["NA", "", "n/a"]
    header, *lines = parsed([exported(tmp_path / "in.csv", table.to_csv(index=False))])

    assert header == [*table.columns, *RESULT_COLUMNS]
    assert [line[: table.shape[1]] for line in lines] == table.to_numpy().tolist()
    assert lines[5][table.shape[1] :] == [""] * len(RESULT_COLUMNS)
    assert lines[6][header.index("mode")].isdecimal()


def test_results_name_the_same_cell_as_the_views():
    analysis = analyse(trees(), Settings(shape=(3, 5))).renamed(0, "=big")
    rows = pd.read_csv(io.BytesIO(b"".join(FILES["rows.csv"].blocks(analysis))))
    np.testing.assert_array_equal(rows.neuron, analysis.map.predict(analysis.matrix))
    np.testing.assert_array_equal(rows.neuron, rows.map_row * 5 + rows.map_column)
    np.testing.assert_array_equal(rows[["map_x", "map_y"]], analysis.lattice.positions[rows.neuron])
    np.testing.assert_array_equal(rows["mode"], analysis.rows.group + 1)
    assert set(rows.mode_name[rows["mode"] == 1]) == {"'=big"}


def test_a_file_with_decimal_commas_is_exported_with_them(tmp_path):
    text = trees().to_csv(index=False, sep=";", decimal=",")
    rows = pd.read_csv(io.BytesIO(exported(tmp_path / "in.csv", text)), sep=";", decimal=",")
    assert rows["height.m"].tolist() == trees()["height.m"].tolist()
    assert rows.mode_confidence.between(0, 1).all()


def test_only_a_file_with_accents_gets_the_mark_that_excel_needs():
    assert b"".join(csv_blocks(pd.DataFrame({"x": ["e"]}))) == b"x\ne\n"
    assert b"".join(csv_blocks(pd.DataFrame({"x": ["é"]}))) == "x\né\n".encode("utf-8-sig")


@pytest.mark.parametrize("own", [{}, {"mode": ["bus", "car"] * 125, "neuron": "cortical"}])
def test_an_uploaded_export_is_neither_trained_on_nor_doubled(tmp_path, own):
    first = exported(tmp_path / "in.csv", trees().assign(**own).to_csv(index=False))
    assert exported(tmp_path / "again.csv", first.decode()) == first
    rows = pd.read_csv(io.BytesIO(first))
    assert rows.shape[1] == trees().shape[1] + len(own) + len(RESULT_COLUMNS)
    pd.testing.assert_frame_equal(rows[list(own)], trees().assign(**own)[list(own)])


def test_a_failed_export_leaves_the_earlier_file(tmp_path, monkeypatch):
    def full_disk(_):
        yield b"half"
        raise OSError("No space left on device")

    (tmp_path / "rows.csv").write_text("earlier")
    monkeypatch.setattr("topoviz.export.rows.analysed_rows", full_disk)
    with pytest.raises(OSError, match="No space"):
        write_rows(analysed(), tmp_path / "rows.csv")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("rows.csv", "earlier")]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_blocks(pipe, [b"a,", b"b"])
        assert reader.read() == b"a,b"
    assert pipe.is_fifo()


def test_weights_are_in_the_users_units():
    analysis, table = analysed(), trees()
    weights = pd.read_csv(io.BytesIO(b"".join(FILES["weights.csv"].blocks(analysis))))
    expected = analysis.map.weights_[:, 1] * table[FORMULA].std(ddof=0) + table[FORMULA].mean()
    np.testing.assert_allclose(weights[f"'{FORMULA}"], expected)
    assert weights.dataload.sum() == 250
