"""Which job this process is running, for tasks that need its folder or its workspace."""

from topoviz.web.jobs.job import Job

_job: Job | None = None


def current_job() -> Job:
    if _job is None:
        raise RuntimeError("This is neither a request nor a job.")
    return _job


def set_current_job(job: Job) -> None:
    """A process runs one job in its life."""
    global _job
    _job = job
