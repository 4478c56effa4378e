"""What serves the job queue: the local runner or Celery workers, and a process for each job."""
