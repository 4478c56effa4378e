import re

import numpy as np
import pandas as pd
import pytest

from topoviz.analysis import Settings, analyse
from topoviz.synthetic import mixture
from topoviz.web.pages.explore.selection_words import discrepancies


@pytest.fixture(scope="module")
def coarse():
    """So few cells that some must be mixed."""
    return analyse(pd.DataFrame(mixture("7M-5D", n_rows=500).rows), Settings(shape=(3, 3), stop=2))


def test_a_groups_rows_and_its_marked_cells_add_up(coarse):
    away = []
    for group, size in enumerate(coarse.group_sizes):
        cells = np.flatnonzero(coarse.groups.neuron_labels == group)
        words = discrepancies(coarse, cells.tolist(), coarse.group_rows(group), group)
        elsewhere, guests = (
            sum(map(int, re.findall(pattern, words)))
            for pattern in (r"elsewhere hold (\d+)", r"also hold (\d+)")
        )
        assert size - elsewhere + guests == coarse.map.dataloads_[cells].sum()
        assert ("no hill" in words) == (not np.isin(cells, coarse.finder.peaks_).any())
        away.append(elsewhere)
    assert any(away)


def test_a_row_in_another_groups_cell_says_so(coarse):
    row = int(np.flatnonzero(coarse.rows.group != coarse.groups.neuron_labels[coarse.rows.neuron])[0])
    neuron = int(coarse.rows.neuron[row])
    words = discrepancies(coarse, [neuron], np.flatnonzero(coarse.rows.neuron == neuron), row=row)
    assert words.startswith(f"This row is in Group {coarse.rows.group[row] + 1}, but")
    assert sum(map(int, re.findall(r"(\d+) in", words))) == coarse.map.dataloads_[neuron]
