"""Lets a callback wait for a job: it is called again until the job ends, and the page says what goes on."""

from dataclasses import dataclass

from dash import Input, ctx, dcc, html, set_props

from topoviz.web.components import notice
from topoviz.web.jobs import Job, Status

_POLL_MS = 100
_BUTTONS = {"retry": "Try again", "cancel": "Cancel"}


@dataclass(frozen=True)
class Waiting:
    name: str
    doing: str

    def layout(self) -> html.Div:
        buttons = [
            html.Button(words, id=f"{self.name}-{name}", className="button small", hidden=True)
            for name, words in _BUTTONS.items()
        ]
        poll = dcc.Interval(id=f"{self.name}-poll", interval=_POLL_MS, max_intervals=0)
        return html.Div([html.Div(id=f"{self.name}-status"), *buttons, poll], className="waiting")

    @property
    def inputs(self) -> list[Input]:
        """The callback takes these as one argument, and hands them to `done` or `follow`."""
        return [
            Input(f"{self.name}-poll", "n_intervals"),
            *(Input(f"{self.name}-{name}", "n_clicks") for name in _BUTTONS),
        ]

    def done(self, job: Job, inputs: list[int | None]) -> bool:
        """Start the job if need be, and follow it."""
        return self.follow(job, inputs).state == "done"

    def follow(self, job: Job, inputs: list[int | None], start: bool = True) -> Status:
        """Answer the buttons and show how the job stands. Its progress, if any, is a share from 0 to 1."""
        pressed = ctx.triggered_prop_ids
        if inputs[2] and f"{self.name}-cancel.n_clicks" in pressed:
            job.cancel()
        if inputs[1] and f"{self.name}-retry.n_clicks" in pressed:
            job.retry()
        status = job.start() if start else job.status()
        ended_badly = status.state in ("failed", "cancelled")
        shown: list[object] = [notice(status.message, "error")] if ended_badly else []
        if status.active:
            share = job.progress()
            bar = html.Progress(value=None if share is None else str(share))
            shown = [html.Span(status.message or self.doing, role="status"), bar]
            # One tick for each answer, or a slow answer would be overtaken by the next question for ever.
            set_props(f"{self.name}-poll", {"max_intervals": (inputs[0] or 0) + 1})
        # Others may be waiting for a shared job.
        self._show(shown, retry=ended_badly, cancel=status.active and job.workspace == job.person)
        return status

    def clear(self) -> None:
        """For when there is no longer a job to wait for."""
        self._show([], retry=False, cancel=False)

    def _show(self, shown: list[object], **buttons: bool) -> None:
        set_props(f"{self.name}-status", {"children": shown})
        for name, offered in buttons.items():
            set_props(f"{self.name}-{name}", {"hidden": not offered})
