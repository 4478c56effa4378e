"""Why a selection's counts differ from what is marked, where they do."""

import numpy as np

from topoviz._util.wording import count
from topoviz.analysis import Analysis
from topoviz.figures.views import marked_rows

_MOST_NAMED = 4


def discrepancies(
    analysis: Analysis, neurons: list[int], rows: np.ndarray, group: int | None = None, row: int | None = None
) -> str:
    """Sentences about the `rows` of the selected `neurons`, or of a whole `group`, or about one `row`."""
    sentences = _of_cells(analysis, neurons, rows) if group is None else _of_group(analysis, rows, group)
    if row is not None:
        own, cell = analysis.rows.group[row], analysis.groups.neuron_labels[analysis.rows.neuron[row]]
        if own != cell:
            names = analysis.group_names
            sentences.insert(0, f"This row is in {names[own]}, but lies in a cell of {names[cell]}.")
    if (marked := len(marked_rows(analysis, rows))) < len(rows):
        sentences.append(f"Data space marks a sample of {marked:,}.")
    return " ".join(sentences)


def _of_group(analysis: Analysis, rows: np.ndarray, group: int) -> list[str]:
    groups, sentences = analysis.groups, []
    marked = (groups.neuron_labels == group)[analysis.rows.neuron]
    within = int(marked[rows].sum())
    if away := len(rows) - within:
        sentences.append(
            f"The marked cells hold {within:,} of its rows; mixed cells elsewhere hold {away:,}."
        )
    if guests := int(marked.sum()) - within:
        sentences.append(f"The marked cells also hold {count(guests, 'row')} of other {groups.noun}s.")
    if groups.are_found and groups.markers[group] not in analysis.finder.peaks_:
        sentences.append("It has no hill of its own on this map.")
    return sentences


def _of_cells(analysis: Analysis, neurons: list[int], rows: np.ndarray) -> list[str]:
    held, coloured = analysis.rows.group[rows], analysis.groups.neuron_labels[analysis.rows.neuron[rows]]
    if (held == coloured).all():
        return []
    sizes = np.bincount(held)
    largest = [group for group in np.argsort(-sizes, kind="stable")[:_MOST_NAMED] if sizes[group]]
    parts = [f"{sizes[group]:,} in {analysis.group_names[group]}" for group in largest]
    if rest := len(rows) - sizes[largest].sum():
        parts.append(f"{rest:,} in others")
    return [f"{'A mixed cell' if len(neurons) == 1 else 'Some cells are mixed'}: {', '.join(parts)}."]
