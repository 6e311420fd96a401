"""What was said in each run: the person's instructions, and how each turn ended."""

from typing import Literal, NamedTuple

from events.moments import to_iso
from events.redaction import redact_words
from events.wire.reports import Session
from pagr.gateway.store.connections import Queries

MOST_ENTRIES = 100  # Of one run. The oldest make way.
ENDED = ("completed", "failed", "stopped")
FIRST = "first"  # The key of an instruction that came by no order of this gateway's.

Fate = Literal["sent", "taken", "refused"]


class Entry(NamedTuple):
    key: str  # An instruction's is that of its order.
    state: str  # An instruction's `Fate`, or the status that a turn ended with.
    text: str
    at: str | None = None
    channel: str | None = None  # Where an instruction was given. Empty for the dashboard.
    place: int = 0  # Counts from 1, with those that have made way.

    @property
    def is_closing(self) -> bool:
        return self.state in ENDED


class Exchanges:
    def __init__(self, db: Queries) -> None:
        self._db = db

    def of(self, session: Session, most: int = MOST_ENTRIES) -> list[Entry]:
        """The last of them, oldest first."""
        return self._stored(session, most) or _reported(session)

    def instructed(
        self, session: Session, key: str, words: str, channel: str | None, wall_ms: int
    ) -> None:
        entry = Entry(key, "sent", redact_words(words), to_iso(wall_ms), channel or "")
        self._add(session, entry)

    def settle(self, session_id: str, key: str, fate: Fate) -> None:
        query = "UPDATE exchanges SET state = ? WHERE session_id = ? AND key = ?"
        self._db.execute(query, (fate, session_id, key))

    def closed(self, session: Session) -> None:
        self._add(session, _closing(session))

    def _add(self, session: Session, entry: Entry) -> None:
        earlier = [] if self._stored(session, 1) else _reported(session)
        for each in (*earlier, entry):
            self._db.execute(
                "INSERT INTO exchanges SELECT ?1, ?2, ?3, ?4, ?5, ?6, ifnull(max(place), 0) + 1"
                " FROM exchanges WHERE session_id = ?1 ON CONFLICT DO UPDATE SET"
                " state = ?3, text = ?4, at = ?5, channel = ?6",
                (session.session_id, *each[:-1]),
            )
        self._db.execute(
            "DELETE FROM exchanges WHERE session_id = ?1"
            " AND place <= (SELECT max(place) FROM exchanges WHERE session_id = ?1) - ?2",
            (session.session_id, MOST_ENTRIES),
        )

    def _stored(self, session: Session, most: int) -> list[Entry]:
        rows = self._db.execute(
            f"SELECT {', '.join(Entry._fields)} FROM exchanges WHERE session_id = ?"
            " ORDER BY place DESC LIMIT ?",
            (session.session_id, most),
        )
        return [Entry(*row) for row in rows][::-1]


def _reported(session: Session) -> list[Entry]:
    """All that is known of a run that began without this table: its latest turn."""
    entries = [Entry(FIRST, "taken", session.task_summary)] if session.task_summary else []
    if session.status in ENDED:
        entries.append(_closing(session))
    return [entry._replace(place=place) for place, entry in enumerate(entries, 1)]


def _closing(session: Session) -> Entry:
    at = session.ended_at or session.updated_at
    return Entry(f"turn {session.turn}", session.status, session.result or "", at)
