"""A note's change of choices, spelled as options of `topoviz fit`."""

import shlex
from collections import defaultdict

from topoviz.tables import Note

_MOST_COLUMNS = 12


def remedy(notice: str) -> str:
    """What to add to the command to act on a notice; empty if there is nothing to do."""
    if not isinstance(notice, Note):
        return ""
    change, by_option = notice.change, defaultdict(list)
    for name, role in change.get("roles", {}).items():
        by_option[f"--{role}"].append(name)
    for name in change.get("orders", {}):
        by_option["--unordered"].append(name)
    for name, (code,) in change.get("missing_codes", {}).items():
        by_option[f"--missing-in {code:.15g}"].append(name)
    if "transform" in change:
        by_option[f"--transform {change['transform']}"] = []
    if "day_first" in change:
        by_option["--day-first" if change["day_first"] else "--no-day-first"] = []
    if "without" in change:
        by_option["--without"] = change["without"]
    return " ".join(
        " ".join([option, *map(shlex.quote, names[:_MOST_COLUMNS]), *["…"] * (len(names) > _MOST_COLUMNS)])
        for option, names in by_option.items()
    )
