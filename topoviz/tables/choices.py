"""What the user asks of the preparation, and how that is laid over the guesses."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field

import pandas as pd

from topoviz import limits
from topoviz._util.wording import listed, quoted
from topoviz.errors import InputError
from topoviz.tables.roles import CATEGORY, EMPTY, ROLES, Guess, guess_label
from topoviz.tables.scaling import SCALINGS
from topoviz.tables.typed import is_numeric


@dataclass(frozen=True)
class Choices:
    """What the user asked for. All that is left out is guessed."""

    roles: dict[str, str] = field(default_factory=dict)
    label: str | None = None  # "" for no label
    scaling: str = "standard"
    log: tuple[str, ...] = ()
    weights: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "log", tuple(self.log))  # JSON gives a list
        if self.scaling not in SCALINGS:
            raise InputError(f"Unknown scaling {self.scaling!r}; choose from {', '.join(SCALINGS)}.")
        for name, role in self.roles.items():
            if role not in ROLES:
                raise InputError(f"Unknown role {role!r} for {quoted(name)}; choose from {', '.join(ROLES)}.")
        for name, weight in self.weights.items():
            if not isinstance(weight, int | float) or not 1e-6 <= weight <= 1e6:
                raise InputError(f"The weight of {quoted(name)} must lie between 0.000001 and 1,000,000.")


def settle_roles(
    table: pd.DataFrame, choices: Choices, guesses: dict[str, Guess]
) -> tuple[dict[str, str], str | None, list[str]]:
    """The roles, the label, and notices of the columns that one might expect to be trained on."""
    named = [*choices.roles, *choices.log, *choices.weights, *filter(None, [choices.label])]
    if unknown := [name for name in dict.fromkeys(named) if name not in table.columns]:
        raise InputError(f"The table has no column {listed(unknown)}. It has {listed(table.columns, 12)}.")
    if len(table) < 2 or (table.iloc[1].equals(table.iloc[0]) and table.duplicated().iloc[1:].all()):
        raise InputError("The table has too few distinct rows: a map needs at least two.")
    label = guess_label(table, guesses) if choices.label is None else choices.label or None
    roles = {name: guess.role for name, guess in guesses.items()}
    if "name" in choices.roles.values():
        roles = {name: "show" if role == "name" else role for name, role in roles.items()}
    if choices.label:
        roles[choices.label] = "show"
    roles |= choices.roles
    if choices.label is None and label and roles[label] != "show":
        label = None

    left_out: dict[str, list[str]] = {}
    for (name, guess), numeric in zip(guesses.items(), is_numeric(table), strict=True):
        if (
            (numeric or guess is EMPTY)
            and guess.role != "train"
            and name not in choices.roles
            and name != label
        ):
            left_out.setdefault(guess.reason, []).append(name)
    notices = [f"Not trained on ({reason}): {listed(names)}." for reason, names in left_out.items()]
    categories = [name for name in roles if guesses[name] is CATEGORY and name not in (label, *choices.roles)]
    if len(categories) > list(roles.values()).count("train"):
        notices.append(f"Shown but not trained on, unless you ask (categories): {listed(categories)}.")
    for name, numeric in zip(roles, is_numeric(table), strict=True):
        if (
            not numeric
            and (name == label or roles[name] == "train")
            and (twins := _spelled_twice(table[name]))
        ):
            notices.append(f"{quoted(name)}: {listed(twins)} count as different categories.")
    return roles, label, notices


def _spelled_twice(column: pd.Series) -> list[str]:
    """Levels that differ only in case, width or a full stop."""
    spellings = defaultdict(list)
    for level in column.unique().dropna()[: limits.MAX_LEVELS].tolist():
        spellings[unicodedata.normalize("NFKC", level).casefold().rstrip(".")].append(level)
    return [level for levels in spellings.values() if len(levels) > 1 for level in levels]
