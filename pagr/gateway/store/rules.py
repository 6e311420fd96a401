"""What each machine has said of its rules, and the removals on their way to it."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from events.wire.reports import ListedRule, RuleList
from pagr.gateway.store.connections import Queries

_decode_rule = msgspec.json.Decoder(ListedRule).decode


class RuleRemoval(NamedTuple):
    key: str
    device_id: str
    rule: ListedRule
    channel: str | None  # Where to say how it went.
    until_ms: int


class Rules:
    """Only a copy: the rules themselves live on their machines."""

    def __init__(self, db: Queries) -> None:
        self._db = db

    def of(self, device_id: str) -> RuleList | None:
        """Oldest first. None if it has never listed any, as a bridge from before rules does not."""
        query = "SELECT total, unreadable FROM rule_lists WHERE device_id = ?"
        row = self._db.execute(query, (device_id,)).fetchone()
        if row is None:
            return None
        query = "SELECT rule FROM rules WHERE device_id = ? ORDER BY rowid"
        rules = tuple(_decode_rule(text) for (text,) in self._db.execute(query, (device_id,)))
        return RuleList(rules, row[0], bool(row[1]))

    def find(self, device_id: str, rule_id: str) -> ListedRule | None:
        query = "SELECT rule FROM rules WHERE device_id = ? AND id = ?"
        row = self._db.execute(query, (device_id, rule_id)).fetchone()
        return _decode_rule(row[0]) if row else None

    def replace(self, device_id: str, listing: RuleList) -> None:
        self.forget_machine(device_id)
        query = "INSERT INTO rule_lists VALUES (?, ?, ?)"
        self._db.execute(query, (device_id, listing.total, listing.unreadable))
        rows = ((device_id, rule.rule_id, _encoded(rule)) for rule in listing.rules)
        self._db.executemany("INSERT OR REPLACE INTO rules VALUES (?, ?, ?)", rows)

    def count_uses(self, device_id: str, rules: Iterable[ListedRule]) -> None:
        """Adds none: an old request may name a rule that has gone since."""
        query = "UPDATE rules SET rule = ? WHERE device_id = ? AND id = ?"
        self._db.executemany(query, ((_encoded(rule), device_id, rule.rule_id) for rule in rules))

    def drop(self, device_id: str, rule_id: str) -> None:
        query = "DELETE FROM rules WHERE device_id = ? AND id = ?"
        if self._db.execute(query, (device_id, rule_id)).rowcount:
            query = "UPDATE rule_lists SET total = max(total - 1, 0) WHERE device_id = ?"
            self._db.execute(query, (device_id,))

    def forget_machine(self, device_id: str) -> None:
        self._db.execute("DELETE FROM rule_lists WHERE device_id = ?", (device_id,))

    def removals(self, device_id: str) -> list[RuleRemoval]:
        query = "SELECT * FROM rule_removals WHERE device_id = ? ORDER BY rowid"
        rows = self._db.execute(query, (device_id,))
        return [RuleRemoval(row[0], row[1], _decode_rule(row[2]), *row[3:]) for row in rows]

    def is_being_removed(self, key: str) -> bool:
        return bool(
            self._db.execute("SELECT 1 FROM rule_removals WHERE key = ?", (key,)).fetchone()
        )

    def ask_removal(self, removal: RuleRemoval) -> None:
        row = (*removal[:2], _encoded(removal.rule), *removal[3:])
        self._db.execute("INSERT INTO rule_removals VALUES (?, ?, ?, ?, ?)", row)

    def end_removal(self, key: str) -> bool:
        return self._db.execute("DELETE FROM rule_removals WHERE key = ?", (key,)).rowcount == 1


def _encoded(rule: ListedRule) -> str:
    return msgspec.json.encode(rule).decode()
