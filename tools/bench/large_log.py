"""Writes a long, legal log. It needs about 1 KB of disk an event."""

from pathlib import Path

from actors.ledger.journal import SEGMENT_BYTES
from events import stored
from events.messages import ProjectsSeen
from events.moments import to_iso
from events.records import seal_batch
from tools.golden_log import API, LogWriter

COMMANDS = ["pnpm add zod", "git push origin main", "curl https://example.com", "npm publish"]


class _SegmentWriter(LogWriter):
    """It writes each segment in one go."""

    def __init__(self, folder: Path) -> None:
        self.unwritten = bytearray()
        super().__init__(folder)

    def write(self, *events: stored.Event) -> None:
        data, self.head = seal_batch(events, self.head, to_iso(self.now.wall_ms))
        self.unwritten += data

    def flush(self) -> None:
        with self.segment.open("ab") as file:
            file.write(self.unwritten)
        self.unwritten.clear()


def write_large_log(folder: Path, events: int, stuck: bool = False) -> list[str]:
    """With `stuck`, the first approval never closes, so that all the others wait behind it."""
    log = _SegmentWriter(folder)
    log.tell(ProjectsSeen((API,)))
    ids = [log.ask("pnpm add left-pad").approval_id] if stuck else []
    while log.head.seq < events:
        request = log.ask(COMMANDS[len(ids) % len(COMMANDS)])
        log.wait(len(ids) % 40)
        log.answer(request, "allow")
        log.deliver(request)
        ids.append(request.approval_id)
        if len(log.unwritten) > SEGMENT_BYTES:
            log.flush()
            log.roll()
            log.flush()  # The snapshot does not count towards the size.
    log.flush()
    return ids
