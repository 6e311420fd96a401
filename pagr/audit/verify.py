"""Whether the chain is intact, and whether it still holds the heads that were noted earlier."""

from collections.abc import Callable, Collection, Iterable, Sized
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from events.records import Head
from pagr.audit.chain import BrokenChain, TornTail, read_chain
from pagr.audit.marker import Pruned, read_marker
from pagr.audit.noted import Noted, parse_head

# "beyond" is past the log's end, "absent" is for a hash with no number, "unread" is past damage.
Standing = Literal["held", "changed", "beyond", "pruned", "absent", "unread"]

_PREFIX = 32


class HeadMissing(BrokenChain):
    state = "head_missing"


@dataclass
class ChainCheck:
    """`records` and `head` cover what came before any damage."""

    records: int = 0
    head: Head | None = None
    damage: BrokenChain | None = None
    pruned: Pruned | None = None
    noted_at: int | None = None  # The furthest of the noted heads that it holds.
    found: dict[Noted, int] = field(default_factory=dict)  # Where each head that it holds is.
    torn_at: int | None = None
    first: int | None = None  # Where the check began, if it skipped the older segments.

    def standing(self, head: Noted) -> Standing:
        if head in self.found:
            return "held"
        if head.seq and self.pruned and head.seq < self.pruned.through.seq:
            return "pruned"
        if head.seq and self.head and head.seq <= self.head.seq:
            return "changed"
        if not isinstance(self.damage, TornTail | HeadMissing | None):
            return "unread"
        return "beyond" if head.seq else "absent"

    def lacking(self, heads: Collection[Noted]) -> list[Noted]:
        """A prune excuses a head only if a later one of the same keeper's is held."""
        held = any(head in self.found for head in heads)
        excused = ("held", "unread", "pruned") if held else ("held", "unread")
        return [head for head in heads if self.standing(head) not in excused]

    def instead_of(self, standing: Standing) -> str:
        """What the log has in the place of a head, as the end of a sentence."""
        if standing == "changed":
            return "a different record has that number"
        if standing == "pruned":
            return "that record was pruned, so nothing ties the log to it"
        if self.head is None:
            return "it is empty or gone"
        torn = ", before a last write that is torn or was changed" if self.torn_at else ""
        return f"it ends at record {self.head.seq}{torn}"

    def report_missing(self, missing: HeadMissing) -> None:
        """A torn write does not excuse it, since a head is only ever of what was synced."""
        if isinstance(self.damage, TornTail | None):
            self.damage = missing


def verify_chain(
    folder: Path,
    is_being_written: Callable[[], bool],
    noted: str | Collection[Noted] | None = None,
    also: Iterable[Noted] = (),
) -> ChainCheck:
    """The log must hold the `noted` heads. It is only searched for those in `also`."""
    noted = [parse_head(noted)] if isinstance(noted, str) else noted or ()
    check = ChainCheck(pruned=read_marker(folder))
    wanted: dict[str, list[Noted]] = {}
    for head in (*noted, *also):
        wanted.setdefault(head.hash[:_PREFIX], []).append(head)

    def note(seq: int, digest: str) -> None:
        for head in wanted.get(digest[:_PREFIX], ()):
            if digest.startswith(head.hash) and head.seq in (None, seq):
                check.found[head] = seq

    if check.pruned:  # The record is gone, but the chain check makes the next one name this hash.
        note(check.pruned.through.seq, check.pruned.through.hash)
    record = None
    try:
        for record in read_chain(folder, is_being_written):
            check.records += 1
            if wanted and record.hash[:_PREFIX] in wanted:
                note(record.seq, record.hash)
    except BrokenChain as damage:
        check.damage = damage
        check.torn_at = damage.seq if isinstance(damage, TornTail) else None
    check.head = record.head if record else None
    check.noted_at = max((check.found[one] for one in noted if one in check.found), default=None)
    if lacking := check.lacking(noted):
        check.report_missing(_noted_missing(check, lacking))
    return check


def how_many(lacking: Sized) -> str:
    return f" ({len(lacking):,} heads are missing in all)" if len(lacking) > 1 else ""


def _noted_missing(check: ChainCheck, lacking: list[Noted]) -> HeadMissing:
    first = min(lacking, key=lambda head: head.seq or float("inf"))
    more = how_many(lacking)
    hint = "Check the hash. If it is right, the log was cut short, rewritten or set aside since."
    if first.seq:
        standing = check.standing(first)
        hint += " If you did that yourself, take this head off your list."
        if standing == "pruned":
            hint = "Give a head that was noted after the pruned records."
        instead = check.instead_of(standing)
        message = f"The log does not hold record {first.seq} as you noted it: {instead}{more}."
        return HeadMissing(0, message, hint)
    if check.torn_at:
        hint += f" Its last write, from record {check.torn_at}, is torn or was changed."
    if check.pruned:
        hint += f" Or it was among records 1 to {check.pruned.through.seq}, which were pruned."
    message = f"No record in the log has the hash that you noted, {first.hash[:12]}…{more}."
    return HeadMissing(0, message, hint)
