import numpy as np
import pandas as pd
import pytest

from topoviz.analysis import Analysis, Settings, analyse
from topoviz.tables import Choices
from topoviz.tables.notes import is_question

RNG = np.random.default_rng(0)
SIDE = np.arange(400) % 2
TWO = pd.DataFrame(RNG.normal(size=(400, 2)) + 9 * SIDE[:, None], columns=["x", "y"])


def questions(analysis):
    return list(filter(is_question, analysis.notices))


@pytest.mark.parametrize("values", [[0, 1], [1, 2, 9], ["yes", "no"]])
def test_a_split_by_one_coded_column_is_asked_about(values):
    choices = Choices({"flag": "train"})
    table = TWO.assign(flag=RNG.choice(values, 400))
    (question,) = questions(analyse(table, Settings(choices=choices, n_groups=4)))
    assert "“flag”" in question
    settled = analyse(table, Settings(choices=choices.changed(question.change)))
    assert (settled.group_sizes.tolist(), questions(settled)) == ([200, 200], [])


def test_a_coded_column_that_only_agrees_with_the_others_is_not():
    assert not questions(analyse(TWO.assign(flag=SIDE)))


def test_a_saved_run_keeps_what_its_notes_can_do(tmp_path):
    analysis = analyse(TWO.assign(x=np.where(np.arange(400) < 9, -999, TWO["x"])))
    analysis.save(tmp_path)
    assert vars(Analysis.open(tmp_path).notices[0]) == {
        "action": "Count it as missing",
        "change": {"missing_codes": {"x": [-999]}},
        "question": True,
    }


def test_the_question_samples_the_same_rows_in_any_order(monkeypatch):
    table, seen = pd.concat([TWO] * 4) + RNG.normal(size=(1600, 2)), []
    monkeypatch.setattr("topoviz.analysis.coded_splits._are_other_codes", lambda *pair: seen.append(pair))
    for one in (table, table.sample(frac=1, random_state=0)):
        assert not questions(analyse(one))
    np.testing.assert_array_equal(*(np.sort(np.concatenate(pair), axis=None) for pair in seen))
