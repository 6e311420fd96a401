"""The heads of a machine's log: how it reports them, and how it asks for those that are kept."""

from typing import Annotated

from msgspec import Meta, Raw

from events.base import DeviceId, Sha256, Value
from events.canonical import canonical_json
from events.records import Head

HEADS_ROUTE = "/v1/devices/heads"


class LogHead(Value, frozen=True, omit_defaults=True):
    seq: Annotated[int, Meta(ge=1, lt=10**12)]
    hash: Sha256

    @property
    def head(self) -> Head:
        return Head(self.seq, self.hash)


class ReportedHead(LogHead, frozen=True):
    """The last synced record."""

    lacks: LogHead | None = None  # This link's `keptHead`, if the log does not lead on from it.


class KeptHead(LogHead, frozen=True):
    """Its times are by the gateway's wall clock."""

    at_ms: int
    lost_ms: int | None = None  # When the machine came back with a log that lacked it.


class Acceptance(Value, frozen=True):
    at_ms: int
    head: KeptHead  # The furthest of those that were given up.


class KeptHeads(Value, frozen=True, omit_defaults=True):
    latest: KeptHead | None = None
    earlier: tuple[KeptHead, ...] = ()  # The last of each earlier link, oldest first.
    accepted: tuple[Acceptance, ...] = ()  # The newest few.
    times_accepted: int = 0

    @property
    def all(self) -> tuple[KeptHead, ...]:
        return (*self.earlier, self.latest) if self.latest else self.earlier

    @property
    def lost(self) -> tuple[KeptHead, ...]:
        return tuple(kept for kept in self.earlier if kept.lost_ms is not None)


class HeadsQuery(Value, frozen=True):
    device_id: DeviceId
    challenge: Annotated[str, Meta(min_length=32, max_length=256)]
    accept: Annotated[tuple[LogHead, ...], Meta(max_length=200)] = ()  # To be given up first.
    signature: str = ""

    def claim(self) -> bytes:
        """What the machine signs."""
        return b"pagr.heads.v1:" + canonical_json((self.device_id, self.challenge, self.accept))

    def reply_claim(self, heads: bytes) -> bytes:
        """What the gateway signs."""
        return f"pagr.kept-heads.v1:{self.device_id}.{self.challenge}:".encode() + heads


class HeadsReply(Value, frozen=True):
    heads: Raw  # KeptHeads, signed as it is spelled, so that it can gain fields.
    key_id: str
    signature: str
