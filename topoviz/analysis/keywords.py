"""The keywords of `analyse`: the options of `topoviz fit`, and the fields of `Settings` and `Choices`."""

from collections.abc import Mapping
from dataclasses import fields, replace
from difflib import get_close_matches
from typing import Any

import pandas as pd

from topoviz.analysis.settings import Settings
from topoviz.errors import InputError
from topoviz.maps.registry import METHODS
from topoviz.tables import Choices, ReadOptions, guess_roles
from topoviz.tables.reading.options import KINDS

_SYNONYMS = {"groups": "n_groups", "weight": "weights", "order": "orders", "missing_in": "missing_codes"}
_ROLES = {"columns": "train", "train": "train", "show": "show", "ignore": "ignore", "row_name": "name"}
_LISTS = {*_ROLES, "names", "unordered", "log", "without", *(f"as_{kind}" for kind in KINDS)}
_OWN = {setting.name for method in METHODS.values() for setting in method.settings}
_FIELDS: dict[type, set[str]] = {
    kind: {field.name for field in fields(kind)} for kind in (Settings, Choices, ReadOptions)
}
_KNOWN = {*_SYNONYMS, *_LISTS, *_OWN}.union(*_FIELDS.values())


class Keywords:
    """Laid over `settings`. All that can be checked without the table is checked at once."""

    def __init__(self, given: Mapping[str, Any], settings: Settings) -> None:
        for name in given.keys() - _KNOWN:
            hint = "".join(f" Did you mean {close}?" for close in get_close_matches(name, _KNOWN, 1))
            raise InputError(f"analyse has no option {name}.{hint}")
        self._given = {
            _SYNONYMS.get(name, name): [value] if name in _LISTS and isinstance(value, str) else value
            for name, value in given.items()
            if value is not None
        }
        if "segments" in self._given and "n_groups" in self._given:
            raise InputError("Ask for segments or for a number of found groups, not both.")
        self.names = self._given.get("names", [])
        self.reading = self._of(ReadOptions)
        if kinds := {name: kind for kind in KINDS for name in self._given.get(f"as_{kind}", [])}:
            self.reading["kinds"] = self.reading.get("kinds", {}) | kinds
        changes = self._of(Settings)
        if own := {name: value for name, value in self._given.items() if name in _OWN}:
            changes["options"] = changes.get("options", settings.options) | own
        self._settings = replace(settings, **changes)
        self._choices = self._settings.choices.changed(self._of(Choices)).changed(
            {"orders": dict.fromkeys(self._given.get("unordered", []), ())}
        )

    def _of(self, kind: type) -> dict[str, Any]:
        return {name: value for name, value in self._given.items() if name in _FIELDS[kind]}

    def settings(self, table: pd.DataFrame) -> Settings:
        return replace(self._settings, choices=with_roles(self._choices, self._given, table))


def with_roles(choices: Choices, given: Mapping[str, Any], table: pd.DataFrame | None) -> Choices:
    """With the roles that lists of columns give. Beside "columns", which needs the table, no other trains."""
    roles = {}
    if "columns" in given and table is not None:
        roles = {name: "show" for name, guess in guess_roles(table, choices).items() if guess.role == "train"}
    for option, role in _ROLES.items():
        names = given.get(option, [])
        roles |= dict.fromkeys([names] if isinstance(names, str) else map(str, names), role)
    return choices.changed({"roles": roles})
