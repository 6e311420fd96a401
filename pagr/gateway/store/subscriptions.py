"""The browsers that a channel delivers to. Each belongs to the sign-in that added it."""

from typing import NamedTuple

from pagr.gateway.store.connections import Queries
from pagr.gateway.store.tokens import digest


class Subscription(NamedTuple):
    id: str
    name: str
    address: str  # JSON in the channel's own shape. Empty once it is lost.
    added_ms: int  # By the wall clock.
    csrf: str  # Its sign-in's, for a service worker, which has no page to take it from.
    lost: str | None = None  # Why nothing more is sent to it.
    is_signed_in: bool = True


class Subscriptions:
    def __init__(self, db: Queries) -> None:
        self._db = db

    def all(self, channel: str, wall_ms: int) -> list[Subscription]:
        rows = self._db.execute(
            "SELECT id, name, address, added_ms, csrf, lost, EXISTS (SELECT 1 FROM tokens"
            " WHERE purpose = 'session' AND digest = session AND until_ms > ?)"
            " FROM subscriptions WHERE channel = ? ORDER BY added_ms, id",
            (wall_ms, channel),
        )
        return [Subscription(*row) for row in rows]

    def of_session(self, channel: str, session: str) -> str | None:
        """Its id, unless it is lost."""
        query = "SELECT id FROM subscriptions WHERE channel = ? AND session = ? AND lost IS NULL"
        row = self._db.execute(query, (channel, digest(session))).fetchone()
        return row[0] if row else None

    def add(self, channel: str, session: str, new: Subscription) -> None:
        """In place of any with the same id or session."""
        self._db.execute(
            "INSERT OR REPLACE INTO subscriptions"
            " (channel, session, id, name, address, added_ms, csrf) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (channel, digest(session), new.id, new.name, new.address, new.added_ms, new.csrf),
        )

    def hand_over(self, old_session: str, session: str, csrf: str) -> None:
        """A browser that signs in again keeps what it has not yet lost."""
        query = "UPDATE subscriptions SET session = ?, csrf = ? WHERE session = ? AND lost IS NULL"
        self._db.execute(query, (digest(session), csrf, digest(old_session)))

    def mark_lost(self, channel: str, old: Subscription, why: str) -> bool:
        """False if it has been renewed, removed or marked since it was read."""
        query = (
            "UPDATE subscriptions SET lost = ?, address = ''"
            " WHERE channel = ? AND id = ? AND address = ? AND csrf = ? AND lost IS NULL"
        )
        return self._db.execute(query, (why, channel, old.id, old.address, old.csrf)).rowcount == 1

    def remove(self, channel: str, subscription_id: str) -> None:
        query = "DELETE FROM subscriptions WHERE channel = ? AND id = ?"
        self._db.execute(query, (channel, subscription_id))
