"""Each control's change to the draft, as a plain function."""

from dataclasses import asdict
from typing import Any

from topoviz.tables import STEPS, Choices, Note
from topoviz.tables.answers import in_order, parse_order
from topoviz.web.pages.explore.data.draft import Draft, Preview, preview


def with_choices(draft: Draft, **changes: Any) -> Draft:
    return draft | {"choices": draft["choices"] | changes}


def with_note(draft: Draft, note: Note) -> Draft:
    return draft | {"choices": asdict(Choices(**draft["choices"]).changed(note.change))}


def steps_taken(draft: Draft) -> list[str]:
    return list(filter(Choices(without=draft["choices"].get("without", ())).takes, STEPS))


def with_steps(draft: Draft, taken: list[str]) -> Draft:
    return with_choices(draft, without=[step for step in STEPS if step not in taken])


def transform_of(draft: Draft, name: str) -> str:
    choices = draft["choices"]
    usual = "log" if name in choices.get("log", []) else choices.get("transform", "auto")
    return choices.get("transforms", {}).get(name, usual)


def with_transform(draft: Draft, kind: str, names: list[str] | None = None) -> Draft:
    """Of these columns, or else of all."""
    if names is None:
        return with_choices(draft, transform=kind, transforms={}, log=[])
    return with_choices(draft, transforms=draft["choices"].get("transforms", {}) | dict.fromkeys(names, kind))


def order_of(draft: Draft, shown: Preview, name: str) -> list[str]:
    return list(draft["choices"].get("orders", {}).get(name, in_order(shown.guesses[name].order or {})))


def with_order(draft: Draft, name: str, text: str) -> Draft:
    """Questions on one scale are corrected together."""
    shown = preview(draft)
    before = order_of(draft, shown, name)
    trained = [other for other, role in shown.roles.items() if role == "train"]
    alike = [other for other in trained if order_of(draft, shown, other) == before] if before else []
    orders = dict.fromkeys([name, *alike], parse_order(text))
    return with_choices(draft, orders=draft["choices"].get("orders", {}) | orders)


def with_label(draft: Draft, label: str) -> Draft:
    roles = {name: role for name, role in draft["choices"].get("roles", {}).items() if name != label}
    return with_choices(draft, label=label, roles=roles)


def time_of(draft: Draft, shown: Preview) -> str:
    return (shown.preparation.time if shown.preparation else draft["choices"].get("time")) or ""


def with_time(draft: Draft, time: str) -> Draft:
    roles = {name: role for name, role in draft["choices"].get("roles", {}).items() if name != time}
    return with_choices(draft, time=time, day_first=None, roles=roles)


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
    choices, numbers = draft["choices"], set(reading.table.select_dtypes("number").columns)
    by_column = {"roles": names, "weights": names, "orders": names - numbers}
    by_column |= {"transforms": numbers, "missing_codes": numbers}
    return with_choices(
        draft | {"options": options},
        **{
            part: {name: value for name, value in choices.get(part, {}).items() if name in fitting}
            for part, fitting in by_column.items()
        },
        log=[name for name in choices.get("log", []) if name in numbers],
        label=choices.get("label") if choices.get("label") in {"", *names} else None,
        time=choices.get("time") if choices.get("time") in {"", *names} else None,
    )


def with_column(draft: Draft, name: str, setting: str, value: Any) -> Draft:
    match setting:
        case "role":
            return with_roles(draft, {name: value})
        case "kind":
            kinds = draft["options"].get("kinds", {}) | {name: value}
            return with_options(draft, draft["options"] | {"kinds": kinds})
        case "transform":
            return with_transform(draft, value, [name])
        case "order":
            return with_order(draft, name, value or "")
    part, unset = ("missing_codes", []) if setting == "missing" else ("weights", 1)
    others = {other: kept for other, kept in draft["choices"].get(part, {}).items() if other != name}
    return with_choices(draft, **{part: others if value in (None, unset) else others | {name: value}})
