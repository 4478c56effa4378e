"""The `Choices` that the options of `topoviz fit` come to."""

from argparse import Namespace
from typing import Any

import pandas as pd

from topoviz.analysis.keywords import with_roles
from topoviz.errors import InputError
from topoviz.tables import Choices
from topoviz.tables.answers import parse_order


def choices_from(args: Namespace, table: pd.DataFrame | None = None) -> Choices:
    """Without the table, all that can be checked before it is read."""
    given: dict[str, Any] = {
        name: getattr(args, name)
        for name in ("label", "scaling", "log", "without", "time", "day_first")
        if name in args
    }
    choices = Choices(weights=dict(getattr(args, "weight", [])), **given)
    for kind, *names in getattr(args, "transform", []):
        choices = choices.changed(
            {"transforms": dict.fromkeys(names, kind)} if names else {"transform": kind}
        )
    for code, *names in getattr(args, "missing_in", []):
        if not names:
            raise InputError("--missing-in needs a number and then columns, such as --missing-in 0 height.")
        choices = choices.changed({"missing_codes": {name: [code] for name in names}})
    for text, *names in getattr(args, "order", []):
        if not names:
            raise InputError('--order needs answers and then columns, such as --order "low < high" Q1 Q2.')
        choices = choices.changed({"orders": dict.fromkeys(names, parse_order(text))})
    choices = choices.changed({"orders": dict.fromkeys(getattr(args, "unordered", []), ())})

    return with_roles(choices, vars(args), table)
