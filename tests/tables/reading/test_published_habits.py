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
        ("<0.5", np.nan),
    ],
)
def test_a_marked_number_in_the_first_row_is_data(read, cell, value):
    table = read(f"site,a,b\nfirst,{cell},{cell.replace('5', '1')}\n" + rows(2)).table
    assert len(table) == 21
    np.testing.assert_equal(table["a"][0], value)


def test_many_different_limits_of_detection_leave_a_column_numeric(read):
    reading = read("site,a\n" + rows(1) + "".join(f"s{i},<0.{i}\n" for i in range(1, 7)))
    assert reading.table["a"].count() == 20
    assert "6 values" in reading.notices[0]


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
