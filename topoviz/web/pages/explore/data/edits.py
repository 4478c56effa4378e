"""Each control's change to the draft, as a plain function."""

from typing import Any

from topoviz.web.pages.explore.data.draft import Draft, preview


def with_choices(draft: Draft, **changes: Any) -> Draft:
    return draft | {"choices": draft["choices"] | changes}


def with_label(draft: Draft, label: str) -> Draft:
    roles = {name: role for name, role in draft["choices"].get("roles", {}).items() if name != label}
    return with_choices(draft, label=label, roles=roles)


def with_roles(draft: Draft, roles: dict[str, str]) -> Draft:
    kept = draft["choices"].get("roles", {})
    if "name" in roles.values():
        kept = {name: "show" if role == "name" else role for name, role in kept.items()}
    label = draft["choices"].get("label")
    if roles.get(label, "show") != "show":
        label = ""
    return with_choices(draft, roles=kept | roles, label=label)


def with_options(draft: Draft, options: dict[str, Any]) -> Draft:
    """Read the file another way, and keep the choices for the columns that are still there."""
    kinds = options.pop("kinds", draft["options"].get("kinds", {}))
    reading = preview(draft | {"options": options}).reading
    if reading is None:
        return draft | {"options": options}
    names = set(reading.table.columns)
    if kinds := {name: kind for name, kind in kinds.items() if name in names}:
        options["kinds"] = kinds
    choices = draft["choices"]
    return with_choices(
        draft | {"options": options},
        roles={name: role for name, role in choices.get("roles", {}).items() if name in names},
        weights={name: weight for name, weight in choices.get("weights", {}).items() if name in names},
        log=[name for name in choices.get("log", []) if name in names and kinds.get(name) != "text"],
        label=choices.get("label") if choices.get("label") in {"", *names} else None,
    )


def with_column(draft: Draft, name: str, setting: str, value: Any) -> Draft:
    choices = draft["choices"]
    match setting:
        case "role":
            return with_roles(draft, {name: value})
        case "kind":
            kinds = draft["options"].get("kinds", {}) | {name: value}
            return with_options(draft, draft["options"] | {"kinds": kinds})
        case "log":
            others = [other for other in choices.get("log", []) if other != name]
            return with_choices(draft, log=[*others, name] if value else others)
    weights = {other: weight for other, weight in choices.get("weights", {}).items() if other != name}
    return with_choices(draft, weights=weights if value in (None, 1) else weights | {name: value})
