"""The versioned JSON records that describe stored things, and the ids that name them."""

import re
from pathlib import Path
from typing import Any

from topoviz._util import files
from topoviz.errors import InputError
from topoviz.web.failures import NotFound

VERSION = 1


def checked_id(value: object, what: str) -> str:
    """Ids come from the browser and become parts of paths."""
    if not (isinstance(value, str) and re.fullmatch("[0-9a-f]{24}", value)):
        raise missing(what)
    return value


def missing(what: str) -> NotFound:
    return NotFound(f"This {what} was deleted, or it is not yours to open.")


def read(path: Path, what: str) -> dict[str, Any]:
    try:
        record = files.read_json(path)
    except ValueError:
        raise InputError(f"The record of this {what} is damaged.") from None
    if record is None:
        raise missing(what)
    if record["version"] > VERSION:
        raise InputError(f"This {what} was stored by a newer topoviz. Upgrade to open it.")
    return record


def write(path: Path, record: dict[str, Any]) -> None:
    files.write_json(path, record | {"version": VERSION})
