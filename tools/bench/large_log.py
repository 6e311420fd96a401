"""Writes a long, legal log. It needs about 1 KB of disk an event."""

from pathlib import Path

from actors.ledger.journal import SEGMENT_BYTES
from events.messages import ProjectsSeen
from tools.golden_log import API, LogWriter

COMMANDS = ["pnpm add zod", "git push origin main", "curl https://example.com", "npm publish"]


def write_large_log(folder: Path, events: int, stuck: bool = False) -> list[str]:
    """With `stuck`, the first approval never closes, so that all the others wait behind it."""
    log = LogWriter(folder)
    log.tell(ProjectsSeen((API,)))
    ids = [log.ask("pnpm add left-pad").approval_id] if stuck else []
    opening = 0
    while log.head.seq < events:
        request = log.ask(COMMANDS[len(ids) % len(COMMANDS)])
        log.wait(len(ids) % 40)
        log.answer(request, "allow")
        log.deliver(request)
        ids.append(request.approval_id)
        if log.segment.stat().st_size - opening > SEGMENT_BYTES:
            log.roll()
            opening = log.segment.stat().st_size
    return ids
