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
    "misfit_columns",
)
_PREFIX = "topoviz_"
# People have their own columns called "mode" or "neuron"; only an export has all the plain names
# and one of the odd ones.
_PLAIN, _ODD = ("neuron", "mode", "outlier_score"), ("map_row", "mode_name", "mode_confidence", "fits_map")
FORMULA_START = r"(\s*[-+=@]|[\t\r])"


def earlier_results(columns: Iterable[str]) -> list[str]:
    """The columns that an earlier export added, if the table is one."""
    present = set(columns)
    found = {name: _PREFIX + name if _PREFIX + name in present else name for name in RESULT_COLUMNS}
    if not (present >= {found[name] for name in _PLAIN} and present & {found[name] for name in _ODD}):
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
    return pc.replace_substring_regex(cells, f"^'{FORMULA_START}", r"\1")
