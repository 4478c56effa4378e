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


def test_subtotals_with_no_label_are_left_out_if_all_add_up(read):
    assert len(read(report("{}|")).table) == 18
    assert len(read(report("{}|", statistic="max", grand=False)).table) == 21


def test_a_measure_named_like_a_total_stays_beside_real_totals(read):
    blocks = (f"men,{n + 5}\nwomen,{2 * n + 9}\nTotal,{3 * n + 14}\n" for n in range(300))
    lines = [
        block + "other,1\nMean age,40000\nrest,2\nTotal,2\n" * (n % 9 == 0) for n, block in enumerate(blocks)
    ]
    kinds = read("kind,n\n" + "".join(lines), footer_rows=0).table["kind"].value_counts()
    assert (kinds["Mean age"], "Total" in kinds) == (34, False)


@pytest.mark.parametrize("seed", range(10))
def test_a_level_called_average_or_total_is_kept_beside_years_and_small_counts(read, seed):
    rng = np.random.default_rng(seed)
    kinds = rng.choice(["Average", "Total", "Poor"][seed % 2 :], 90)
    table = pd.DataFrame({"kind": kinds, "year": rng.integers(2019, 2022, 90), "n": rng.integers(1, 4, 90)})
    assert len(read(table.to_csv(index=False), footer_rows=0).table) == 90


def test_subtotals_can_be_kept(read):
    assert len(read(report("{} Total|", grand=False), keep_totals=True, footer_rows=0).table) == 21


@pytest.mark.parametrize("name", ["Total Oil", "Average", "Total cholesterol"])
@pytest.mark.parametrize("every", [2, 3, 10])
def test_rows_that_are_only_named_like_totals_stay(read, name, every):
    table = pd.DataFrame(np.random.default_rng(1).uniform(10, 90, (60, 2)).round(1), columns=["a", "b"])
    table.insert(0, "kind", [name if row % every == 0 else "other" for row in range(60)])
    assert len(read(table.to_csv(index=False)).table) == 60
