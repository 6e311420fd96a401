"""Which turn of which terminal session a closing message was about."""

from typing import NamedTuple

CLOSING = "closing "  # It begins the topic of a message in which an agent may ask something.


class Closing(NamedTuple):
    """It is stored as a message's subject, where a started run has only its id."""

    session_id: str
    device_id: str
    project_id: str
    ended_at: str

    @property
    def subject(self) -> str:
        return " ".join(self)

    @classmethod
    def read(cls, subject: str) -> "Closing | None":
        fields = subject.split(" ", 3)
        return cls(*fields) if len(fields) == 4 else None
