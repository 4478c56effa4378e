"""The stability check: a background job that retrains on resamples, and the panel that shows it."""

from collections import Counter
from typing import Any

from dash import Dash, Input, Output, ctx, html

from topoviz._util.wording import count
from topoviz.analysis import Analysis
from topoviz.density.stability import stability
from topoviz.figures.groups_words import percent
from topoviz.figures.palette import group_colour
from topoviz.web import ids
from topoviz.web.components import bar, panel, swatch
from topoviz.web.jobs.job import Report
from topoviz.web.shown import Stored, found_analysis, shown_run
from topoviz.web.storage import current_workspace
from topoviz.web.waiting import Waiting

_WAITING = Waiting("stability", "Training on resamples")


def check(report: Report, run_id: str, n_groups: int | None, frame: int | None) -> dict[str, Any]:
    """`frame` is unused but for naming the job, so that another frame gets another check."""
    analysis = current_workspace().run(run_id).analysis()
    finder = analysis.finder.regroup(n_groups)
    found = stability(finder, analysis.matrix, progress=lambda done, total: report(done / total))
    return {"agreement": found.agreement, "words": found.words, "group_counts": found.group_counts}


def layout() -> html.Section:
    return panel(
        "Would the groups come back?",
        html.Div(id="stability"),
        _WAITING.layout(),
        term="stability",
        hint="Trains afresh on random samples of the rows, and sees how much of each group is found again.",
        tools=html.Button("Check stability", id="check-stability", className="button primary"),
        className="whole",
    )


def register(app: Dash) -> None:
    @app.callback(
        output=[Output("stability", "children"), Output("check-stability", "hidden")],
        inputs=[Input(ids.RUN, "data"), Input("check-stability", "n_clicks"), _WAITING.inputs],
    )
    def follow(shown: Stored, clicks: int | None, polls: list[int | None]) -> tuple[Any, bool]:
        found_analysis(shown)
        run = shown_run(shown)
        analysis = run.analysis()
        job = run.job(check, analysis.settings.n_groups, analysis.settings.frame)
        state = _WAITING.follow(
            job, polls, start=bool(clicks) and ctx.triggered_id == "check-stability"
        ).state
        return _table(analysis, job.result()) if state == "done" else None, state != "idle"


def _table(analysis: Analysis, found: dict[str, Any]) -> list[Any]:
    tally = Counter(found["group_counts"])
    outcomes = ", ".join(f"{count(groups, 'group')} in {times}" for groups, times in tally.most_common())
    rows = [
        html.Tr(
            [
                html.Td([swatch(group_colour(group)), name]),
                html.Td(bar(share, group_colour(group))),
                html.Td(percent(share), className="number"),
                html.Td(words),
            ]
        )
        for group, (name, share, words) in enumerate(
            zip(analysis.group_names, found["agreement"], found["words"], strict=True)
        )
    ]
    head = html.Tr([html.Th("Group"), html.Th("Agreement (Jaccard overlap)", colSpan=3)])
    return [
        html.P(f"Of {tally.total()} resamples: {outcomes}."),
        html.Table([html.Thead(head), html.Tbody(rows)], className="table"),
    ]
