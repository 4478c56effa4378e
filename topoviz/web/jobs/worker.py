"""A worker gives each job a warm process of its own, and ends it on cancel or at a limit."""

import multiprocessing
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path

import psutil

from topoviz.web import config
from topoviz.web.failures import explain
from topoviz.web.jobs import process, queue
from topoviz.web.jobs.job import INTERRUPTED, Job

WATCH_SECONDS = 0.03


class Worker:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.stopping = threading.Event()
        self._watchers: list[threading.Thread] = []
        self._taking = threading.Lock()
        # Only on Linux is it safe to fork after NumPy has worked. Elsewhere the spare warms itself.
        self._context = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
        self._context.set_forkserver_preload([process.WARM_UP])
        self._spare: tuple[BaseProcess, Connection] | None = None

    @property
    def busy(self) -> int:
        return sum(watcher.is_alive() for watcher in self._watchers)

    def take_job(self) -> bool:
        """Start the next job, if one waits and a slot is free."""
        with self._taking:
            if self.stopping.is_set() or self.busy >= config.jobs_at_once():
                return False
            if self._spare is None or not self._spare[0].is_alive():
                self._spare = self._new_process()
            if not (claimed := queue.claim(self.folder)):
                return False
            watcher = threading.Thread(target=self._see_through, args=(*self._spare, *claimed))
            self._spare = None
            watcher.start()
            self._watchers = [*filter(threading.Thread.is_alive, self._watchers), watcher]
            return True

    def stop(self) -> None:
        self.stopping.set()
        with self._taking:
            for watcher in self._watchers:
                watcher.join()
            if self._spare:
                self._spare[0].kill()

    def _new_process(self) -> tuple[BaseProcess, Connection]:
        theirs, ours = self._context.Pipe(duplex=False)
        child = self._context.Process(target=process.main, args=(theirs,))  # type: ignore[attr-defined]
        child.start()
        theirs.close()
        return child, ours

    def _see_through(self, child: BaseProcess, orders: Connection, ticket: Path, folder: Path) -> None:
        reason = INTERRUPTED
        try:
            orders.send((folder, ticket.name))
            reason = self._watch(child, ticket)
        except (BrokenPipeError, psutil.NoSuchProcess):
            pass
        except Exception as error:
            reason = explain(error)
        orders.close()  # ends the child even if the fork server, which kills it for us, is gone
        child.kill()
        child.join()
        if self.stopping.is_set():
            queue.put_back(ticket)
        else:
            Job(folder, "", "").end("failed", reason, ticket.name)
            ticket.unlink(missing_ok=True)

    def _watch(self, child: BaseProcess, ticket: Path) -> str:
        """Wait until the job ends or has to be ended. Returns what to say if it left no outcome."""
        watched, deadline = psutil.Process(child.pid), time.monotonic() + config.job_seconds()
        while child.is_alive() and ticket.exists() and not self.stopping.is_set():
            if time.monotonic() > deadline:
                limit = f"{config.job_seconds():,g} seconds"
                return f"The job was stopped at its limit of {limit}. Use fewer rows, columns or neurons."
            if watched.memory_info().rss > config.job_bytes():
                limit = f"{config.job_bytes() / config.MB:,.0f} MB of memory"
                return f"The job was stopped at its limit of {limit}. Use fewer rows, columns or neurons."
            child.join(WATCH_SECONDS)
        return INTERRUPTED


@contextmanager
def working() -> Iterator[Worker]:
    """A worker that is enrolled for the length of the block, and then puts its jobs back in the queue."""
    with queue.enrolled() as folder:
        worker = Worker(folder)
        try:
            yield worker
        finally:
            worker.stop()
