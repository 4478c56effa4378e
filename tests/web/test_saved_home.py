"""A server's home as release 0.1.0 left it. It is never made anew: if a test fails, mend the reader."""

import shutil
from pathlib import Path

import pytest

from support.lab import ended
from tests.web.conftest import use_home
from topoviz.web import config
from topoviz.web.jobs import backend
from topoviz.web.jobs.job import Job, read_record
from topoviz.web.jobs.task_names import TASKS, named_task, task_name
from topoviz.web.storage import Workspace

SAVED = Path(__file__).parent / "saved" / "version-1"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        use_home(patch, shutil.copytree(SAVED, tmp_path_factory.mktemp("saved") / "home"))
        yield {run.name: run for run in Workspace("a" * 24).runs()}
        backend.stop()


def test_its_upload_result_and_share_open(runs, ann, bob):
    finished = runs["Finished"]
    assert [upload.name for upload in ann.uploads()] == ["two.csv"]
    assert finished.analysis().group_names == ["Even", "Group 2", "Group 3"]
    assert finished.analysis().group_sizes.tolist() == [30, 16, 14]
    assert finished.analysis().headline == finished.headline
    assert bob.run(finished.share_id).name == "Finished"


def test_the_jobs_that_were_waiting_run(runs):
    assert ended(runs["Queued"]).state == "done"
    (film,) = config.home().glob("workspaces/*/jobs/*")
    assert read_record(film)["task"] == "topoviz.web.timeline:film_run"
    assert ended(Job(film)).state == "done"


@pytest.mark.parametrize(("name", "frame"), [("Cancelled", None), ("Frame", 2)])
def test_its_cancelled_runs_can_be_tried_again(runs, name, frame):
    run = runs[name]
    assert run.status().state == "cancelled"
    run.retry()
    assert ended(run).state == "done"
    assert (len(run.analysis().rows), run.analysis().settings.frame) == (60, frame)


@pytest.mark.parametrize("name", TASKS)
def test_each_task_is_stored_under_its_name_and_not_its_path(name):
    assert task_name(named_task(name)) == name


def test_a_task_without_a_name_is_refused():
    with pytest.raises(LookupError, match="to TASKS"):
        task_name(read_record)
