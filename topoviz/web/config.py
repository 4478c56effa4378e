"""The server's settings, read from `TOPOVIZ_*` environment variables."""

import math
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from topoviz.errors import InputError

MB = 1_000_000


def home() -> Path:
    return Path(_text("HOME") or "~/.topoviz").expanduser().absolute()


def token() -> str:
    return _text("TOKEN")


def token_required() -> bool:
    """Even on loopback. A header that names the user is believed only if it comes with the token."""
    return _text("REQUIRE_SIGN_IN") not in ("", "0") or bool(user_header())


def user_header() -> str:
    return _text("USER_HEADER")


def broker_url() -> str:
    return _text("BROKER_URL")


def prefix() -> str:
    """The path under which the browser sees the server, with a slash at both ends."""
    inner = _text("PREFIX").strip("/")
    return f"/{inner}/" if inner else "/"


def debug() -> bool:
    return _text("DEBUG") == "1"


def jobs_at_once() -> int:
    return math.ceil(_number("JOBS", max(4, os.cpu_count() or 1)))


def queue_length() -> int:
    return math.ceil(_number("QUEUE", 200))


def queue_length_per_person() -> int:
    return math.ceil(_number("QUEUE_PER_PERSON", 20))


def job_seconds() -> float:
    return _number("JOB_SECONDS", 3600)


def job_bytes() -> float:
    return _number("JOB_MB", 0.75 * _machine_memory() / MB) * MB


def workspace_bytes() -> float:
    return _number("WORKSPACE_MB", 20_000) * MB


def retention_days() -> float:
    return _number("RETENTION_DAYS", math.inf)


def patience_seconds() -> float:
    return _number("PATIENCE_SECONDS", 60)


def prepare() -> None:
    """Make the home folder, and refuse a mistyped limit now, not in the middle of someone's work."""
    queue_limits = (jobs_at_once, queue_length, queue_length_per_person, patience_seconds)
    for limit in (*queue_limits, job_seconds, job_bytes, workspace_bytes, retention_days):
        limit()
    try:
        # Each is private, since the home may be a volume that someone else made.
        for name in ("secrets", "workspaces", "shares", "common", "queue", "callbacks"):
            (home() / name).mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Can't store work in {home()} ({error.strerror}). Set TOPOVIZ_HOME.") from None


def _text(name: str) -> str:
    return os.environ.get(f"TOPOVIZ_{name}", "").strip()


def _number(name: str, default: float) -> float:
    if not (text := _text(name)):
        return default
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise InputError(f"TOPOVIZ_{name} must be a number above 0, not {text!r}.")


@cache
def _machine_memory() -> int:
    with suppress(OSError, ValueError):  # a container's own limit, if it has one
        return int(Path("/sys/fs/cgroup/memory.max").read_text())
    return psutil.virtual_memory().total
