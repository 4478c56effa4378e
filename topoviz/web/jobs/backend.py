"""How a web process makes sure that someone is serving the queue."""

import atexit
import subprocess
import sys
import threading
import time
from pathlib import Path

from topoviz.web import config
from topoviz.web.jobs import queue

PATIENCE_SECONDS = 30

_runners: dict[Path, subprocess.Popen[bytes]] = {}
_starting = threading.Lock()
_trouble_seen = (0.0, 0.0)  # first and last, in the present spell of it


def wake() -> None:
    if config.broker_url():
        from topoviz.web.jobs import broker

        broker.ring()
        return
    with _starting:
        runner = _runners.get(config.home())
        if (runner is None or runner.poll() is not None) and not queue.workers():
            _runners[config.home()] = _start_runner()


def trouble() -> str:
    """Why waiting jobs aren't being served, if they aren't. Asking also mends what can be mended."""
    global _trouble_seen
    wake()
    if config.broker_url():
        from topoviz.web.jobs import broker

        reason = "The job queue (Redis) is not answering." if broker.is_down() else ""
        reason = reason or ("" if queue.workers() else "No worker is running.")
    else:
        reason = ""
    if reason:
        now, (first, last) = time.monotonic(), _trouble_seen
        _trouble_seen = (first if now - last < 5 else now, now)
    return reason


def out_of_patience() -> bool:
    first, last = _trouble_seen
    return last - first > PATIENCE_SECONDS


@atexit.register
def stop() -> None:
    """Stop the runners that this process started. Their jobs go back into the queue."""
    while _runners:
        _, runner = _runners.popitem()
        runner.communicate(b"stop")


def _start_runner() -> subprocess.Popen[bytes]:
    # A process of its own, since forking a threaded web server leaves its locks held in the child.
    # It finds tasks wherever this process would, and watches the pipe to learn of our end.
    code = f"import sys; sys.path[:] = {sys.path!r}; from topoviz.web.jobs.runner import main; main()"
    return subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE)
