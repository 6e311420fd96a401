"""Deleting the oldest segments. A bridge uses only the newest, so it need not stop."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from events.errors import PagrError, Refused
from events.moments import to_iso
from events.records import BadRecord, Head, NewerFormat, Record, first_seq_of, open_record
from pagr.audit.chain import read_chain, segments
from pagr.audit.marker import Pruned, read_marker, write_marker
from pagr.audit.replay import Replay
from pagr.audit.times import written_ms
from pagr.system.files import sync_folder


@dataclass(frozen=True)
class Plan:
    files: list[Path]
    size: int
    through: Head
    first_kept: Path


def plan_prune(folder: Path, before_ms: int | None, keep: int) -> Plan | None:
    """The oldest segments that are wholly before that time and not among the newest `keep`.

    They are checked first, since a prune would erase the proof that something was wrong.
    """
    files, marker = segments(folder), read_marker(folder)
    through = marker.through if marker else Head()  # An interrupted prune may have left files.
    starts = {first_seq_of(path.name) for path in files}
    limit = first_seq_of(files[-min(max(keep, 1), len(files))].name) if files else 0

    def doomed() -> Iterator[Record]:
        nonlocal through
        for record in read_chain(folder, lambda: True):
            yield record
            if record.seq in starts:
                through = Head(record.seq - 1, record.prev)
            at = written_ms(record)
            if record.seq >= limit or (before_ms is not None and (at is None or at >= before_ms)):
                return

    audit = Replay()
    for _ in audit.stories(doomed()):
        pass
    if audit.damage:
        raise audit.damage
    for violation in audit.violations:
        if violation.seq <= through.seq + 1:
            raise PagrError(
                f"Record {violation.seq} breaks a guarantee, and a prune would erase the proof.",
                "`pagr replay` says more. `pagr log set-aside` keeps this log and begins another.",
            )
    old = [path for path in files if first_seq_of(path.name) <= through.seq]
    if not old:
        return None
    return Plan(old, sum(path.stat().st_size for path in old), through, files[len(old)])


def prune(plan: Plan, now_ms: int) -> None:
    """The caller keeps other prunes out. The marker goes first, so a crash leaves no gap."""
    folder, marker = plan.first_kept.parent, read_marker(plan.first_kept.parent)
    if (marker and marker.through.seq > plan.through.seq) or not _still_follows(plan):
        raise Refused("The log changed while the prune was waiting.", "Run the command again.")
    write_marker(folder, Pruned(plan.through, to_iso(now_ms)))
    for path in plan.files:
        path.unlink(missing_ok=True)
    sync_folder(folder)


def _still_follows(plan: Plan) -> bool:
    try:
        with plan.first_kept.open("rb") as file:
            return open_record(file.readline()).prev == plan.through.hash
    except (FileNotFoundError, BadRecord, NewerFormat):
        return False
