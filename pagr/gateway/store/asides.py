"""When each chat last had a message that is no prompt, and that a bare "yes" may be meant for."""

from pagr.gateway.conversation.model import Aside
from pagr.gateway.store.connections import Queries


class Asides:
    def __init__(self, db: Queries) -> None:
        self._db = db

    def last_ms(self, channel: str, kind: Aside) -> int | None:
        query = "SELECT at_ms FROM asides WHERE channel = ? AND kind = ?"
        row = self._db.execute(query, (channel, kind)).fetchone()
        return row[0] if row else None

    def note(self, channel: str, kind: Aside, at_ms: int | None) -> None:
        """Does nothing if the channel has been removed."""
        self._db.execute("DELETE FROM asides WHERE channel = ? AND kind = ?", (channel, kind))
        query = (
            "INSERT INTO asides SELECT kind, ?2, ?3 FROM channels WHERE kind = ?1 AND ?3 NOT NULL"
        )
        self._db.execute(query, (channel, kind, at_ms))
