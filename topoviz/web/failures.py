"""What a user is told, and what the log keeps, when something goes wrong."""

import errno
import logging
import traceback

from topoviz.errors import InputError
from topoviz.web import config

log = logging.getLogger("topoviz")

DISK_FULL = "The server's disk is full. Delete runs or files that you no longer need, then try again."
ASK_FOR_LESS = "Use fewer rows, columns or neurons."


class NotFound(InputError):
    """Something that is gone or belongs to someone else. Nobody is told which."""


def explain(error: BaseException) -> str:
    """A sentence for the page. A fault of our own is logged too."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return f"There was not enough memory. {ASK_FOR_LESS}"
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        log.error("The disk that holds TOPOVIZ_HOME is full.")
        return DISK_FULL
    # An exception's text may quote a user's cells or column names, so only its place is logged.
    detail = f": {error}" if config.debug() else ""
    log.error("%s%s\n%s", type(error).__name__, detail, "".join(traceback.format_tb(error.__traceback__)))
    return "Something went wrong in topoviz. Your saved work is safe; the server's log has the details."
