"""What statistics offices, survey tools and laboratories put in their exports."""

import numpy as np
import pytest

from topoviz.errors import InputError


def rows(width):
    return "".join(
        f"r{i}," + ",".join(f"{i * 7 % 11 + at}.5" for at in range(width)) + "\n" for i in range(20)
    )


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("3.1*", 3.1),
        ("3.1 [p]", 3.1),
        ("3.1 e", 3.1),
        ("82.-", 82),
        ("$-", 0),
        ("2.6D-01", 0.26),
        ("<0.5", 0.25),
    ],
)
def test_a_marked_number_in_the_first_row_is_data(read, cell, value):
    table = read(f"site,a,b\nfirst,{cell},{cell.replace('5', '1')}\n" + rows(2)).table
    assert len(table) == 21
    np.testing.assert_equal(table["a"][0], value)


def test_many_different_limits_of_detection_leave_a_column_numeric(read):
    reading = read("site,a\n" + rows(1) + "".join(f"s{i},<0.{i}\n" for i in range(1, 7)))
    assert reading.table["a"].count() == 26
    assert "6 bounds" in reading.notices[0]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Area,Men,,Women,\n,2020,2021,2020,2021\n", "Area|Men 2020|Men 2021|Women 2020|Women 2021"),
        (",h,,w,\n,mean,std,mean,std\nkind,,,,\n", "kind|h mean|h std|w mean|w std"),
        ("Id,Rate these,,,Age\n,Price,Quality,Speed,Response\n", "Id|Price|Quality|Speed|Response"),
        ("!title,a,b,c,d\n!taxid,9606,9606,9606,9606\n!begin\nID,w,x,y,z\n", "ID|w|x|y|z"),
    ],
)
def test_headers_of_several_rows(read, header, names):
    table = read(header + rows(4) + "!end\n" * header.startswith("!")).table
    assert len(table) == 20
    assert "|".join(table.columns) == names


def test_uncounted_reads_are_not_genes(read):
    assert len(read("gene,a,b\n" + rows(2) + "__no_feature,9000,8000\n__ambiguous,50,40\n").table) == 20


def test_points_that_may_part_thousands_need_a_decision(read):
    towns = "town\tpeople\nA\t950\nB\t6.218\nC\t12.400\n"
    with pytest.raises(InputError, match="decimal mark"):
        read(towns)
    assert read(towns, usual_decimal=",").table["people"].tolist() == [950, 6218, 12400]
    assert read(towns + "D\t1.5\n", usual_decimal=",").table["people"][1] == 6.218


@pytest.mark.parametrize(
    "below_names",
    [
        ",ppb,ppb\n,0.05 ppb,0.05 ppb\n",
        ",mg/L,ppm\n,0.05,0.1\n",
        ",mg/L,mg/L\n,<0.05,<0.1\n",
        "Units,mg/L,ppm\nLOD,0.05,0.1\n",
        "Detection limit,0.05,0.1\n",
        "Unit,ppm,%\nMethod,ICP,XRF\nLower detection limit,0.05,0.1\nUpper detection limit,100,50\n",
        "Unit,ppm,ppm\nLOD,0.05,0.1\n",
        "Name,Height,Weight\n",
        ",<0.1,<0.2\n",
        ",-,-\n",
        "unit,ppm,%\nDL,0.1,0.2\n",
    ],
)
def test_units_and_limits_below_the_names_are_no_samples(read, below_names):
    table = read("site,Li,B\n" + below_names + rows(2)).table
    assert table.columns.tolist() == ["site", "Li", "B"]
    assert table["site"].tolist() == [f"r{i}" for i in range(20)]


@pytest.mark.parametrize(
    "first",
    ["r77,spilt,broken", "Ann,pending,refused", "Ann,absent,ill", "r77,1.2k,3k", ",4.5,2.5", "x,<1,BDL"],
)
def test_a_first_row_with_words_for_numbers_is_data(read, first):
    assert len(read(f"site,a,b\n{first}\n" + rows(2)).table) == 21


@pytest.mark.parametrize(
    ("content", "n_rows"),
    [
        ("a,b\npending,refused\n1,2\n3,5\n4,4\n", 4),
        ("who,a,b\nZed,sick,away\nAnn,1,2\nBo,3,5\nCy,4,4\n", 4),
        ("site,a,b\n,kg,cm\n,7.5,8.5\n" + rows(2), 21),
        ("a b\tc\n1.5 2\t3\n2.5\t4\t1\n3.5 1\t2\n", 3),
    ],
)
def test_odd_first_rows_that_are_data(read, content, n_rows):
    assert len(read(content).table) == n_rows


@pytest.mark.parametrize("n_numeric", [0, 2])
@pytest.mark.parametrize("n_repeated", [0, 1, 12])
def test_a_survey_with_questions_and_import_ids_below_its_names(read, n_numeric, n_repeated):
    names = [*"PD"[:n_numeric], "Q1", "Q2", "Q3", *(f"arm{at}" for at in range(n_repeated))]
    header = [names, [name.replace("Q", "I like ") for name in names], [f"{{id: {name}}}" for name in names]]
    answers = [
        [str(row * 7 % 11)] * n_numeric + [("yes", "no")[(row + at) % 3 > 0] for at in range(3 + n_repeated)]
        for row in range(40)
    ]
    table = read("\n".join(map(",".join, header + answers))).table
    assert (table.columns.tolist(), len(table)) == (names, 40)


@pytest.mark.parametrize("header", ["a\tb\tc d\tname\t\t\n", "a b c d name\n", ""])
def test_tabs_and_runs_of_spaces_in_one_file(read, header):
    table = read(header + "".join(f'{i}.4   4.8  9{i}.  {i % 3}\t"car no {i}"\n' for i in range(9))).table
    assert table.shape == (9, 5)
    assert table.iloc[1].tolist() == [1.4, 4.8, 91, 1, "car no 1"]


def test_spaces_between_thousands_do_not_part_cells(read):
    assert read("1 234\t5 678\n2 000\t9 100\n7 250\t1 001\n").table.iloc[0].tolist() == [1234, 5678]


@pytest.mark.parametrize(
    ("others", "is_value"),
    [("EU AS SA", True), ("EU", True), ("EMEA APAC LATAM", True), ("AA AG GG", False), ("M F", False)],
)
def test_na_is_a_value_among_regions(read, others, is_value):
    cells = ["NA", *others.split()] * 3
    table = read("region,x\n" + "".join(f"{cell},{x}\n" for x, cell in enumerate(cells))).table
    assert (table["region"] == "NA").sum() == 3 * is_value
