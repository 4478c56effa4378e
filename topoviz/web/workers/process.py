"""What happens inside a job's own process."""

import os
import signal
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from topoviz._util import files
from topoviz.web.failures import explain
from topoviz.web.jobs import queue
from topoviz.web.jobs.current import set_current_job
from topoviz.web.jobs.job import Job, Status, read_record
from topoviz.web.jobs.task_names import named_task
from topoviz.web.warm_up import warm_up


def main(pipe: Connection) -> None:
    """Get ready, wait for one job, and run it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warm_up()
    with suppress(EOFError, ConnectionError):
        pipe.send("ready")
        folder, ticket = pipe.recv()
        threading.Thread(target=_die_with_worker, args=(pipe,), daemon=True).start()
        if hasattr(os, "nice") and len(queue.waiting() + queue.running()) > 1:
            os.nice(10)  # on a busy server, pages come first
        run(folder, ticket)


def run(folder: Path, ticket: str) -> None:
    record = read_record(folder)
    if not record or record["state"] != "queued" or record["ticket"] != ticket:
        return
    job = Job(folder, record["workspace"], record["workspace"])
    set_current_job(job)

    def report(progress: Any) -> None:
        files.write_json(job.progress_file(ticket), progress, durable=False)

    try:
        files.remove(job.output)  # what an earlier attempt left
        job.output.mkdir()
        result = named_task(record["task"])(report, *record["args"])
        files.flush(job.output)
        files.write_json(folder / "result.json", result)
    except Exception as error:
        files.remove(job.output)
        job.end(Status("failed", explain(error)), ticket)
    else:
        job.end(Status("done"), ticket)


def _die_with_worker(pipe: Connection) -> None:
    with suppress(EOFError, OSError):
        pipe.recv()
    os._exit(1)
