"""Orange's headers, which give each column a type and a role: in two rows of their own, or as "cD#name"."""

import re
from typing import NamedTuple

_TYPES = r"|[cdst]|continuous|numeric|discrete|categorical|string|text|time|basket"
_SURE_WORDS = r"continuous|discrete|class|meta"
_ROLES = {"class": "label", "meta": "show", "ignore": "ignore", "weight": "show"}
_ROLES |= {flag[0]: role for flag, role in _ROLES.items()}
_PREFIXED = re.compile(r"([cmi][CDST]?|[CDST][cmi]?)#(.+)")


class Columns(NamedTuple):
    header_rows: int
    names: list[str]
    kinds: dict[str, str]
    roles: dict[str, str]


def orange_columns(rows: list[list[str]]) -> Columns | None:
    """What the first rows declare, or None if they are not Orange's."""
    names, types, flags = ([cell.strip() for cell in row] for row in [*rows, [], []][:3])
    if len(rows) > 3 and _are_types(types, flags, rows[3]) and all(map(_is_flag, " ".join(flags).split())):
        return _columns(3, names, types, [cell.split() for cell in flags])
    marked = [_PREFIXED.fullmatch(name) for name in names]
    # "C#" alone may start a name, so one prefix must give a role, or most names must have one.
    if any(found and not found[1].isupper() for found in marked) or sum(map(bool, marked)) > len(names) / 2:
        prefixes = [found[1] if found else "" for found in marked]
        return _columns(
            1,
            [found[2] if found else name for found, name in zip(marked, names, strict=True)],
            [re.sub("[cmi]", "", prefix).lower() for prefix in prefixes],
            [re.findall("[cmi]", prefix) for prefix in prefixes],
        )
    return None


def _are_types(types: list[str], flags: list[str], first_row: list[str]) -> bool:
    """Single letters could be data, so a word must be spelled out, or a "c" must stand above a number."""
    if not all(re.fullmatch(_TYPES, cell) or " " in cell for cell in types):  # a category may list its levels
        return False
    return any(re.fullmatch(_SURE_WORDS, cell) for cell in (*types, *flags)) or any(
        kind == "c" and re.fullmatch(r"[-+\d.,eE ]*\d\s*|\?", cell)
        for kind, cell in zip(types, first_row, strict=False)
    )


def _is_flag(word: str) -> bool:
    return word in _ROLES or "=" in word


def _columns(header_rows: int, names: list[str], types: list[str], flags: list[list[str]]) -> Columns:
    numeric = ("", "c", "continuous", "numeric", "t", "time")
    kinds = {name: "text" for name, kind in zip(names, types, strict=False) if kind not in numeric}
    roles = {
        name: _ROLES[flag] for name, own in zip(names, flags, strict=False) for flag in own if flag in _ROLES
    }
    return Columns(header_rows, names, kinds, roles)
