import psutil
from dash.testing.wait import until

PATIENCE = 120  # seconds: a first run compiles the kernels


def ended(job):
    until(lambda: not job.status().active, PATIENCE, poll=0.02)
    return job.status()


def started(job):
    """Start a `hold` job, and return its process id once it runs."""
    job.start()
    return until(job.progress, PATIENCE, poll=0.02)["pid"]


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
