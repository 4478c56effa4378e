"""Kill parts of a working server at random moments, then check that no finished run was harmed.

    python -m benchmarks.kills [--kills 100] [--seed 0]

Half the kills fall on each job back end. Meanwhile people train, and rename groups of finished runs.
"""

import argparse
import json
import os
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import requests
from dash.testing.wait import until

from benchmarks.markdown import publish, table
from support.lab import PATIENCE, Lab
from support.visitor import Visitor, two_groups
from topoviz._util import files
from topoviz.export import FILES
from topoviz.web import config
from topoviz.web.storage import Run, Workspace

PEOPLE, ROWS = 3, 3000
# A worker takes seconds to come back, during which no job is there to be hit, so it is drawn less often.
VICTIMS = {"job": 12, "web process": 4, "worker": 2, "redis": 2}


def keep_training(person: Visitor, finished: set[str], stop: threading.Event) -> None:
    """Adds to `finished` the runs that this person is told have finished."""
    while not stop.is_set():
        with suppress(requests.RequestException):  # the web process was killed in mid-request
            *_, last = person.follow(person.train())
            if last["state"] == "done":
                finished.add(last["run"])
                person.show(last)
                rename_groups(person)


def rename_groups(person: Visitor) -> None:
    """This rewrites a finished run in place, which is the riskiest moment for a kill."""
    box = next(key for key in person.props if '"group-name"' in key)
    person.props[box]["value"] = "Renamed"
    callback = next(each for each in person.callbacks if "group-name" in json.dumps(each["inputs"]))
    person.send(person.payload(callback, f"{box}.value"))


def targets(lab: Lab, kind: str) -> list[psutil.Process]:
    found = []
    for process in lab.processes():
        with suppress(psutil.NoSuchProcess):
            command, parent = " ".join(process.cmdline()), " ".join(psutil.Process(process.ppid()).cmdline())
            is_kind = {
                # A job differs from the spare process by the thread with which it watches its worker.
                "job": "forkserver" in parent and process.num_threads() > 1,
                "web process": "gunicorn" in command and "gunicorn" in parent,
                "worker": "jobs.runner" in command or command.endswith(" worker"),
                "redis": process.name() == "redis-server",
            }
            found += [process] * is_kind[kind]
    return found


def kill(lab: Lab, kind: str, chance: random.Random) -> None:
    def strike() -> bool:
        time.sleep(chance.uniform(0, 0.3))
        with suppress(IndexError, psutil.NoSuchProcess):
            victim = chance.choice(targets(lab, kind))
            victim.kill()
            for name, service in lab.services.items():
                if service.pid == victim.pid:  # as Docker's restart policy would
                    service.wait()
                    lab.start(name)
            return True
        return False

    until(strike, PATIENCE, poll=0)


def groups_of(run: Run) -> list[int] | None:
    """Each row's group, or None unless the whole run opens and exports."""
    try:
        analysis = run.analysis()
        whole = b"".join(FILES["rows.csv"].blocks(analysis)).count(b"\n") == ROWS + 1
        return analysis.rows.group.tolist() if whole else None
    except Exception:
        return None


def measure(backend: str, kills: int, chance: random.Random) -> list[object]:
    with tempfile.TemporaryDirectory() as folder, Lab(folder, celery=backend == "celery") as lab:
        os.environ |= {f"TOPOVIZ_{name}": str(value) for name, value in lab.settings.items()}
        people, stop = [lab.visitor() for _ in range(PEOPLE)], threading.Event()
        for person in people:
            person.upload("table.csv", two_groups(ROWS))
        *_, first = people[0].follow(people[0].train())
        finished = {first["run"]}
        kinds = [kind for kind in VICTIMS if kind != "redis" or backend == "celery"]
        drawn = chance.choices(kinds, [VICTIMS[kind] for kind in kinds], k=kills)
        with ThreadPoolExecutor(PEOPLE) as pool:
            training = [pool.submit(keep_training, person, finished, stop) for person in people]
            try:
                for kind in drawn:
                    # Only a server that is at work again is struck again.
                    before = len(finished)
                    until(lambda before=before: len(finished) > before, PATIENCE)
                    kill(lab, kind, chance)
            finally:
                stop.set()
            for each in training:
                each.result()

        workspaces = map(Workspace, files.names(config.home() / "workspaces"))
        runs = {run.id: run for workspace in workspaces for run in workspace.runs()}
        until(lambda: not any(run.status().active for run in runs.values()), PATIENCE)
        finished |= {run.id for run in runs.values() if run.revision}
        expected = groups_of(runs[first["run"]])  # the same table and seed throughout
        harmed = sum(not expected or id not in runs or groups_of(runs[id]) != expected for id in finished)
        broken_off = [run for run in runs.values() if run.status().state == "failed"]
        for run in broken_off:
            run.retry()
            until(lambda run=run: not run.status().active, PATIENCE)
        mended = sum(groups_of(run) == expected for run in broken_off)
    killed = ", ".join(f"{count} {kind}" for kind, count in Counter(drawn).most_common())
    return [backend, killed, len(finished), harmed, len(broken_off), mended]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    chance = random.Random(args.seed)
    rows = [measure(backend, args.kills // 2, chance) for backend in ("local", "celery")]
    header = ["back end", "killed", "runs finished", "lost or damaged", "shown as failed", "right on retry"]
    publish("server", "kills", table(header, rows), keep=not sys.argv[1:])
    sys.exit(any(harmed or failed != mended for *_, harmed, failed, mended in rows))


if __name__ == "__main__":
    main()
