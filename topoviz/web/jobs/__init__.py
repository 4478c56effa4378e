"""Work that runs outside the web process: one queue, served by a local runner or by Celery workers.

A task is a module-level function `task(report, *args)`. Its arguments, its result and whatever it passes
to `report` are JSON values (NumPy arrays become lists). An `InputError` that it raises is shown to the user.
"""

from topoviz.web.jobs.job import Job, Report, Status, Task
from topoviz.web.jobs.process import current_job

__all__ = ["Job", "Report", "Status", "Task", "current_job"]
