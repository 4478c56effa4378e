"""How many groups there are and how surely, in words."""

from topoviz.valleys import tuning
from topoviz.valleys.grouping import Grouping


def too_few_rows(grouping: Grouping) -> bool:
    """Whether finding one group says little."""
    return grouping.n_main == 1 and grouping.leaf_rows.sum() < tuning.LEVELS.fewest_rows_to_tell


def verdict(grouping: Grouping, n_shown: int) -> str:
    main, finest, found = grouping.n_main, grouping.n_real, _of_main_groups(grouping)
    if n_shown == main:
        return found + (f" They hold {finest} finer parts." if finest > main else "")
    if main < n_shown <= finest:
        return f"Showing {n_shown}, as asked: real parts of {main} main groups."
    if too_few_rows(grouping):
        return f"Showing {n_shown}, as asked. {found}"
    return f"Showing {n_shown}, as asked. The data supports {found[0].lower()}{found[1:]}"


def _of_main_groups(grouping: Grouping) -> str:
    main, firm = grouping.n_main, grouping.n_firm
    if too_few_rows(grouping):
        return f"Too few rows to tell: with {grouping.leaf_rows.sum()}, only groups far apart would show."
    if main == 1:
        return "One group: the rows show no valley beyond what chance would leave."
    tentative = grouping.group_strengths(main)[0].count("tentative")
    if not tentative and not grouping.is_resampled:
        return f"{main} groups, by one search. Train again to see if they come back."
    if not tentative:
        return f"{main} groups, each of which comes back when the rows are resampled."
    share = "all" if tentative == main else f"{tentative} of them"
    if firm == main:
        return f"{main} groups, {share} tentative: some resamples divide the rows further."
    fewest = "the rows may be one group" if firm == 1 else f"there may be as few as {firm}"
    return f"{main} groups, {share} tentative: {fewest}."
