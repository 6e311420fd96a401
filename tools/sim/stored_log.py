"""The log as the checks read it: with the standard library, and none of Pagr's code."""

import hashlib
import json
import re
from collections import defaultdict
from typing import Any, NamedTuple

from tools.sim.trace import Trace, Write

ENDINGS = ("decided", "expired", "abandoned", "answered_in_terminal", "handed_back")

_HASH = re.compile(rb',"hash":"([0-9a-f]{64})"\}')


class Entry(NamedTuple):
    kind: str
    event: dict[str, Any]
    line: bytes
    written: Write | None  # None for a segment's snapshot, which is not appended.


class StoredLog:
    def __init__(self, trace: Trace) -> None:
        self.entries: list[Entry] = []
        self.breaks: list[str] = []
        self._stories: dict[str, list[Entry]] = defaultdict(list)
        # A short write is offered again, so the first offer that holds a record dates it.
        offers = {d: write for write in reversed(trace.writes) for d in _HASH.findall(write.data)}
        nonces, previous = {}, "0" * 64
        for name in sorted(name for name in trace.log if name.endswith(".jsonl")):
            for line in trace.log[name].splitlines(keepends=True):
                digest = hashlib.sha256(line.rpartition(b',"hash":')[0]).hexdigest()
                if not line.endswith(b'"%b"}\n' % digest.encode()):
                    self.breaks.append(f"{name} holds a damaged line")
                    return
                record = json.loads(line)
                if (record["seq"], record["prev"]) != (len(self.entries) + 1, previous):
                    self.breaks.append(f"record {record['seq']} does not follow the one before")
                previous, event = digest, record["event"]
                kind = event["type"].removeprefix("approval.")
                entry = Entry(kind, event, line, offers.get(digest.encode()))
                self.entries.append(entry)
                if kind == "requested":
                    nonces[event["approvalId"]] = trace.nonce_of(event)
                if event.get("approvalId") in nonces:
                    self._stories[nonces[event["approvalId"]]].append(entry)

    def of_kind(self, *kinds: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind in kinds]

    def about(self, nonce: str, *kinds: str) -> list[Entry]:
        return [entry for entry in self._stories[nonce] if entry.kind in kinds]
