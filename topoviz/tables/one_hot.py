"""Yes/no columns that together spell one category, as `get_dummies` writes it."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

# Evidence is the number of rows that would have two of the columns set if these were unrelated.
_EVIDENCE_WITH_NAME, _EVIDENCE_ALONE = 2.0, 8.0


def one_hot_sets(flags: dict[str, np.ndarray]) -> list[list[str]]:
    """The sets of columns of which no row has two set. `flags` are the yes/no columns, in the table's order.

    A set shares the start of its names, or stands side by side. One level may have been dropped.
    """
    chance = np.log(max(len(flags), 1))  # the more columns, the more that exclude each other by luck
    by_stem = defaultdict(list)
    for name in flags:
        if start := re.match(r".+?(?=[_.:=\s\[(-])|[^A-Z]+(?=[A-Z])", name):
            by_stem[start[0]].append(name)
    found = [
        run
        for names in by_stem.values()
        for run, evidence, _ in _exclusive_runs(names, flags)
        if evidence >= _EVIDENCE_WITH_NAME + chance
    ]
    taken = {name for run in found for name in run}
    return found + [
        run
        for run, evidence, complete in _exclusive_runs([name for name in flags if name not in taken], flags)
        if evidence >= (_EVIDENCE_WITH_NAME if complete else _EVIDENCE_ALONE) + chance
    ]


def _exclusive_runs(
    names: list[str], flags: dict[str, np.ndarray]
) -> Iterator[tuple[list[str], float, bool]]:
    """Neighbours that exclude each other, the evidence for that, and whether they cover every row."""
    start = 0
    while start < len(names) - 1:
        covered, evidence, end = flags[names[start]], 0.0, start + 1
        while end < len(names) and not (covered & (flag := flags[names[end]])).any():
            evidence += np.count_nonzero(covered) * np.count_nonzero(flag) / len(flag)
            covered, end = covered | flag, end + 1
        if end - start > 1:
            yield names[start:end], evidence, bool(covered.all())
        start = end
