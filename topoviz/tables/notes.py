"""Notices that the user can act on."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

# The reader says this of a file, for those who only read it. The preparation asks it of the trained columns.
LIKELY_CODE = "is used as a number but looks like a code for missing values"


class Note(str):
    """A notice that carries the change of `Choices` which undoes or settles it.

    It is a string, so a list of notices stays a list of sentences. The page shows `action` on a button,
    the command line spells `change` as options, and `Choices.changed` applies it.
    """

    action: str
    change: dict[str, Any]
    question: bool  # only the user can tell what is right, and the result may hang on it

    def __new__(
        cls, text: str, action: str = "", change: Mapping[str, Any] | None = None, question: bool = False
    ) -> Self:
        note = super().__new__(cls, text)
        note.action, note.change, note.question = action, dict(change or {}), question
        return note


def is_question(notice: str) -> bool:
    return isinstance(notice, Note) and notice.question


def gathered(of_reading: Sequence[str], *of_preparation: Sequence[str]) -> tuple[str, ...]:
    """A table's notices: the questions, then the others in the order of the steps."""
    notices = [notice for notice in of_reading if LIKELY_CODE not in notice]
    notices += [notice for step in of_preparation for notice in step]
    return tuple(sorted(notices, key=lambda notice: not is_question(notice)))


def notice_to_json(notice: str) -> str | dict[str, Any]:
    return {"text": str(notice), **vars(notice)} if isinstance(notice, Note) else notice


def notice_from_json(stored: str | dict[str, Any]) -> str:
    return stored if isinstance(stored, str) else Note(**stored)
