"""What happens inside a job's own process."""

import os
import pkgutil
import signal
import threading
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from topoviz._util import files
from topoviz.web.failures import explain
from topoviz.web.jobs import queue
from topoviz.web.jobs.job import Job, read_record

WARM_UP = "topoviz.web.warm_up"

_job: Job | None = None


def current_job() -> Job:
    """The job that this process is running."""
    if _job is None:
        raise RuntimeError("This is neither a request nor a job.")
    return _job


def main(orders: Connection) -> None:
    """Get ready, wait for one job, and run it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    import_module(WARM_UP)
    with suppress(EOFError, ConnectionError):
        orders.send("ready")
        folder, ticket = orders.recv()
        threading.Thread(target=_die_with_worker, args=(orders,), daemon=True).start()
        if hasattr(os, "nice") and len(queue.waiting() + queue.running()) > 1:
            os.nice(10)  # on a busy server, pages come first
        run(folder, ticket)


def run(folder: Path, ticket: str) -> None:
    global _job
    record = read_record(folder)
    if not record or record["state"] != "queued" or record["ticket"] != ticket:
        return
    job = _job = Job(folder, record["workspace"], record["workspace"])

    def report(progress: Any) -> None:
        files.write_json(job.progress_file(ticket), progress, durable=False)

    try:
        files.remove(job.output)  # what an earlier attempt left
        job.output.mkdir()
        result = pkgutil.resolve_name(record["task"])(report, *record["args"])
        files.flush(job.output)
        files.write_json(folder / "result.json", result)
    except Exception as error:
        files.remove(job.output)
        job.end("failed", explain(error), ticket)
    else:
        job.end("done", ticket=ticket)


def _die_with_worker(orders: Connection) -> None:
    with suppress(EOFError, OSError):
        orders.recv()
    os._exit(1)
