"""The worker that `topoviz worker` starts, which Celery calls when there is work."""

import threading

from celery import signals

from topoviz._util import files
from topoviz.web import config
from topoviz.web.jobs.broker import TASK, celery_app
from topoviz.web.storage import housekeeping
from topoviz.web.workers.worker import Worker


def work() -> None:
    """Be a Celery worker until told to stop."""
    celery, worker = celery_app(config.broker_url()), Worker()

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
