import numpy as np
import pandas as pd

from topoviz.analysis import analyse
from topoviz.analysis.summaries import crosstab


def test_answers_are_shown_in_their_order():
    scale = np.array(["Never", "Rarely", "Sometimes", "Often", "Always"])
    steps = np.random.default_rng(0).choice([0, 0, 0, 1], (200, 6))
    steps[:80] = 4 - steps[:80]
    table = pd.DataFrame(scale[steps]).add_prefix("Q")
    table.loc[0, "Q0"] = "Don't know"
    analysis = analyse(table).regrouped(2)
    counted = crosstab(analysis, "Q0")
    assert counted.levels == ["Never", "Rarely", "Often", "Always", "Don't know"]
    assert counted.counts.sum(axis=0).tolist() == table["Q0"].value_counts()[counted.levels].tolist()
    assert analysis.profile().index[1:6].tolist() == [f"Q0 = {level}" for level in counted.levels]
