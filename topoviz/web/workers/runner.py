"""The worker that a server without a broker starts for itself."""

import os
import signal
import sys
import threading
import time

from filelock import Timeout

from topoviz._util import files
from topoviz.web import config
from topoviz.web.storage import housekeeping
from topoviz.web.workers.worker import Worker

POLL_SECONDS = 0.015


def main() -> None:
    """Serve the queue until the server writes to our standard input or, if it was killed, until idle."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then tells us
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    only_runner = files.lock(config.home() / "queue" / "runner.lock")
    try:
        only_runner.acquire(timeout=0)
    except Timeout:  # another web process was quicker
        return
    from_server = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # on Windows, a child hangs on a pipe that is being read
    worker, one_looks = Worker(), threading.Lock()

    def serve() -> None:
        while True:
            if not worker.run_next():
                with one_looks:
                    time.sleep(POLL_SECONDS)

    try:
        for target in [housekeeping.keep_tidy] + [serve] * config.jobs_at_once():
            threading.Thread(target=target, daemon=True).start()
        if not os.read(from_server, 1):
            while not worker.is_idle():
                time.sleep(0.2)
    finally:
        worker.stop()
