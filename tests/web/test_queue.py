"""The order and the bounds of the queue, with the test itself as the worker."""

import os

import pytest
from dash.testing.wait import until
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.web import tasks
from topoviz._util import files
from topoviz.web.jobs import queue
from topoviz.web.jobs.job import INTERRUPTED
from topoviz.web.storage import Workspace

pytestmark = pytest.mark.usefixtures("home")


def serve_one(worker):
    ticket, _ = worker.claim()
    ticket.unlink()
    return queue.Ticket.parse(ticket.name).person


def test_a_newcomer_goes_ahead_of_another_persons_backlog(ann, bob):
    queue.Membership()
    backlog = [ann.job(tasks.add, n, 0) for n in range(10)]
    assert [job.start().place for job in backlog] == list(range(1, 11))
    assert bob.job(tasks.add, 0, 0).start().place == 3
    assert backlog[2].status().place == 4


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=15)
@given(st.lists(st.sampled_from("abc."), max_size=20))
def test_nobody_is_served_three_times_while_another_waits(steps):
    worker, passed_over = queue.Membership(), {}
    for step in steps + ["."] * len(steps):
        if step != ".":
            Workspace(step).job(tasks.add, files.new_id(), "").start()
        elif queue.waiting():
            served = serve_one(worker)
            passed_over[served] = []
            for person in {ticket.person for ticket in queue.waiting()} - {served}:
                passed_over.setdefault(person, []).append(served)
                assert passed_over[person].count(served) < 3
    assert not queue.waiting()


def test_a_backlog_moves_while_others_keep_arriving(ann):
    worker = queue.Membership()
    for n in range(3):
        ann.job(tasks.add, n, 0).start()
    served = []
    for n in range(8):
        Workspace(f"other{n}").job(tasks.add, n, 0).start()
        served.append(serve_one(worker))
    assert served.count(ann.id) == 3


def test_one_person_never_takes_the_last_slot(ann, bob, monkeypatch):
    monkeypatch.setenv("TOPOVIZ_JOBS", "3")
    worker = queue.Membership()
    for n in range(5):
        ann.job(tasks.add, n, 0).start()
    assert [bool(worker.claim()) for _ in range(3)] == [True, True, False]
    bob.job(tasks.add, 0, 0).start()
    worker.claim()
    assert bob.job(tasks.add, 0, 0).status().state == "running"


def test_a_full_queue_refuses_and_a_retry_gets_in_later(ann, bob, monkeypatch):
    monkeypatch.setenv("TOPOVIZ_QUEUE_PER_PERSON", "2")
    monkeypatch.setenv("TOPOVIZ_QUEUE", "3")
    worker = queue.Membership()
    assert "2 jobs waiting already" in [ann.job(tasks.add, n, 0).start() for n in range(3)][-1].message
    assert "busy" in [bob.job(tasks.add, n, 0).start() for n in range(2)][-1].message
    serve_one(worker)
    assert bob.job(tasks.add, 1, 0).retry().state == "queued"


def test_a_job_that_cannot_fit_never_enters_the_queue(ann, monkeypatch):
    monkeypatch.setenv("TOPOVIZ_JOB_MB", "500")
    wide = {"rows": 200, "columns": 50_000}
    status = ann.new_run("Too much", wide, {"shape": [50, 50]}).start(tasks.write)
    assert (status.state, queue.waiting()) == ("failed", [])
    assert "a job may use 500 MB" in status.message
    assert ann.new_run("Enough", wide, {"shape": [5, 5]}).start(tasks.write).state == "queued"


def test_thirty_people_asking_for_one_lesson_queue_one_job():
    for n in range(30):
        lesson = Workspace(f"pupil{n}").common_job(tasks.add, 1, 2)
        lesson.start()
        lesson.cancel()  # one pupil's cancel must not stop it for the rest
    assert len(queue.waiting()) == 1


def test_a_lesson_that_failed_for_one_pupil_is_tried_again_for_a_later_one(ann, bob):
    lesson = ann.common_job(tasks.add, 1, 2)
    lesson.start()
    lesson.end(INTERRUPTED)
    assert lesson.start().state == "failed"
    os.utime(lesson.folder / "job.json", (0, 0))
    assert bob.common_job(tasks.add, 1, 2).start().state == "queued"


def test_a_job_that_nobody_serves_ends_with_a_reason(ann, monkeypatch):
    monkeypatch.setenv("TOPOVIZ_PATIENCE_SECONDS", "0.1")
    job = ann.job(tasks.add, 1, 2)
    assert "No worker is running" in job.start().message
    until(lambda: job.status().state == "failed", 30)
    assert "No worker is running" in job.status().message
    assert queue.waiting() == []
