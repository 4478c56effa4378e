"""Lets a callback wait for a job: it is called again until the job ends, and the page says what goes on."""

from dataclasses import dataclass

from dash import Input, ctx, dcc, html, set_props

from topoviz.web.components import notice
from topoviz.web.jobs import Job

_POLL_MS = 100


@dataclass(frozen=True)
class Waiting:
    name: str
    doing: str

    def layout(self) -> html.Div:
        retry = html.Button("Try again", id=f"{self.name}-retry", className="button small", hidden=True)
        poll = dcc.Interval(id=f"{self.name}-poll", interval=_POLL_MS, max_intervals=0)
        return html.Div([html.Div(id=f"{self.name}-status"), retry, poll], className="waiting")

    @property
    def inputs(self) -> list[Input]:
        """The callback takes these as one argument, and hands them to `done`."""
        return [Input(f"{self.name}-poll", "n_intervals"), Input(f"{self.name}-retry", "n_clicks")]

    def done(self, job: Job, inputs: list[int | None]) -> bool:
        """Start the job if need be. Its progress, if it reports any, is a share from 0 to 1."""
        status = job.retry() if ctx.triggered_id == f"{self.name}-retry" else job.start()
        ended_badly = not status.active and status.state != "done"
        shown: list[object] = [notice(status.message, "error")] if ended_badly else []
        if status.active:
            share = job.progress()
            bar = html.Progress(value=None if share is None else str(share))
            shown = [html.Span(status.message or self.doing, role="status"), bar]
            # One tick for each answer, or a slow answer would be overtaken by the next question for ever.
            set_props(f"{self.name}-poll", {"max_intervals": (inputs[0] or 0) + 1})
        set_props(f"{self.name}-status", {"children": shown})
        set_props(f"{self.name}-retry", {"hidden": not ended_badly})
        return status.state == "done"
