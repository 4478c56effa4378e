"""The worker that a server without a broker starts for itself."""

import signal
import sys
import threading
import time

from topoviz.web import config, files
from topoviz.web.jobs import queue
from topoviz.web.jobs.worker import working

POLL_SECONDS = 0.01


def main() -> None:
    only_one = config.home() / "queue" / "runner.lock"
    if files.is_locked(only_one):
        return
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then tells us
    with files.lock(only_one), working() as worker:
        signal.signal(signal.SIGTERM, lambda *_: worker.stopping.set())
        orphaned = threading.Event()

        def watch_server() -> None:
            (worker.stopping if sys.stdin.buffer.raw.read(1) else orphaned).set()  # type: ignore[attr-defined]

        threading.Thread(target=watch_server, daemon=True).start()
        while not worker.stopping.is_set():
            # If the server was killed, the work in hand is finished first.
            if not worker.take_job() and orphaned.is_set() and not worker.busy and not queue.waiting():
                break
            time.sleep(POLL_SECONDS)
