"""Small tasks whose every step a test controls."""

import os
import time
from pathlib import Path

from topoviz.errors import InputError
from topoviz.web.jobs import current_job
from topoviz.web.storage import current_workspace


def add(report, a, b):
    return {"sum": a + b, "pid": os.getpid(), "workspace": current_workspace().id}


def hold(report, gate):
    """Runs until the file `gate` exists."""
    report({"pid": os.getpid()})
    while not Path(gate).exists():
        time.sleep(0.01)
    return "through"


def refuse(report):
    raise InputError("There are too few distinct rows.")


def crash(report, cell):
    raise KeyError(cell)


def hoard(report):
    kept = [b"x" * 50_000_000 for _ in range(20)]
    time.sleep(60)
    return len(kept)


def write(report, *args):
    (current_job().output / "note.txt").write_text(args[-1])
