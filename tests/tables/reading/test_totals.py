"""Subtotals inside a table."""

import numpy as np
import pandas as pd
import pytest


def report(label, *, size=6, on_top=False, statistic="sum", grand=True, blocks="ABC"):
    rng, parts = np.random.default_rng(0), []
    for name in blocks:
        block = pd.DataFrame(rng.uniform(10, 90, (size, 2)).round(1), columns=["a", "b"])
        dept, who = label.format(name).split("|")
        total = block.agg([statistic]).round(2).assign(dept=dept, who=who)
        parts += [block.assign(dept=name, who=[f"{name}{at}" for at in range(size)]), total][
            :: 1 - 2 * on_top
        ]
    table = pd.concat(parts)[["dept", "who", "a", "b"]]
    data = table[table["who"].str.fullmatch(r"\w\d+")]
    return table.to_csv(index=False) + f"Grand Total,,{data['a'].sum():.1f},{data['b'].sum():.1f}\n" * grand


@pytest.mark.parametrize("label", ["{} Total|", "Total {}|", "{}|Subtotal", "|Sub-total", "Zwischensumme|"])
@pytest.mark.parametrize("size", [2, 60])
@pytest.mark.parametrize(("on_top", "grand"), [(False, True), (False, False), (True, True)])
def test_subtotals_are_left_out(read, label, size, on_top, grand):
    reading = read(report(label, size=size, on_top=on_top, grand=grand))
    assert reading.table["who"].tolist() == [f"{name}{at}" for name in "ABC" for at in range(size)]
    assert "subtotal" in " ".join(reading.notices)


def test_averages_of_blocks_are_left_out(read):
    assert len(read(report("{} Average|", statistic="mean", grand=False)).table) == 18


def test_subtotals_can_be_kept(read):
    assert len(read(report("{} Total|", grand=False), keep_totals=True, footer_rows=0).table) == 21


@pytest.mark.parametrize("name", ["Total Oil", "Average", "Total cholesterol"])
@pytest.mark.parametrize("every", [2, 3, 10])
def test_rows_that_are_only_named_like_totals_stay(read, name, every):
    table = pd.DataFrame(np.random.default_rng(1).uniform(10, 90, (60, 2)).round(1), columns=["a", "b"])
    table.insert(0, "kind", [name if row % every == 0 else "other" for row in range(60)])
    assert len(read(table.to_csv(index=False)).table) == 60
