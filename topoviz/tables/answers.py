"""Answers in words that have an order: agreement, frequency, "not at all" to "very", or numbered ones."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

MOST_ANSWERS = 15

# Each scale runs from low to high. Commas part the steps, and bars the wordings of one step.
_SURVEY_SCALES = (
    "never|none of the time|not at all, almost never|hardly ever|very rarely|very seldom, "
    "rarely|seldom|infrequently|not often|a little of the time, occasionally|once in a while, "
    "sometimes|some of the time|several days, about half the time|half the time, fairly often|quite often, "
    "often|frequently|regularly|more than half the days, usually|most of the time|mostly, "
    "very often|very frequently, almost always|nearly always|nearly every day, "
    "always|all of the time|all the time|every time",
    "not at all|none at all|none, very little|not much|not really|not very, a little|a little bit|slightly, "
    "somewhat|some, moderately|a moderate amount|a fair amount|fairly, quite a bit|quite a lot|quite, "
    "a lot|much|very, very much|a great deal, extremely|completely",
    "definitely not|definitely no|definitely would not|definitely will not, "
    "probably not|probably no|probably would not|probably will not, "
    "maybe|possibly|might or might not|neutral|undecided, "
    "probably|probably yes|probably would|probably will, "
    "definitely|definitely yes|definitely would|definitely will",
    "stimme überhaupt nicht zu|stimme gar nicht zu|trifft überhaupt nicht zu|trifft gar nicht zu, "
    "stimme nicht zu|trifft nicht zu, stimme eher nicht zu|trifft eher nicht zu, "
    "teils teils|weder noch|neutral, stimme eher zu|trifft eher zu, stimme zu|trifft zu, "
    "stimme voll zu|stimme voll und ganz zu|trifft voll zu|trifft voll und ganz zu",
    "totalmente en desacuerdo|muy en desacuerdo, en desacuerdo, ni de acuerdo ni en desacuerdo|neutral, "
    "de acuerdo, muy de acuerdo|totalmente de acuerdo",
    "pas du tout daccord, pas daccord, plutôt pas daccord, ni daccord ni pas daccord|neutre, "
    "plutôt daccord, daccord, tout à fait daccord",
    "nie|nunca|jamais, casi nunca|sehr selten, selten|rara vez|raramente|rarement, "
    "manchmal|gelegentlich|a veces|parfois, oft|häufig|a menudo|frecuentemente|souvent, "
    "sehr oft|casi siempre|très souvent, immer|siempre|toujours",
)
_GRADES = (
    "terrible|awful|very poor|very bad, poor|bad, below average, fair, "
    "average|ok|okay|acceptable|satisfactory|neutral|neither good nor bad|neither good nor poor, "
    "above average, good, very good, excellent, outstanding",
    "none|absent, very low|minimal, low|mild|slight|small, medium|moderate|middle|mid|average|normal, "
    "high|severe|large, very high|very severe|very large, extreme",
)
# A scale of degrees, such as "very unlikely": each word's distance from the middle. A bare word has 3.
_DEGREES = {
    **dict.fromkeys(
        ["slightly", "a little", "a bit", "mildly", "tend to", "not too", "not very", "not so"], 1
    ),
    **dict.fromkeys(["somewhat", "partly", "partially", "rather"], 1.5),
    **dict.fromkeys(["moderately", "fairly"], 2),
    **dict.fromkeys(["quite", "mostly", "pretty"], 2.5),
    **dict.fromkeys(["very", "highly", "much", "a lot", "very much"], 4),
    **dict.fromkeys(["strongly", "definitely"], 4.5),
    **dict.fromkeys(["extremely", "completely", "totally", "entirely", "absolutely", "fully"], 5),
    **dict.fromkeys(["very strongly", "not at all"], 5.5),
}
_DEGREE = "|".join(sorted(_DEGREES, key=len, reverse=True))
_GRADED = re.compile(rf"(?:({_DEGREE}) )?(not )?(\w+(?: \w+)??)(?: (?:({_DEGREE})|(at all)))?")
_MIDDLE = re.compile(r"neutral|undecided|neither( .*)?|indifferent|(about the |the )?same|no change|mixed")
_OPPOSITES = {
    "oppose": "support",
    "difficult": "easy",
    "hard": "easy",
    "negative": "positive",
    "false": "true",
}
_OPPOSITES |= {"worse": "better", "bad": "good", "poor": "good", "less": "more", "low": "high"}
_NO_ANSWER = re.compile(
    r"(i )?(dont|do not) know.*|(not sure|unsure|cant say|no opinion|no answer|not applicable|n a|na|dk)"
    r"|(i )?prefer not to \w+|does not apply|refused|skipped|weiss nicht|keine angabe|no sabe|ne sais pas"
)
_NUMBERED = re.compile(r"\(?(-?\d{1,2})(?:\.0)?(?:\s*[-–—=:.)(]?\s*[^\W\d].*)?|\D+[(\[=]\s*(-?\d{1,2})[)\]]?")


_DAYS = {"day": 1, "week": 7, "fortnight": 14, "month": 30, "quarter": 91, "year": 365}
_TIMES = {"once": 1, "twice": 2, "once or twice": 1.5, "a few": 3, "several": 4, "many": 6}
_PER_DAY = {"never": 0, "rarely": 1e-4, "less often": 1e-4, "most days": 0.7, "almost daily": 0.8}
_PER_DAY |= {"almost every day": 0.8, "daily or almost daily": 0.8}
_EVERY = {"daily": "day", "weekly": "week", "monthly": "month", "yearly": "year", "annually": "year"}
_RATE = re.compile(
    r"(?:about )?(less than |more than |at least )?"
    rf"(?:({'|'.join(_TIMES)})|(\d+)(?: to| or)?(?: \d+| more)?)? ?"
    rf"(?:times? |days? )?(?:(?:a|per|every) ({'|'.join(_DAYS)})|({'|'.join(_EVERY)}))"
)
_AMOUNT = r"[$€£]?(\d[\d,]*(?:\.\d+)?)(k?)"
_BAND = re.compile(
    rf"(?P<under>under|less than|below|up to|<=?|≤)? ?(?P<over>over|more than|above|>=?|≥)? ?{_AMOUNT}"
    rf"(?P<to> ?(?:-|–|to) ?{_AMOUNT}| ?\+)?(?P<rest> ?[^\W\d][^\d]*|%)?"
)


class Ordered(NamedTuple):
    places: dict[str, float]  # of each answer; one that is absent, such as "Don't know", is no answer
    surely_answers: bool  # "low, medium, high" or "1 - North" may as well be classes


def _plain(answer: str) -> str:
    return " ".join(re.findall(r"\w+", re.sub("['’]", "", unicodedata.normalize("NFKC", answer).casefold())))


def _is_answer(level: str) -> bool:
    return not _NO_ANSWER.fullmatch(_plain(level).lstrip("0123456789 "))


def _steps(scale: str) -> dict[str, float]:
    return {words: place for place, step in enumerate(scale.split(", ")) for words in step.split("|")}


_SCALES = {scale: _steps(scale) for scale in (*_SURVEY_SCALES, *_GRADES)}


def find_orders(levels: Mapping[str, Iterable[str]]) -> dict[str, Ordered]:
    """The columns whose levels are all steps of one scale.

    Questions on the same scale share its steps, so one that nobody answered with "Disagree" keeps its place.
    """
    scales: dict[str, dict[str, dict[str, float]]] = defaultdict(dict)
    known: dict[tuple[str, ...], tuple[str, dict[str, float]]] = {}
    for name, own in levels.items():
        answers = tuple(sorted(own))
        scale, scores = known.get(answers) or known.setdefault(answers, _scale_of(answers))
        if scale:
            scales[scale][name] = scores
    found = {}
    for scale, columns in scales.items():
        pooled = {answer: score for scores in columns.values() for answer, score in scores.items()}
        steps = sorted(set(pooled.values()))
        if len(steps) < 3:
            continue
        for name, scores in columns.items():
            own = scores if scale == "numbered" else pooled
            places = {
                answer: own[answer] if scale == "numbered" else steps.index(own[answer]) + 1.0
                for answer in sorted(own, key=lambda answer: (own[answer], answer))
            }
            graded = scale in _GRADES or scale.startswith("bands")
            found[name] = Ordered(places, _has_rating_words(scores) if scale == "numbered" else not graded)
    return found


def declared_places(order: Iterable[str]) -> dict[str, float]:
    """Files list "Don't know" among the steps of a scale too, though it is none."""
    return {answer: float(place) for place, answer in enumerate(filter(_is_answer, order), 1)}


def answer_places(column: pd.Series, places: Mapping[str, float]) -> np.ndarray:
    """Each cell's place in the order, whatever its case and punctuation; NaN if it has none."""
    known = {_plain(answer): place for answer, place in places.items()}
    numbers = {number: place for answer, place in places.items() if (number := _number(answer)) is not None}
    codes, answers = pd.factorize(column)
    found = [
        places.get(text, known.get(_plain(text), numbers.get(_number(text), np.nan)))  # type: ignore[arg-type]
        for text in map(str, answers.tolist())
    ]
    return np.array([*found, np.nan])[codes]


def in_order(places: Mapping[str, float]) -> list[str]:
    """One wording of each step, from lowest to highest."""
    return [answer for _, answer in sorted({place: answer for answer, place in places.items()}.items())]


def parse_order(text: str) -> list[str]:
    """From "low < mid < high". With spaces around the signs, an answer may hold one: "<5 < 5 to 9"."""
    return [answer.strip() for answer in text.split(" < " if " < " in text else "<") if answer.strip()]


def _scale_of(levels: tuple[str, ...]) -> tuple[str, dict[str, float]]:
    """The scale's name and each answer's score on it, or an empty name."""
    answers = {level: _plain(level) for level in levels if _is_answer(level)}
    if len(answers) < 2:
        return "", {}
    if rates := _scored(answers, lambda level: _per_day(answers[level])):
        return "rates", rates
    if (bands := _scored(answers, _band_start)) and any(
        re.search(r"\d ?(-|–|to) ?\D?\d", one) for one in bands
    ):
        return f"bands {sorted(bands)}", bands
    if numbered := _numbered(answers):
        return "numbered", numbered
    for scale, steps in _SCALES.items():
        if all(words in steps for words in answers.values()):
            return scale, {level: steps[words] for level, words in answers.items()}
    return _by_degree(answers)


def _scored(answers: Iterable[str], score: Callable[[str], float | None]) -> dict[str, float]:
    """Empty unless every answer has a score."""
    scores = {answer: found for answer in answers if (found := score(answer)) is not None}
    return scores if len(scores) == len(list(answers)) else {}


def _per_day(words: str) -> float | None:
    """How often "2-3 times a week" is, at the least."""
    if not (found := _RATE.fullmatch(words)):
        return _PER_DAY.get(words)
    times = float(found[3] or _TIMES.get(found[2], 1))
    times *= {"less than ": 0.9, "more than ": 1.1}.get(found[1], 1)
    return times / _DAYS[found[4] or _EVERY[found[5]]]


def _band_start(answer: str) -> float | None:
    """Where "under 18", "18-24 years" or "$50k+" begins."""
    if not (found := _BAND.fullmatch(answer.strip().casefold())):
        return None
    thousands = found[4] or found[7]
    start = float(found[3].replace(",", "")) * (1000 if thousands else 1)
    return start + 1e-3 * (bool(found["over"]) - bool(found["under"]))


def _number(answer: str) -> float | None:
    found = _NUMBERED.fullmatch(answer.strip())
    return float(found[1] or found[2]) if found else None


def _numbered(answers: Mapping[str, str]) -> dict[str, float]:
    """ "1 - Not at all", "2", "Very (5)": each number has one wording, and few are skipped."""
    numbers = {level: number for level in answers if (number := _number(level)) is not None}
    distinct = set(numbers.values())
    if len(numbers) < len(answers) or len(distinct) < len(set(answers.values())):
        return {}
    worded = any(re.search(r"[^\W\d]{2}", level) for level in answers)
    return numbers if worded and max(distinct) - min(distinct) <= 10 else {}


def _has_rating_words(answers: Iterable[str]) -> bool:
    words = [re.sub(r"\d+", "", _plain(answer)).strip() for answer in answers]
    rating = re.compile(rf"({_DEGREE})\b.*|(dis)?agree|never|always|neutral")
    return "" in words or any(rating.fullmatch(one) for one in words)


def _by_degree(answers: Mapping[str, str]) -> tuple[str, dict[str, float]]:
    """One quality in several degrees, with or without its opposite: "very unlikely" to "very likely"."""
    parts = {
        level: _GRADED.fullmatch(words) for level, words in answers.items() if not _MIDDLE.fullmatch(words)
    }
    graded = {level: found for level, found in parts.items() if found}
    stems = {found[3] for found in graded.values()}
    if not stems or len(graded) < len(parts):
        return "", {}
    quality = min((_OPPOSITES.get(stem, re.sub("^dis", "", stem)) for stem in stems), key=len)
    scores = dict.fromkeys(answers, 0.0)
    for level, found in graded.items():
        degree, stem = found[1] or found[4] or ("not at all" if found[5] else ""), found[3]
        opposite = _OPPOSITES.get(stem) == quality or re.fullmatch(f"(un|dis|in|im|ir){quality}", stem)
        if stem != quality and not opposite:
            return "", {}
        denied = bool(found[2]) or degree.startswith("not ")
        scores[level] = _DEGREES.get(degree, 3) * (-1 if denied != bool(opposite) else 1)
    return f"degrees of {quality}", scores
