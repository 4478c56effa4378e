"""Celery on Redis, for workers in other containers or on other machines.

A message only says "there is work". The jobs and their order stay on the shared volume, so the queue is
as fair as without a broker, Redis sees nobody's data, and nothing is lost with it.
"""

import threading
import time
from functools import cache

from celery import Celery, signals

from topoviz._util import files
from topoviz.web import config
from topoviz.web.jobs.worker import Worker
from topoviz.web.storage import housekeeping

TASK = "topoviz.run_waiting_jobs"


class Bell:
    """Calls the workers from a thread of its own, so that a silent Redis holds up no page."""

    def __init__(self, url: str) -> None:
        self.answered = True
        self._celery = _celery(url)
        self._wanted = threading.Event()
        threading.Thread(target=self._keep_ringing, daemon=True).start()

    def ring(self) -> None:
        self._wanted.set()

    def _keep_ringing(self) -> None:
        while self._wanted.wait():
            self._wanted.clear()
            try:
                self._celery.send_task(TASK, retry=False)
                self.answered = True
            except Exception:  # kombu and redis each have errors of their own
                self.answered = False
                time.sleep(0.5)


@cache
def bell(url: str) -> Bell:
    return Bell(url)


def work() -> None:
    """Be a Celery worker until told to stop."""
    celery, worker = _celery(config.broker_url()), Worker()

    @celery.task(name=TASK)
    def run_waiting_jobs() -> None:
        while worker.run_next():
            pass

    def catch_up(**_: object) -> None:
        for _slot in range(config.jobs_at_once()):
            run_waiting_jobs.delay()

    signals.worker_ready.connect(catch_up, weak=False)
    signals.worker_shutting_down.connect(lambda **_: worker.stop(), weak=False)
    threading.Thread(target=housekeeping.keep_tidy, daemon=True).start()
    # Threads, since each only watches the process in which its job runs.
    pool = ["--pool=threads", f"--concurrency={config.jobs_at_once()}", f"--hostname={files.new_id()}@%h"]
    quiet = ["--loglevel=WARNING", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    celery.worker_main(["--quiet", "worker", *pool, *quiet])


def _celery(url: str) -> Celery:
    celery = Celery("topoviz", broker=url)
    celery.conf.update(
        task_default_queue="topoviz",
        task_ignore_result=True,
        worker_prefetch_multiplier=1,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={"socket_timeout": 5, "socket_connect_timeout": 2},
    )
    return celery
