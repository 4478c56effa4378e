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


def listed(names: Sequence[str], most: int = 3) -> str:
    shown = ", ".join(quoted(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
