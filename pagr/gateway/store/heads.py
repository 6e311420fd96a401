"""The heads of each machine's log. The latest changes with each request, so its row is small."""

import msgspec
from msgspec.structs import replace

from events.wire.heads import KeptHead, KeptHeads, LogHead
from pagr.gateway.store.connections import Queries

_decode = msgspec.json.Decoder(KeptHeads).decode


class Heads:
    def __init__(self, db: Queries) -> None:
        self._db = db

    def latest(self, device_id: str) -> LogHead | None:
        query = "SELECT seq, hash FROM latest_heads WHERE device_id = ?"
        row = self._db.execute(query, (device_id,)).fetchone()
        return LogHead(*row) if row else None

    def of(self, device_id: str) -> KeptHeads:
        query = (
            "SELECT heads, seq, hash, at_ms FROM (SELECT ? AS device_id)"
            " LEFT JOIN earlier_heads USING (device_id) LEFT JOIN latest_heads USING (device_id)"
        )
        earlier, *latest = self._db.execute(query, (device_id,)).fetchone()
        kept = _decode(earlier) if earlier else KeptHeads()
        return replace(kept, latest=KeptHead(*latest)) if latest[0] else kept

    def troubled(self) -> dict[str, KeptHeads]:
        """By device, wherever a head was lost or given up."""
        query = "SELECT device_id FROM earlier_heads WHERE heads GLOB ? OR heads GLOB ?"
        rows = self._db.execute(query, ('*"lostMs"*', '*"accepted"*')).fetchall()
        return {device_id: self.of(device_id) for (device_id,) in rows}

    def save(self, device_id: str, kept: KeptHeads) -> None:
        earlier = msgspec.json.encode(replace(kept, latest=None)).decode()
        self._db.execute("INSERT OR REPLACE INTO earlier_heads VALUES (?, ?)", (device_id, earlier))
        if kept.latest:
            self.save_latest(device_id, kept.latest, kept.latest.at_ms)
        else:
            self._db.execute("DELETE FROM latest_heads WHERE device_id = ?", (device_id,))

    def save_latest(self, device_id: str, head: LogHead, at_ms: int) -> None:
        row = device_id, head.seq, head.hash, at_ms
        self._db.execute("INSERT OR REPLACE INTO latest_heads VALUES (?, ?, ?, ?)", row)
