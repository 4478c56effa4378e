"""Counts and lists for notices."""

from collections.abc import Sequence


def numbered_group(group: int) -> str:
    """What a group is called until the user names it."""
    return f"Group {group + 1}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(text: str, longest: int = 60) -> str:
    text = " ".join(text.split())
    return f"“{text if len(text) <= longest else text[: longest - 1] + '…'}”"


def listed(names: Sequence[str], most: int = 3, total: int | None = None) -> str:
    """`total` is their number, if `names` holds only the first of them."""
    shown, more = ", ".join(quoted(name) for name in names[:most]), (total or len(names)) - most
    return shown if more <= 0 else f"{shown} and {more:,} more"
