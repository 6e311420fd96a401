"""Whether the chain is intact, and whether it still holds a head that was noted earlier."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from events.errors import BadUsage
from events.records import Head
from pagr.audit.chain import BrokenChain, TornTail, read_chain
from pagr.audit.marker import Pruned, read_marker

_NOTED_HASH = re.compile(r"[0-9a-fA-F]{32,64}")  # A shorter start could be matched by search.


class HeadMissing(BrokenChain):
    state = "head_missing"


@dataclass
class ChainCheck:
    """`records` and `head` cover what came before any damage."""

    records: int = 0
    head: Head | None = None
    damage: BrokenChain | None = None
    pruned: Pruned | None = None
    noted_at: int | None = None


def verify_chain(
    folder: Path, is_being_written: Callable[[], bool], noted: str | None = None
) -> ChainCheck:
    if noted is not None and not _NOTED_HASH.fullmatch(noted):
        hint = "Give the head that `pagr log verify` printed, or at least its first 32 digits."
        raise BadUsage(f'"{noted}" is not a hash.', hint)
    check, wanted = ChainCheck(pruned=read_marker(folder)), (noted or "").lower()
    if wanted and check.pruned and check.pruned.through.hash.startswith(wanted):
        # The record is gone, but the chain check below makes the next one name this hash.
        check.noted_at = check.pruned.through.seq
    try:
        for record in read_chain(folder, is_being_written):
            check.records, check.head = check.records + 1, record.head
            if wanted and record.hash.startswith(wanted):
                check.noted_at = record.seq
    except BrokenChain as damage:
        check.damage = damage
    if wanted and check.noted_at is None and isinstance(check.damage, TornTail | None):
        check.damage = _head_missing(check)
    return check


def _head_missing(check: ChainCheck) -> HeadMissing:
    hint = "Check the hash. If it is right, the log was cut short, rewritten or set aside since."
    if check.damage:
        hint += f" Its last write, from record {check.damage.seq}, is torn or was changed."
    if check.pruned:
        hint += f" Or it was among records 1 to {check.pruned.through.seq}, which were pruned."
    return HeadMissing(0, "No record in the log has the hash that you noted.", hint)
