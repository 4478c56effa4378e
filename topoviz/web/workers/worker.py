"""A worker gives each job a warm process of its own, and ends it on cancel or at a limit."""

import multiprocessing
import os
import sys
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import cast

import psutil

from topoviz.web import config
from topoviz.web.failures import ASK_FOR_LESS, explain
from topoviz.web.jobs import queue
from topoviz.web.jobs.job import INTERRUPTED, Job, Status
from topoviz.web.workers import preload, process

WATCH_SECONDS = 0.03
# Only on Linux is it safe to fork after NumPy has worked. Elsewhere each process warms itself, ahead of time.
FORKS = sys.platform == "linux"
SPARES = 1 if FORKS else 2


class Worker:
    """Call `run_next` from as many threads as jobs may run at once."""

    def __init__(self) -> None:
        self._membership = queue.Membership()
        self._stopped = False
        self._taking = threading.Lock()
        self._context = multiprocessing.get_context("forkserver" if FORKS else "spawn")
        self._context.set_forkserver_preload([preload.__name__])
        os.environ[preload.IN_FORK_SERVER] = "1"
        self._spares: dict[Connection, BaseProcess] = {}

    def run_next(self) -> bool:
        """Run the next job to its end. False if there is none to take."""
        try:
            with self._taking:
                if self._stopped:
                    return False
                pipe = self._ready_spare()
                if not (claimed := self._membership.claim()):
                    return False
                child = self._spares.pop(pipe)
            self._supervise(child, pipe, *claimed)
            return True
        except Exception as error:  # such as a full disk, which a worker has to outlast
            if not self._stopped:
                explain(error)
                time.sleep(1)
            return False

    def is_idle(self) -> bool:
        return not self._membership.tickets() and not queue.waiting()

    def stop(self) -> None:
        """End the jobs in hand and put them back in the queue, to start again with the next worker."""
        self._stopped = True
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.kill()
        self._membership.leave()

    def _ready_spare(self) -> Connection:
        """The pipe to an idle process that has finished warming up."""
        self._spares = {pipe: child for pipe, child in self._spares.items() if child.is_alive()}
        while len(self._spares) < SPARES:
            theirs, ours = self._context.Pipe()
            child = self._context.Process(target=process.main, args=(theirs,))  # type: ignore[attr-defined]
            child.start()
            theirs.close()
            self._spares[ours] = child
        return cast(Connection, wait(self._spares)[0])

    def _supervise(self, child: BaseProcess, pipe: Connection, ticket: Path, folder: Path) -> None:
        outcome = INTERRUPTED
        try:
            with suppress(ConnectionError, psutil.NoSuchProcess):
                pipe.send((folder, ticket.name))
                outcome = self._watch(child, ticket)
        finally:
            pipe.close()  # ends the child even if the fork server, through which we know it, is gone
            child.kill()
            child.join()
            if not self._stopped:
                Job(folder).end(outcome, ticket.name)
                ticket.unlink(missing_ok=True)

    def _watch(self, child: BaseProcess, ticket: Path) -> Status:
        """Wait until the job ends or has to be ended. Returns its outcome, should it have left none."""
        seconds, memory = config.job_seconds(), config.job_bytes()
        watched, deadline = psutil.Process(child.pid), time.monotonic() + seconds
        while child.is_alive() and ticket.exists():
            if time.monotonic() > deadline:
                return Status(
                    "failed", f"The job was stopped at its limit of {seconds:,g} seconds. {ASK_FOR_LESS}"
                )
            if watched.memory_info().rss > memory:
                return Status(
                    "failed",
                    f"The job was stopped at its limit of {memory / config.MB:,.0f} MB. {ASK_FOR_LESS}",
                )
            child.join(WATCH_SECONDS)
        return INTERRUPTED
