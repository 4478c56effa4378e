"""Notices that the user can act on."""

from collections.abc import Mapping
from typing import Any, Self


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


def notice_to_json(notice: str) -> str | dict[str, Any]:
    return {"text": str(notice), **vars(notice)} if isinstance(notice, Note) else notice


def notice_from_json(stored: str | dict[str, Any]) -> str:
    return stored if isinstance(stored, str) else Note(**stored)
