"""What `pagr up` says when the bridge's latest start found the log's last write torn."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from events.records import BadRecord, open_record
from events.stored import Abandoned, BridgeStarted, Event, LogRecovered
from pagr.audit.chain import segments
from pagr.audit.describe import counted


def recovery_note(log: Path) -> str | None:
    denied = 0
    for event in _newest_first(log):
        match event:
            case BridgeStarted():
                break
            case Abandoned(fault="torn_log"):
                denied += 1
            case LogRecovered():
                loss = f"Pagr denied the {counted(denied, 'request')} left waiting"
                return (
                    "The log's last write was torn, by a crash or a full disk, and is set aside in"
                    f" {log / event.set_aside}. {loss if denied else 'No request was waiting'}."
                )
    return None


def _newest_first(log: Path) -> Iterator[Event]:
    for segment in reversed(segments(log)):
        with segment.open("rb") as file:
            lines = file.readlines()
        for line in reversed(lines):
            with suppress(BadRecord):  # The bridge may be in the middle of a write.
                yield open_record(line).event
