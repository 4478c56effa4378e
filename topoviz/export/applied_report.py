"""The report on new rows, once they are placed."""

from collections.abc import Iterator

from topoviz.analysis.applied import Applied
from topoviz.export.report import course_section, rendered
from topoviz.figures import applied_words, groups_words
from topoviz.figures.groups_map import new_rows_map

_WORST_ROWS = 12


def applied_report(applied: Applied, model_name: str) -> Iterator[bytes]:
    """One HTML file, like the report of a run."""
    yield rendered(
        "applied_report.html",
        title=applied.data.source.name,
        model=model_name,
        applied=applied,
        summary=groups_words.placed(applied.rows),
        blamed=applied_words.blamed(applied),
        course=course_section(applied, applied.course, applied.departures) if applied.has_course else None,
        map=new_rows_map(applied.model, applied.rows),
        map_hint=applied_words.MAP_HINT,
        shares=applied_words.shares(applied),
        shifted=applied_words.shifted(applied),
        no_shift=applied_words.NO_SHIFT,
        worst=applied_words.worst(applied, _WORST_ROWS),
        credit="",
    ).encode()
