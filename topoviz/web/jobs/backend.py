"""How a web process sees to it that someone serves the queue."""

import atexit
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

from topoviz.web import config
from topoviz.web.jobs import queue

_runners: dict[Path, subprocess.Popen[bytes]] = {}
_starting = threading.Lock()


def wake() -> None:
    """Call a Celery worker or, without a broker, start the local runner if there is none."""
    if url := config.broker_url():
        from topoviz.web.jobs import broker

        broker.notifier(url).notify()
        return
    with _starting:
        runner = _runners.get(config.home())
        if (runner is None or runner.poll() is not None) and not queue.workers():
            _runners[config.home()] = _start_runner()


class QueueMonitor:
    """Notices, while people wait for their jobs, that nobody is serving the queue."""

    def __init__(self) -> None:
        self._trouble = ""
        self._looked = self._last_well = 0.0

    def trouble(self) -> str:
        now = time.monotonic()
        if now - self._looked > 0.5:
            if now - self._looked > 10 or not self._trouble:  # an earlier spell doesn't count
                self._last_well = now
            self._looked, self._trouble = now, self._look()
            wake()  # a runner may have died, or a message been lost with Redis
        return self._trouble

    def timed_out(self) -> bool:
        return self._looked - self._last_well > config.patience_seconds()

    def _look(self) -> str:
        if url := config.broker_url():
            from topoviz.web.jobs import broker

            if not broker.notifier(url).answered:
                return "The job broker (Redis) is not answering."
        starting = (runner := _runners.get(config.home())) is not None and runner.poll() is None
        return "" if starting or queue.workers() else "No worker is running."


monitor = QueueMonitor()


@atexit.register
def stop() -> None:
    """Stop the runners that this process started. Their jobs go back into the queue."""
    while _runners:
        _, runner = _runners.popitem()
        runner.communicate(b"stop")


def _start_runner() -> subprocess.Popen[bytes]:
    # A process of its own, since forking a threaded web server leaves its locks held in the child.
    command = [sys.executable, "-c", "from topoviz.web.workers.runner import main; main()"]
    same_modules = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)), "PYTHONSAFEPATH": "1"}
    return subprocess.Popen(command, stdin=subprocess.PIPE, env=os.environ | same_modules)
