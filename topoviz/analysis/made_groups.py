"""What is said of segments and edited groups. They were made, not tested, so no word here claims evidence."""

from topoviz._util.wording import count
from topoviz.analysis.editing import variance_explained
from topoviz.analysis.grouped import GroupedRows
from topoviz.analysis.shown_groups import ShownGroups


def headline(grouped: GroupedRows) -> str:
    groups = grouped.groups
    made = f"{count(len(groups), groups.noun)} in {count(len(grouped.rows), 'row')}"
    edited = ", as edited" * (groups.kind == "edited")
    if groups.noun == "group" or len(groups) == 1:
        return f"{made}{edited}."
    return f"{made}{edited}, explaining {variance_explained(grouped):.0%} of the variance."


def caveat(groups: ShownGroups) -> str:
    if groups.noun == "segment":
        return "Segments are cut to be compact. They describe the rows, and needn't be separate groups."
    return "These groups were edited, so their borders are a choice and have not been tested."
