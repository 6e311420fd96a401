"""The orders that are kept for machines that could not be reached."""

import msgspec

from events.projects import Project
from pagr.gateway.conversation.kept import Keeping, KeptOrder, Wish
from pagr.gateway.store.connections import Queries

_LIFE_MS = 7 * 24 * 3_600_000
_MOST = 20


class KeptOrders:
    def __init__(self, db: Queries) -> None:
        self._db = db

    def add(
        self, device_id: str, wish: Wish, channel: str | None, now_ms: int, was_sent: bool = False
    ) -> Keeping:
        """The same order again keeps its number. The oldest make way."""
        number, is_repeat = self._find(device_id, wish) or (0, False)
        number = number or self._insert(device_id, wish, now_ms)
        self._db.execute(
            "UPDATE kept_orders SET channel = ?, kept_ms = ?, is_offered = 0, is_underway = 0,"
            " may_have_arrived = may_have_arrived OR ? WHERE number = ?",
            (channel, now_ms, was_sent, number),
        )
        self._db.execute(
            "DELETE FROM kept_orders WHERE number <="
            " (SELECT number FROM kept_orders ORDER BY number DESC LIMIT 1 OFFSET ?)",
            (_MOST,),
        )
        return Keeping(number, is_repeat)

    def reserve(self, device_id: str, wish: Wish, now_ms: int) -> None:
        """Gives an order that is on its way a number, in case it has to be kept."""
        if not self._find(device_id, wish):
            self._insert(device_id, wish, now_ms)

    def hold(self, device_id: str, wish: Wish) -> None:
        """It is on its way, retried or typed again, so it is not listed until that has failed."""
        query = "UPDATE kept_orders SET is_underway = 1 WHERE device_id = ? AND wish = ?"
        self._db.execute(query, (device_id, _encode(wish)))

    def put_back(self, device_id: str, wish: Wish) -> int | None:
        """Its machine refused it. Returns its number, if it was kept."""
        self._db.execute(
            "UPDATE kept_orders SET is_underway = 0, is_offered = 1"
            " WHERE device_id = ? AND wish = ?",
            (device_id, _encode(wish)),
        )
        found = self._find(device_id, wish)
        return found[0] if found else None

    def all(self, now_ms: int) -> list[KeptOrder]:
        """Oldest first, and only while their projects are registered."""
        rows = self._db.execute(
            "SELECT number, kept.device_id, wish, channel, kept_ms, may_have_arrived, is_offered,"
            " devices.name, project FROM kept_orders AS kept"
            " JOIN devices ON devices.id = kept.device_id JOIN projects"
            " ON projects.device_id = kept.device_id"
            " AND projects.id = json_extract(wish, '$.projectId')"
            " WHERE kept_ms > ? AND NOT is_underway ORDER BY number",
            (now_ms - _LIFE_MS,),
        )
        return [
            KeptOrder(*row)._replace(
                wish=msgspec.json.decode(row[2], type=Wish),
                project=msgspec.json.decode(row[8], type=Project).display_name,
            )
            for row in rows
        ]

    def mark_offered(self, number: int) -> None:
        self._db.execute("UPDATE kept_orders SET is_offered = 1 WHERE number = ?", (number,))

    def discard(self, number: int) -> None:
        self._db.execute("DELETE FROM kept_orders WHERE number = ?", (number,))

    def fulfil(self, device_id: str, wish: Wish) -> None:
        query = "DELETE FROM kept_orders WHERE device_id = ? AND wish = ?"
        self._db.execute(query, (device_id, _encode(wish)))

    def drop_old(self, now_ms: int) -> None:
        self._db.execute("DELETE FROM kept_orders WHERE kept_ms <= ?", (now_ms - _LIFE_MS,))

    def _find(self, device_id: str, wish: Wish) -> tuple[int, bool] | None:
        """Its number, and whether it is listed."""
        query = "SELECT number, is_underway FROM kept_orders WHERE device_id = ? AND wish = ?"
        row = self._db.execute(query, (device_id, _encode(wish))).fetchone()
        return (row[0], not row[1]) if row else None

    def _insert(self, device_id: str, wish: Wish, now_ms: int) -> int:
        query = "INSERT INTO kept_orders VALUES (NULL, ?, ?, NULL, ?, 0, 0, 1)"
        return self._db.execute(query, (device_id, _encode(wish), now_ms)).lastrowid or 0


def _encode(wish: Wish) -> str:
    return msgspec.json.encode(wish).decode()
