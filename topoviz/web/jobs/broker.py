"""Celery on Redis, for workers in other containers or on other machines.

A message only says "there is work". The jobs and their order stay on the shared volume, so the queue is
as fair as without a broker, Redis sees nobody's data, and nothing is lost with it.
"""

import threading
import time
from functools import cache

from celery import Celery

TASK = "topoviz.run_waiting_jobs"


class Notifier:
    """Calls the workers from a thread of its own, so that a silent Redis holds up no page."""

    def __init__(self, url: str) -> None:
        self.answered = True
        self._celery = celery_app(url)
        self._wanted = threading.Event()
        threading.Thread(target=self._keep_sending, daemon=True).start()

    def notify(self) -> None:
        self._wanted.set()

    def _keep_sending(self) -> None:
        while self._wanted.wait():
            self._wanted.clear()
            try:
                self._celery.send_task(TASK, retry=False)
                self.answered = True
            except Exception:  # kombu and redis each have errors of their own
                self.answered = False
                time.sleep(0.5)


@cache
def notifier(url: str) -> Notifier:
    return Notifier(url)


def celery_app(url: str) -> Celery:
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
