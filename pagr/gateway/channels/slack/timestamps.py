"""A message's `ts` both names and dates it. Pagr keeps it as microseconds, which order a chat."""

from typing import Annotated

from msgspec import Meta

Timestamp = Annotated[str, Meta(pattern=r"\A[0-9]{1,10}\.[0-9]{6}\Z")]


def to_microseconds(ts: Timestamp) -> int:
    return int(ts.replace(".", ""))


def to_timestamp(microseconds: int) -> Timestamp:
    seconds, rest = divmod(microseconds, 1_000_000)
    return f"{seconds}.{rest:06}"
