"""The times that a column of text stands for."""

import warnings

import pandas as pd

from topoviz._compute.sampling import sample_indices

_MOSTLY = 0.9
_MOST_TRIED = 2000
# What pandas doesn't guess from a first value.
_OTHER_FORMATS = (
    *(f"{first}{mark}{second}{mark}%y" for mark in "/.-" for first, second in (("%m", "%d"), ("%d", "%m"))),
    *("%d-%b-%y", "%d %b %y", "%b-%y", "%b %Y", "%B %Y", "%m/%Y", "%H:%M", "%H:%M:%S", "%I:%M %p"),
)


def as_times(column: pd.Series) -> pd.Series | None:
    """By the one format that reads most of its values; None if it holds no dates. Month first wins ties."""
    codes, values = pd.factorize(column)
    tried = values[sample_indices(len(values), _MOST_TRIED)]
    if not len(tried) or not tried.str.contains(r"\d\W+\w|\w\W+\d").any():
        return None
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        guesses = [
            pd.tseries.api.guess_datetime_format(value, dayfirst)
            for dayfirst in (False, True)
            for value in tried[:: max(len(tried) // 8, 1)]
        ]
    formats = dict.fromkeys(["ISO8601", *filter(None, guesses), *_OTHER_FORMATS])
    read = {
        form: pd.to_datetime(tried, format=form, errors="coerce", utc=True).notna().mean() for form in formats
    }
    if read[best := max(read, key=read.__getitem__)] < _MOSTLY:
        return None
    times = pd.to_datetime(values, format=best, errors="coerce", utc=True)
    return pd.Series(times.take(codes, fill_value=pd.NaT), column.index)
