"""The two ways in which a gateway's command comes to nothing."""

from events.wire.reports import ErrorCode


class Rejected(Exception):
    def __init__(self, code: ErrorCode, command_id: str | None) -> None:
        self.code = code
        self.command_id = command_id


class Failed(Exception):
    """A command passed the checks, and could not be carried out."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        self.code = code
        self.message = message
