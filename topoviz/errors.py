"""The one error whose text is written for users."""


class InputError(ValueError):
    """A file, table or setting that can't be used. The message names the cause."""
