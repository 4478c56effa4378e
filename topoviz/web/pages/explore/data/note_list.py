"""Notices, each with the button that undoes or settles it."""

from collections.abc import Sequence
from typing import Any

from dash import ctx, html
from dash.exceptions import PreventUpdate

from topoviz.tables import Note
from topoviz.tables.notes import is_question


def button_id(place: Any, position: Any) -> dict[str, Any]:
    return {"type": "note-action", "place": place, "position": position}


def with_button(notices: Sequence[str], position: int, place: str | None) -> list[Any]:
    """`place` tells one list's buttons from another's; without it there is no button."""
    notice = notices[position]
    if place is None or not isinstance(notice, Note):
        return [html.Span(str(notice))]
    look = "button small" if notice.question else "note-action"
    return [
        html.Span(str(notice)),
        " ",
        html.Button(notice.action, id=button_id(place, position), className=look),
    ]


def note_list(notices: Sequence[str], place: str | None, questions: bool = True) -> html.Ul:
    shown = [position for position, notice in enumerate(notices) if questions or not is_question(notice)]
    return html.Ul([html.Li(with_button(notices, position, place)) for position in shown])


def clicked_position() -> int:
    """In a callback on the buttons, which also fires when they are drawn."""
    if not ctx.triggered_id or not ctx.triggered[0]["value"]:
        raise PreventUpdate
    return ctx.triggered_id["position"]


def note_at(notices: Sequence[str], position: int) -> Note:
    """A button may outlive its note by a moment."""
    if position not in range(len(notices)) or not isinstance(note := notices[position], Note):
        raise PreventUpdate
    return note
