"""The fair, bounded queue: a folder of tickets that every process on the volume can see.

A ticket lies in `waiting/` until a worker moves it into its own folder. A worker holds a file lock for as
long as it lives, so a ticket in the folder of an unlocked worker belongs to a job that died.
"""

import secrets
import time
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from topoviz._util import files
from topoviz.errors import InputError
from topoviz.web import config


class Ticket(NamedTuple):
    """Tickets sort into the order in which they are served."""

    turn: int
    issued: int
    person: str

    @classmethod
    def parse(cls, name: str) -> "Ticket":
        turn, issued, person = name.split("-")
        return cls(int(turn), int(issued), person)

    @property
    def name(self) -> str:
        return f"{self.turn}-{self.issued}-{self.person}"

    @property
    def age(self) -> float:
        return time.time() - self.issued / 1e9


def locked() -> FileLock:
    """Every change to a ticket, or to the state of its job, is made under this lock."""
    return files.lock(_folder() / "lock")


def waiting() -> list[Ticket]:
    return sorted(map(Ticket.parse, files.names(_folder() / "waiting")))


def running() -> list[Ticket]:
    return [Ticket.parse(name) for worker in workers() for name in files.names(worker)]


def join(person: str, job_folder: Path) -> Ticket:
    """Queue a job. Each person gets one place in a turn, so a backlog of theirs delays only them."""
    line = waiting()
    own = [ticket for ticket in line if ticket.person == person]
    if len(own) >= config.queue_length_per_person():
        raise InputError(f"You have {len(own)} jobs waiting already. Try again when some have finished.")
    if len(line) >= config.queue_length():
        raise InputError(f"The server is busy, with {len(line)} jobs waiting. Try again in a few minutes.")
    turn = max((ticket.turn + 1 for ticket in line[:1] + own), default=0)
    ticket = Ticket(turn, time.time_ns() + secrets.randbelow(10_000), person)  # unique on a coarse clock
    path = _folder() / "waiting" / ticket.name
    path.parent.mkdir(exist_ok=True)
    with files.drafted(path, durable=False) as draft:
        draft.write_text(job_folder.relative_to(config.home()).as_posix())
    return ticket


def withdraw(name: str) -> None:
    """Remove a ticket wherever it lies. A worker that finds its ticket gone ends the job."""
    for folder in [_folder() / "waiting", *workers()]:
        (folder / name).unlink(missing_ok=True)


def place(name: str) -> int | None:
    """1 for the next job to start, 0 for a running one, None if the ticket is gone or its worker is dead."""
    if (_folder() / "waiting" / name).exists():
        ticket = Ticket.parse(name)
        return 1 + sum(other < ticket for other in waiting())
    return 0 if any((worker / name).exists() for worker in workers()) else None


def workers() -> list[Path]:
    """The folders of the workers that are alive."""
    return [worker for worker in _known_workers() if files.is_locked(worker.with_suffix(".lock"))]


class Membership:
    """A worker's standing in the queue: its folder of taken tickets, and the lock that shows it is alive."""

    def __init__(self) -> None:
        self._folder = _folder() / "workers" / files.new_id()
        self._alive = FileLock(self._folder.with_suffix(".lock"), thread_local=False)
        with locked():
            for dead in set(_known_workers()) - set(workers()):
                files.remove(dead)
                dead.with_suffix(".lock").unlink(missing_ok=True)
            self._alive.acquire()
            self._folder.mkdir()

    def tickets(self) -> list[str]:
        return files.names(self._folder)

    def claim(self) -> tuple[Path, Path] | None:
        """Take the next ticket. Returns its new path and its job's folder."""
        if not waiting():
            return None
        with locked():
            # The last slot is kept for someone with no job running, so long jobs can't shut a person out.
            is_last = len(self.tickets()) + 1 >= config.jobs_at_once()
            served = {ticket.person for ticket in running()} if is_last else set()
            for ticket in waiting():
                if ticket.person not in served and self._alive.is_locked:
                    path = (_folder() / "waiting" / ticket.name).rename(self._folder / ticket.name)
                    return path, config.home() / path.read_text()
        return None

    def leave(self) -> None:
        with locked():
            for name in self.tickets():
                (self._folder / name).rename(_folder() / "waiting" / name)
            self._alive.release()


def _known_workers() -> list[Path]:
    folder = _folder() / "workers"
    return [folder / name for name in files.names(folder) if "." not in name]


def _folder() -> Path:
    return config.home() / "queue"
