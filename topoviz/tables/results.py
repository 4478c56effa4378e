"""The names of the columns that an export adds, and how they are known again in an upload."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

RESULT_COLUMNS = (
    "neuron",
    "map_row",
    "map_column",
    "map_x",
    "map_y",
    "mode",
    "mode_name",
    "mode_confidence",
    "outlier_score",
    "fits_map",
)
_PREFIX = "topoviz_"
# People have their own columns called "mode" or "neuron"; only an export has all of these.
_SIGNATURE = ("neuron", "mode", "outlier_score")


def earlier_results(columns: Iterable[str]) -> list[str]:
    """The columns that an earlier export added, if the table is one."""
    present = set(columns)
    found = {name: _PREFIX + name if _PREFIX + name in present else name for name in RESULT_COLUMNS}
    if not all(found[name] in present for name in _SIGNATURE):
        return []
    return [column for column in found.values() if column in present]


def result_names(columns: Iterable[str]) -> dict[str, str]:
    """The name to write each result under. It replaces an earlier result, never a column of the user's."""
    present = set(columns)
    own = present - set(earlier_results(present))
    names = {}
    for result in RESULT_COLUMNS:
        name = result
        while name in own:
            name = _PREFIX + name
        names[result] = name
    return names


def without_guards(cells: pa.Array) -> pa.Array:
    """Cells of an export, without the quote that kept a spreadsheet from taking them for formulas."""
    if not pc.any(pc.starts_with(cells, "'")).as_py():
        return cells
    return pc.replace_substring_regex(cells, r"^'(\s*[-+=@]|[\t\r])", r"\1")
