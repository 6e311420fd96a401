"""What the gateway knows of each machine's comings and goings."""

import msgspec
from msgspec.structs import replace

from pagr.gateway.conversation.presence import Presence
from pagr.gateway.store.connections import Queries


class Presences:
    def __init__(self, db: Queries) -> None:
        self._db = db

    def of(self, device_id: str) -> Presence:
        query = "SELECT state FROM presence WHERE device_id = ?"
        row = self._db.execute(query, (device_id,)).fetchone()
        return msgspec.json.decode(row[0], type=Presence) if row else Presence()

    def change(self, device_id: str, **changes: object) -> None:
        self.save(device_id, replace(self.of(device_id), **changes))

    def save(self, device_id: str, presence: Presence) -> None:
        if presence != self.of(device_id):  # Or each hello would cost a sync.
            row = device_id, msgspec.json.encode(presence).decode()
            self._db.execute("INSERT OR REPLACE INTO presence VALUES (?, ?)", row)
