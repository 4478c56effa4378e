"""A column's one unit, and the letters that multiply a number, as in 347k."""

import re
from collections import Counter

import numpy as np
import pandas as pd

_POWERS = {
    3: "k K thousand Tsd Tsd.",
    6: "M m MM mn mln Mio Mio. million Million",
    9: "B b bn Bn bln Mrd Mrd. billion Billion",
    12: "T tn trillion Trillion",
}
_FACTORS = {suffix: 10.0**power for power, suffixes in _POWERS.items() for suffix in suffixes.split()}
_ALSO_UNITS = {"K", "M", "m", "MM", "B", "b", "T", "tn"}  # kelvin, molar, metres, bytes, tesla, tons
_MONEY_AND_SUFFIX = re.compile(r"([A-Z]{0,2}[^\w%‰°]|[A-Z]{3}|)(.*)")


def in_one_unit(
    values: np.ndarray, units: np.ndarray, multiply: bool | None, plurals: bool
) -> tuple[np.ndarray, str, bool]:
    """The values, NaN for those in another unit than the column's; that unit; and whether any was multiplied.

    `multiply` is guessed if None. With `plurals`, "year" and "years" are one unit.
    """
    if not (units != "").any():
        return values, "", False
    codes, distinct = pd.factorize(np.where(np.isnan(values), "", units))
    parts = [_split(unit) for unit in distinct]
    factors = np.array([_FACTORS.get(suffix, 1.0) for _, suffix in parts])
    if multiply is None:
        multiply = _are_multipliers(parts, values)
    if multiplied := bool(multiply and (factors > 1).any()):
        # Rounded, as 4.35 * 1000 is not quite 4350.
        values = np.where(factors[codes] > 1, np.round(values * factors[codes], 3), values)
        distinct = [money + suffix * (suffix not in _FACTORS) for money, suffix in parts]
    if plurals:
        distinct = [f"{unit}s" if unit and f"{unit}s" in distinct else unit for unit in distinct]
    units = np.array(distinct, object)[codes]
    unit = _usual_unit(units[~np.isnan(values)])
    return np.where((units == "") | (units == unit), values, np.nan), unit, multiplied


def _split(unit: str) -> tuple[str, str]:
    found = _MONEY_AND_SUFFIX.fullmatch(unit)
    return (found[1], found[2]) if found else ("", unit)


def _are_multipliers(parts: list[tuple[str, str]], values: np.ndarray) -> bool:
    """A letter that may be a unit multiplies only money, or beside a letter for another power."""
    suffixes = {suffix for _, suffix in parts} - {""}
    if not suffixes or suffixes - _FACTORS.keys():
        return False
    if suffixes == {"K"} and ("", "") in parts:  # 950 and 1.2K; temperatures lie closer together
        return bool(np.nanmax(values) > 3 * np.nanmin(values))
    money = any(money for money, _ in parts)
    return money or bool(suffixes - _ALSO_UNITS) or len({_FACTORS[suffix] for suffix in suffixes}) > 1


def _usual_unit(units: np.ndarray) -> str:
    for unit, times in Counter(units[units != ""]).most_common(1):
        money = not re.search(r"[%‰]|[^\W\d]", unit)  # often typed in only some of the cells
        if money or times > len(units) / 2:
            return unit
    return ""
