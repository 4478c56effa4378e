"""Where a wrong guess would be a silent misread: headers, last rows, kinds of column, separators."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from topoviz.errors import InputError
from topoviz.tables.reading import column_types

NUMBERS = "5.1,3.5,1.4\n4.9,3.0,1.7\n4.7,3.2,1.3\n6.4,2.9,4.5\n"


def named(numbers, *names):
    return "".join(f"{name},{line}\n" for name, line in zip(names, numbers.splitlines(), strict=True))


@pytest.mark.parametrize(
    "content",
    [
        NUMBERS,
        NUMBERS.replace(",", " "),
        named(NUMBERS, "ash", "birch", "cedar", "elm"),
        "1,2,3\n" + "9,4,7\n3,3,1\n2,8,5\n",
        "?,,1.5\n" + NUMBERS[12:],
        "red,big\nblue,big\nred,small\nblue,small\n",
        "1999,2001\n2003,2010\n1980,1990\n1975,2000\n",
        "0\n1\n2\n10\n",
        NUMBERS.replace("3.5", "oops"),
        "#ff0000,1,2\n#00ff00,3,4\n#0000ff,5,7\n#000000,1,1\n",
    ],
)
def test_a_first_row_of_data_is_not_taken_for_names(read, content):
    table = read(content).table
    assert len(table) == 4
    assert table.columns[0] == "column 1"


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("0,1,2\n" + NUMBERS, ["0", "1", "2"]),
        ("2019,2020,2021\n" + NUMBERS, ["2019", "2020", "2021"]),
        ("0,15min,1h\n" + NUMBERS, ["0", "15min", "1h"]),
        ("tree,2019,2020,2021\n" + named(NUMBERS, *"abcd"), ["tree", "2019", "2020", "2021"]),
        ("tree,400,450,500\n" + named(NUMBERS, *"abcd"), ["tree", "400", "450", "500"]),
        (",400,450,500\n" + named(NUMBERS, *"abcd"), ["row", "400", "450", "500"]),
        ("#,a,b,c\n" + named(NUMBERS, *"1234"), ["#", "a", "b", "c"]),
        ("a,b,c\n" + named(NUMBERS, *"1234"), ["row", "a", "b", "c"]),
        ("a,a,\n" + NUMBERS, ["a", "a (2)", "column 3"]),
        ("a,a,b\nlow,high,low\n" + NUMBERS, ["a low", "a high", "b"]),
        ("rain,rain,sun\n2020,2021,2020\n" + NUMBERS, ["rain 2020", "rain 2021", "sun"]),
        (",kind,a,b\n1,F,2,7\n2,F,2,7.4\n3,M,2.5,9.5\n4,M,3,9.1\n", ["row", "kind", "a", "b"]),
        ("Table 1\nx y\n1 2\n3 4\n5 7\n8 1\n", ["x", "y"]),
        ("Survey, 2020\n\nx;y\n1,5;2\n3,5;4\n5,5;7\n8,5;1\n\nSource: us, 2021\n", ["x", "y"]),
        ("who,x\nAnn Mary Lee,1\nBo Di Ray,2\nCy Jo Fox,3\nEd Al Poe,5\n", ["who", "x"]),
        ("# a b c\n" + NUMBERS.replace(",", " "), ["a", "b", "c"]),
        ('" long\nname ",=1+1,<b>\n' + NUMBERS, ["long name", "=1+1", "<b>"]),
        ("Site,North\nRows,4\n\nx,y\n1,2\n3,4\n5,7\n8,1\n", ["x", "y"]),
        ("colour,size\nred,big\nblue,big\nred,small\nblue,small\n", ["colour", "size"]),
        ("a,b,c\n1,oops,3\n" + NUMBERS[12:], ["a", "b", "c"]),
        ("name,a,b\nAnn,refused,refused\nBo,1,2\nCy,3,4\nDi,5,7\n", ["name", "a", "b"]),
        ("depth\n1,5\n2,25\n3\n4,5\n", ["depth"]),
        ("body mass\n1.5\n2.25\n3\n4.5\n", ["body mass"]),
        ("Trees\n\nheight\n1.5\n2.25\n3\n4.5\n", ["height"]),
    ],
)
def test_names_are_found(read, content, names):
    table = read(content).table
    assert table.columns.tolist() == names
    assert len(table) == 4


@pytest.mark.parametrize(
    "last", ["Zed,,,", "Max,5,3,2", "Average,9,9,9", "Total Oil,5,3,2", "Zed,broken,,", "Zed,1"]
)
def test_a_last_row_of_data_is_not_taken_for_a_footer(read, last):
    assert len(read("name,a,b,c\n" + named(NUMBERS, *"ABCD") + last).table) == 5


@pytest.mark.parametrize(
    ("last", "n_rows"),
    [(",1200,600", 300), ("Total of all,1200,600", 300), ("Mean,4,2", 300), ("Max,4,2", 301), (",5,2", 301)],
)
def test_the_last_row_of_a_long_table(read, last, n_rows):
    rows = "".join(f"town {n},{3 + n % 3},{1 + n % 3}\n" for n in range(300))
    assert len(read("name,a,b\n" + rows + last).table) == n_rows


def test_the_centre_point_of_a_design_is_not_a_total(read):
    assert len(read("a,b\n-1,-1\n-1,1\n1,-1\n1,1\n0,0\n").table) == 5


def test_a_short_row_is_kept_and_named(read):
    reading = read("a,b,c\n1,2,3\n4,5\n7,8,9\n1,1,1\n")
    np.testing.assert_array_equal(reading.table.iloc[1], [4, 5, np.nan])
    assert "line 3" in reading.notices[0]


def test_a_total_inside_the_table_is_pointed_out(read):
    reading = read("name,a,b,c\n" + named(NUMBERS, "A", "Total", "C", "D"))
    assert len(reading.table) == 4
    assert "labelled as a total" in reading.notices[0]


def test_codes_and_dates_stay_text(read):
    row = ["00123", "12345678901234567891", "01/02/2024", "18.00.00", "10.0.0.1", "3-5"]
    table = read("zip,id,day,time,host,ages,x\n" + "".join(",".join([*row, x]) + "\n" for x in "123")).table
    assert table.iloc[0].tolist() == [*row, 1]


def test_na_is_a_country_among_countries_and_none_an_answer(read):
    table = read("country,garage,x\nDE,None,1\nNA,Big,None\nFR,NA,3\nUS,Big,4\n").table
    assert table.isna().to_numpy().nonzero()[0].tolist() == [1, 2]
    assert table.loc[1, "country"] == "NA"
    assert table.loc[0, "garage"] == "None"


def test_mixed_units_are_not_compared(read):
    reading = read("mass,x\n" + "".join(f"{mass},1\n" for mass in ["2 kg", "3 kg", "500 g", "4 kg", "1 kg"]))
    np.testing.assert_array_equal(reading.table["mass"], [2, 3, np.nan, 4, 1])
    assert "“500 g”" in reading.notices[0]


def test_a_column_with_many_words_is_text_until_overruled(read):
    content = "dose,x\n" + "".join(f"{dose},1\n" for dose in ["1", "2", "low", "3", "high", "4", "n.q."])
    assert "kept as text" in read(content).notices[0]
    overruled = read(content, kinds={"dose": "number", "x": "text"}).table
    assert overruled["dose"].sum() == 10
    assert overruled["x"][0] == "1"


@pytest.mark.parametrize(("delimiter", "mark"), [(";", ","), (";", "."), ("\t", ",")])
def test_numbers_that_read_both_ways_need_a_choice(read, delimiter, mark):
    content = "a|b\n1~234|5\n12~500|6\n987|7\n".replace("|", delimiter).replace("~", mark)
    with pytest.raises(InputError, match=r"“1.234” in column “a”.*decimal mark"):
        read(content)
    assert read(content, decimal=mark).table["a"].tolist() == [1.234, 12.5, 987]
    assert read(content, decimal=".,".replace(mark, "")).table["a"].tolist() == [1234, 12500, 987]


def test_another_column_settles_the_decimal_mark(read):
    assert read("a;b\n1,234;0,5\n2,500;6\n").table["a"].tolist() == [1.234, 2.5]
    assert read("a;b\n1.234;0,5\n2.500;6\n").table["a"].tolist() == [1234, 2500]


def test_each_of_many_columns_is_judged_on_its_own(read):
    rows = ["1.234;low;$1;a;1,5", "1.234.567;2,5;$2;b;2", "12;3;3;c;x", "7;4;$4;d;4"]
    table = read("\n".join(["a;b;c;d;e", *rows])).table.fillna(0)
    assert table.to_dict("list") == {
        "a": [1234, 1234567, 12, 7],
        "b": [0, 2.5, 3, 4],
        "c": [1, 2, 3, 4],
        "d": list("abcd"),
        "e": [1.5, 2, 0, 4],
    }


def test_a_fraction_after_many_whole_numbers_is_kept(read):
    assert read("a,b\n" + "1,2\n" * 60_000 + "1.5,3\n").table["a"].iloc[-1] == 1.5


def test_an_accent_after_a_megabyte_of_ascii_is_kept(read):
    content = "a,b\n" + f"{'x' * 100},2\n" * 11_000 + "é,3\n"
    assert read(content.encode("cp1252")).table["a"].iloc[-1] == "é"


def test_a_missing_value_code_is_suggested_and_then_applied(read):
    content = "a;b\n" + "".join(f"{value};{value}\n" for value in ["-200", "-200,0", *range(10, 30)])
    assert "-200" in read(content).notices[0]
    reading = read(content, missing="-200")
    assert reading.table.isna().sum().tolist() == [2, 2]
    assert reading.written["a"][1] == "-200,0"
    assert reading.notices == ()


def test_transposing_makes_genes_the_columns(read):
    reading = read("gene,about,s1,s2,s3\nTP53,guards,1,2,3\nMYC,grows,4,5.5,6\n", transpose=True)
    assert reading.table.to_dict("list") == {"row": ["s1", "s2", "s3"], "TP53": [1, 2, 3], "MYC": [4, 5.5, 6]}
    assert "“about”" in reading.notices[0]


def test_each_layout_guess_can_be_overruled(read):
    table = read("a,b,c\n" + NUMBERS, skip_rows=2, header_rows=1, footer_rows=1).table
    assert table.to_dict("list") == {"4.9": [4.7], "3.0": [3.2], "1.7": [1.3]}
    assert read("a;b,c\n1;2,3\n4;5,6\n", delimiter=",").table.columns.tolist() == ["a;b", "c"]
    assert read("имя,b\nЗоя,2\n".encode("cp1251"), encoding="cp1251").table.loc[0, "имя"] == "Зоя"


def test_cells_are_kept_as_written(read, monkeypatch):
    content = "plain,zip,dose,price,note\n1.50,007,1,$5, NA\n2,010,oops,$6,=1+1\n3,011,2,$7,\n4,012,NA,$8,b\n"
    cells = [line.split(",") for line in content.splitlines()[1:]]
    assert read(content).written.to_numpy().tolist() == cells
    monkeypatch.setattr(column_types, "_SPELLING_KEPT_CELLS", 0)
    assert read(content).written.to_numpy().tolist() == [row[1:] for row in cells]


def test_an_export_is_read_without_its_formula_guards(read):
    table = read(
        "'=1+1,note,neuron,mode,outlier_score,fits_map\n1,'@home,0,1,0.5,yes\n2,'tis,1,1,0.2,yes\n"
    ).table
    assert table.iloc[:, :2].to_dict("list") == {"=1+1": [1, 2], "note": ["@home", "'tis"]}


@pytest.mark.parametrize("last_line", ["", "Source: us\n"])
def test_a_preview_stops_early_and_says_so(read, last_line):
    content = "a,b\n" + "".join(f"{row},1.5\n" for row in range(2000)) + last_line
    start, whole = read(content, most_cells=2000), read(content, most_cells=10_000)
    assert (len(start.table), start.partial, len(whole.table), whole.partial) == (1000, True, 2000, False)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(
    st.lists(
        st.tuples(
            st.floats(allow_nan=False, allow_infinity=False),
            st.integers(-(10**12), 10**12),
            st.text('ab ,;"\né', max_size=6).map(lambda text: f"x{text}y"),
        ),
        min_size=3,
        max_size=12,
    ),
    st.sampled_from([(",", "."), (";", ","), ("\t", ".")]),
)
def test_what_pandas_writes_comes_back(read, rows, marks):
    table = pd.DataFrame([(0.5, 1, "first"), *rows], columns=["real", "whole", "words"])
    reading = read(table.to_csv(index=False, sep=marks[0], decimal=marks[1]))
    assert reading.table.to_numpy().tolist() == table.to_numpy().tolist()
