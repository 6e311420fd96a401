"""Errors that are meant for a person. Each carries the command line's exit code."""


class PagrError(Exception):
    """One plain sentence, and a hint that names the fix."""

    exit_code = 1

    def __init__(self, message: str, hint: str) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint


class BadUsage(PagrError):
    exit_code = 2


class NotRunning(PagrError):
    exit_code = 3


class NotPaired(PagrError):
    exit_code = 4


class Refused(PagrError):
    """A precondition does not hold."""

    exit_code = 5
