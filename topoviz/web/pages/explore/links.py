"""Links to a run on bundled data. They hold its settings, so they work for anyone and on any server."""

import json
import math
from dataclasses import asdict, replace
from typing import Any
from urllib.parse import urlencode

from topoviz.analysis import Analysis, Settings
from topoviz.datasets import DATASETS
from topoviz.errors import InputError
from topoviz.web.pages.explore.data.draft import bundled
from topoviz.web.storage import current_workspace
from topoviz.web.storage.runs import Run

# In a link "frame" is the frame on show, so the one that was taken as the result needs another name.
_NAMES = {name: name for name in Settings().to_dict()} | {"frame": "result"}


def _is_heavy(settings: Settings) -> bool:
    """A linked run is shared, so nobody can cancel it. It has to be a short one."""
    return (settings.epochs or 0) > 500 or math.prod(settings.shape or ()) > 2500


def link_query(analysis: Analysis) -> str | None:
    """The data set and the settings that differ from its defaults. None for a user's table or a heavy run."""
    key = analysis.data.source.dataset
    if key not in DATASETS or _is_heavy(analysis.settings):
        return None
    defaults = Settings(choices=DATASETS[key].choices).to_dict()
    changed = {
        _NAMES[name]: value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
        for name, value in analysis.settings.to_dict().items()
        if value != defaults[name]
    }
    return urlencode({"data": key} | changed, safe="[],:")


def linked_settings(query: dict[str, str]) -> Settings:
    if query["data"] not in DATASETS:
        raise InputError("This link names a data set that doesn't come with topoviz.")
    asked = {name: _value(query[in_link]) for name, in_link in _NAMES.items() if in_link in query}
    settings = Settings.from_dict(asked)
    if _is_heavy(settings):
        raise InputError(
            "This link asks for a very long training. To run it, choose its settings and press Train."
        )
    return settings if "choices" in asked else replace(settings, choices=DATASETS[query["data"]].choices)


def linked_run(query: dict[str, str]) -> Run:
    """The read-only run that a link stands for. It is trained once, however many people open it."""
    settings = linked_settings(query)
    source = bundled(query["data"]) | {"choices": asdict(settings.choices)}
    return current_workspace().example(DATASETS[query["data"]].title, source, settings.to_dict())


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text
