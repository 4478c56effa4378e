"""Edits of the groups: the route that makes them, and the buttons that ask for them (assets/edits.js).

The page sends each edit by itself, in order, and the server makes it on the run as it is stored then.
"""

import json
from typing import Any

import flask
import pydantic
from dash import ClientsideFunction, Dash, Input, Output, html

from topoviz.analysis import Analysis
from topoviz.errors import InputError
from topoviz.web import ids
from topoviz.web.shown import Stored, shown_analysis, stored
from topoviz.web.storage import current_workspace

# The methods of `Analysis` that the page may call, and their arguments.
_EDITS: dict[str, pydantic.TypeAdapter[Any]] = {
    "renamed": pydantic.TypeAdapter(tuple[int, str]),
    "merged": pydantic.TypeAdapter(tuple[int, ...]),
    "split": pydantic.TypeAdapter(tuple[int]),
    "with_group": pydantic.TypeAdapter(tuple[list[int], str]),
    "segmented": pydantic.TypeAdapter(tuple[int]),
    "regrouped": pydantic.TypeAdapter(tuple[int | None]),
    "undone": pydantic.TypeAdapter(tuple[()]),
}
_BY_NUMBER = ("renamed", "merged", "split")
CHANGED = "The groups have changed since this was drawn, so nothing was done. Look again, and repeat it."


def edit(analysis: Analysis, action: str, *arguments: Any, **aria: str) -> dict[str, Any]:
    """The attributes that make an element send an edit. A box in it adds its value as the last argument."""
    asked = json.dumps({"action": action, "arguments": arguments, "cut": analysis.model.cut})
    return {"data-edit": asked} | {f"aria-{name}": value for name, value in aria.items()}


def require_cut(analysis: Analysis, cut: object) -> None:
    """A group's number means something only among the groups that the page was showing."""
    if cut != analysis.model.cut:
        raise InputError(CHANGED)


def undo_button() -> html.Span:
    return html.Span(id="undo-holder")


def register(app: Dash) -> None:
    app.clientside_callback(
        ClientsideFunction("edits", "follow"), Output("undo-holder", "hidden"), Input(ids.RUN, "data")
    )

    @app.callback(Output("undo-holder", "children"), Input(ids.RUN, "data"))
    def offer_undo(shown: Stored) -> html.Button | None:
        if not (analysis := shown_analysis(shown)).history:
            return None
        title = f"Undo {analysis.history[-1].edit}"
        return html.Button("Undo", id="undo", className="button", title=title, **edit(analysis, "undone"))

    @app.server.post("/edit/<run_id>")
    def make_edit(run_id: str) -> dict[str, Any]:
        """Answers with what to write to the RUN store."""
        run, asked = current_workspace().run(run_id), flask.request.get_json(silent=True)
        try:
            action = asked["action"]  # type: ignore[index]
            arguments, cut = _EDITS[action].validate_python(asked["arguments"]), asked.get("cut")  # type: ignore[index, union-attr]
        except (TypeError, KeyError, pydantic.ValidationError):
            raise InputError("This edit can't be read. Reload the page.") from None

        def change(analysis: Analysis) -> Analysis:
            if action in _BY_NUMBER:
                require_cut(analysis, cut)
            return getattr(analysis, action)(*arguments)

        return stored(run.edit(change))
