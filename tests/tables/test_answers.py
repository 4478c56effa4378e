import numpy as np
import pandas as pd
import pytest

from topoviz import limits
from topoviz.errors import InputError
from topoviz.tables import Choices, Preparation, as_table

AGREE = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]


def survey(answers, n_questions=1, n_rows=120):
    rng = np.random.default_rng(0)
    questions = {f"Q{n}": rng.choice(answers, n_rows) for n in range(n_questions)}
    return pd.DataFrame({"age": rng.normal(40, 9, n_rows), **questions})


@pytest.mark.parametrize(
    "scale",
    [
        "Strongly disagree|Disagree|Somewhat disagree|Neutral|Somewhat agree|Agree|Strongly agree",
        "Disagree strongly|Disagree a little|Neither|Agree a little|Agree strongly",
        "STRONGLY DISAGREE|tend to disagree|Undecided|Tend to agree|Strongly Agree",
        "Very dissatisfied|Dissatisfied|Neither satisfied nor dissatisfied|Satisfied|Very satisfied",
        "Very unsatisfied|Unsatisfied|Neutral|Satisfied|Very satisfied",
        "Not at all important|Slightly important|Moderately important|Very important|Extremely important",
        "Not important|Somewhat important|Important|Very important",
        "Not likely at all|Not very likely|Somewhat likely|Very likely",
        "Extremely unlikely|Somewhat unlikely|Somewhat likely|Extremely likely",
        "Very uninterested|Uninterested|Interested|Very interested",
        "Very difficult|Difficult|Neutral|Easy|Very easy",
        "Strongly oppose|Oppose|Support|Strongly support",
        "Much worse|Somewhat worse|About the same|Somewhat better|Much better",
        "Never|Rarely|Sometimes|Often|Always",
        "Never|Seldom|Occasionally|Frequently|Very frequently",
        "Never|Less than once a month|Monthly|Weekly|Daily",
        "Never|Once a week|2-3 times a week|4-6 times a week|Daily",
        "Less than monthly|Once or twice a month|A few times a week|Every day|Several times a day",
        "Not at all|Several days|More than half the days|Nearly every day",
        "Not at all|A little|Moderately|Quite a bit|Extremely",
        "Definitely not|Probably not|Might or might not|Probably yes|Definitely yes",
        "1 - Not at all|2|3|4|5 - Very much",
        "1 = Never|2 = Now and then|3 = Daily",
        "0 (Not likely)|1|2|3|4|5|6|7|8|9|10 (Extremely likely)",
        "Disagree (1)|So-so (2)|Agree (3)",
        "Stimme gar nicht zu|Stimme eher nicht zu|Teils/teils|Stimme eher zu|Stimme voll zu",
        "Pas du tout d’accord|Plutôt pas d'accord|Plutôt d'accord|Tout à fait d'accord",
        "Nunca|A veces|Casi siempre|Siempre",
    ],
)
def test_answers_are_trained_on_in_their_order(scale):
    answers = scale.split("|")
    table = survey(answers)
    found = Preparation.fit(table).transform(table).matrix
    assert found.shape[1] == 2
    assert np.corrcoef(found[:, 1], table["Q0"].map(answers.index))[0, 1] == pytest.approx(1)


@pytest.mark.parametrize(
    "scale",
    [
        "Poor|Fair|Good|Very good|Excellent",
        "Low|Medium|High",
        "None|Mild|Moderate|Severe",
        "Under 18|18-24|25-64|65 or older",
        "<$20k|$20-50k|$50,000 to $99,999|$100k+",
        "0|1-2 years|3-5 years|More than 5 years",
    ],
)
def test_one_column_of_grades_may_be_a_class_but_three_are_a_questionnaire(scale):
    answers = scale.split("|")
    assert Preparation.fit(survey(answers)).features == ["age"]
    assert list(Preparation.fit(survey(answers), Choices({"Q0": "train"})).orders["Q0"]) == answers
    assert list(Preparation.fit(survey(answers, 3)).orders["Q2"]) == answers


@pytest.mark.parametrize(
    "levels",
    ["red|green|blue", "Yes|No", "Agree|Disagree|Banana", "1st Street|2nd Avenue|2nd Street", "1A|2B|3C"],
)
def test_other_words_have_no_order(levels):
    assert not Preparation.fit(survey(levels.split("|"), 3)).orders


def test_questions_share_their_steps_and_no_answer_is_a_counted_gap():
    table = survey(AGREE, 2).replace({"Q1": {"Disagree": "Don’t know"}})
    preparation = Preparation.fit(table)
    assert preparation.orders["Q1"] == preparation.orders["Q0"]
    prepared = preparation.transform(table.head(3).assign(Q1=["DISAGREE.", "Don’t know", "Agree"]))
    np.testing.assert_allclose(preparation.to_units(prepared.matrix)[:, 2], [2, np.nan, 4], rtol=1e-5)
    assert "1 answer with no place in the order (“Don’t know”)" in prepared.notices[0]


def test_new_rows_of_a_numbered_scale_may_have_been_read_as_numbers():
    table = survey(["1 - Not at all", "2", "3", "4 - Very"])
    preparation = Preparation.fit(table)
    found = preparation.transform(table.head(3).assign(Q0=[2, 4, np.nan])).matrix
    np.testing.assert_allclose(preparation.to_units(found)[:, 1], [2, 4, np.nan], rtol=1e-5)


def test_an_order_can_be_given_dropped_or_declared():
    sizes = ["S", "M", "L"]
    assert list(Preparation.fit(survey(sizes), Choices(orders={"Q0": sizes})).orders["Q0"]) == sizes
    with pytest.raises(InputError, match="“Q0” has none of the answers"):
        Preparation.fit(survey(sizes), Choices(orders={"Q0": ["small", "large"]}))
    note = Preparation.fit(survey(AGREE)).notices[0]
    assert list(Preparation.fit(survey(AGREE), Choices().changed(note.change)).levels) == ["Q0"]
    declared = survey(sizes).astype({"Q0": pd.CategoricalDtype(sizes, ordered=True)})
    assert list(Preparation.fit(as_table(declared), Choices({"Q0": "train"})).orders["Q0"]) == sizes


def test_a_table_of_categories_trains_up_to_the_level_limit():
    rng = np.random.default_rng(0)
    n_levels = {"town": 45, "job": limits.MAX_LEVELS, "street": limits.MAX_LEVELS + 1}
    table = pd.DataFrame({name: rng.permutation(2000) % n for name, n in n_levels.items()}).map("a{}".format)
    preparation = Preparation.fit(table)
    assert list(preparation.levels) == ["town", "job"]
    assert "“street”" in preparation.notices[0]
