"""One job: a folder with its record, its latest progress, its result and the files that it wrote."""

import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from topoviz._util import files
from topoviz.errors import InputError
from topoviz.web import config
from topoviz.web.failures import ASK_FOR_LESS, DISK_FULL, explain
from topoviz.web.jobs import backend, queue
from topoviz.web.jobs.task_names import Task, task_name

Report = Callable[[Any], None]
State = Literal["idle", "queued", "running", "done", "failed", "cancelled"]

WARMING = "Getting the engine ready. The first start after installing takes up to a minute."
# Kept free, so that on a nearly full disk people can still sign in, rename and delete.
DISK_RESERVE = 20 * config.MB


@dataclass(frozen=True)
class Status:
    state: State
    message: str = ""  # a sentence for the user
    place: int = 0  # in the queue
    interrupted: bool = False  # it failed without saying why, as when its process is killed

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")


INTERRUPTED = Status(
    "failed",
    "The job was interrupted before it finished. Nothing else was lost; try again.",
    interrupted=True,
)


def free_disk() -> int:
    return shutil.disk_usage(config.home()).free - DISK_RESERVE


@dataclass(frozen=True)
class Job:
    """A handle, cheap to make again in any process. Workspaces and runs hand them out."""

    folder: Path
    workspace: str = ""  # the only one that the task can open
    person: str = ""  # whose turn in the queue it takes
    task: Task | None = None
    args: tuple[Any, ...] = ()
    require_room: Callable[[], None] = lambda: None

    @property
    def output(self) -> Path:
        """Where the task may write files. They are whole once the job is done."""
        return self.folder / "output"

    def start(self, memory: float = 0) -> Status:
        """Queue the job unless that was done before. `memory` is the least it will need, in bytes."""
        status = self.status()
        if self._record() is None or (status.state == "failed" and self._is_anothers_old_failure()):
            return self.retry(memory)
        return status

    def retry(self, memory: float = 0) -> Status:
        """As `start`, but a job that failed or was cancelled is queued anew."""
        if (request := self._request(memory)) is None:
            return self.status()
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            refusal = self._refusal(request["memory"])
            with queue.locked():
                if self._look().state not in ("queued", "running", "done"):
                    self._submit(request, refusal)
        except OSError as error:
            return Status("failed", explain(error))
        backend.wake()
        return self.status()

    def status(self) -> Status:
        status = self._look()
        if status.interrupted:  # or seen in mid-change, which the lock rules out
            with queue.locked():
                status = self._look()
        if (status.interrupted or status.state == "idle") and free_disk() <= 0:
            return Status("failed", DISK_FULL)
        if status.state == "queued" and (trouble := backend.monitor.trouble()):
            if not backend.monitor.timed_out():
                return Status("queued", f"{trouble} The job will start when that is mended.", status.place)
            self.end(Status("failed", f"{trouble} Tell whoever runs this server, then try again."))
            return self._look()
        return status

    def progress(self) -> Any:
        """The last value that the task reported, or None."""
        record = self._record() or {}
        with suppress(ValueError):  # cut short by a power cut
            return files.read_json(self.progress_file(record.get("ticket", "")))
        return None

    def result(self) -> Any:
        """What the task returned, once the job is done."""
        return files.read_json(self.folder / "result.json")

    def cancel(self) -> None:
        """End the job, unless it is a shared one that others may be waiting for."""
        if self.workspace == self.person:
            self.end(Status("cancelled", "Cancelled."))

    def end(self, outcome: Status, ticket: str | None = None) -> None:
        """Record the outcome of the attempt in hand, or of attempt `ticket` only. The first one stands."""
        with queue.locked():
            record = self._record()
            if record and record["state"] == "queued" and ticket in (None, record["ticket"]):
                with suppress(OSError):  # with neither outcome nor ticket, the job reads as failed
                    self._write(record | asdict(outcome))
                queue.withdraw(record["ticket"])

    def progress_file(self, ticket: str) -> Path:
        return self.folder / f"progress-{ticket}.json"

    def _is_anothers_old_failure(self) -> bool:
        """A shared job that once failed, say in a restart, must not stay failed for everyone after."""
        return self.workspace != self.person and time.time() - (self.folder / "job.json").stat().st_mtime > 10

    def _request(self, memory: float) -> dict[str, Any] | None:
        """What to run. A handle that knows no task asks again for what was asked before."""
        if self.task is None:
            return self._record()
        return {
            "workspace": self.workspace,
            "task": task_name(self.task),
            "args": self.args,
            "memory": memory,
        }

    def _refusal(self, memory: float) -> str:
        if memory > config.job_bytes():
            return (
                f"This needs at least {memory / config.MB:,.0f} MB of memory, and a job may use "
                f"{config.job_bytes() / config.MB:,.0f} MB. {ASK_FOR_LESS}"
            )
        try:
            self.require_room()
        except InputError as error:
            return str(error)
        return ""

    def _submit(self, record: dict[str, Any], refusal: str) -> None:
        if not refusal:
            try:
                ticket = queue.join(self.person, self.folder)
                return self._write(record | {"state": "queued", "ticket": ticket.name})
            except InputError as error:
                refusal = str(error)
        return self._write(record | asdict(Status("failed", refusal)))

    def _look(self) -> Status:
        record = self._record()
        if record is None:
            return Status("idle")
        if record["state"] != "queued":
            return Status(record["state"], record["message"], interrupted=record.get("interrupted", False))
        match queue.place(record["ticket"]):
            case None:
                return INTERRUPTED
            case 0:
                return Status("running")
            case place if queue.Ticket.parse(record["ticket"]).age > 2 and not queue.running():
                return Status("queued", WARMING, place)
            case place:
                return Status("queued", f"Waiting: number {place} in the queue.", place)

    def _record(self) -> dict[str, Any] | None:
        return read_record(self.folder)

    def _write(self, record: dict[str, Any]) -> None:
        files.write_json(self.folder / "job.json", record, durable=False)


def read_record(folder: Path) -> dict[str, Any] | None:
    with suppress(ValueError):  # cut short by a power cut, which leaves the job to be started anew
        return files.read_json(folder / "job.json")
    return None
