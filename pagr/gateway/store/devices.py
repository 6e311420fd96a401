"""Paired bridges and the projects that they have announced."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from events.projects import Project
from pagr.gateway.store.connections import Queries


class Device(NamedTuple):
    id: str
    name: str
    public_key: str
    embedded: bool
    synced_revision: int = 0
    revoked: bool = False
    seen_ms: int | None = None  # When it last connected or left, by the wall clock.


class Devices:
    def __init__(self, db: Queries) -> None:
        self._db = db

    def find(self, device_id: str) -> Device | None:
        row = self._db.execute("SELECT * FROM devices WHERE id = ?", (device_id,)).fetchone()
        return Device(*row) if row else None

    def all(self) -> list[Device]:
        rows = self._db.execute("SELECT * FROM devices WHERE NOT revoked ORDER BY rowid")
        return [Device(*row) for row in rows]

    def paired_after(self, place: int) -> list[tuple[int, str]]:
        """Each one's place and id, in order. No row is ever deleted, so places only grow."""
        query = "SELECT rowid, id FROM devices WHERE rowid > ? ORDER BY rowid"
        return self._db.execute(query, (place,)).fetchall()

    def awaited(self) -> list[Device]:
        """Those that have an order or an answer to confirm."""
        rows = self._db.execute(
            "SELECT * FROM devices WHERE NOT revoked AND id IN ("
            " SELECT device_id FROM run_orders UNION SELECT device_id FROM continuations"
            " UNION SELECT device_id FROM answers CROSS JOIN approvals ON id = approval_id"
            " WHERE NOT acked) ORDER BY +rowid"
        )
        return [Device(*row) for row in rows]

    def embedded(self) -> Device | None:
        row = self._db.execute("SELECT * FROM devices WHERE embedded").fetchone()
        return Device(*row) if row else None

    def save(self, device: Device) -> None:
        self._db.execute(
            "INSERT INTO devices VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
            " SET name = excluded.name, public_key = excluded.public_key",
            device,
        )

    def mark_synced(self, device_id: str, revision: int, features: Iterable[str] = ()) -> None:
        self._db.execute(
            "UPDATE devices SET synced_revision = ? WHERE id = ?", (revision, device_id)
        )
        self._db.execute("DELETE FROM synced_features WHERE device_id = ?", (device_id,))
        rows = ((device_id, feature) for feature in features)
        self._db.executemany("INSERT INTO synced_features VALUES (?, ?)", rows)

    def was_synced_with(self, device_id: str, feature: str) -> bool:
        """Whether the settings that it last took had this feature's part in them."""
        query = "SELECT 1 FROM synced_features WHERE device_id = ? AND feature = ?"
        return self._db.execute(query, (device_id, feature)).fetchone() is not None

    def mark_seen(self, device_id: str, wall_ms: int) -> None:
        self._db.execute("UPDATE devices SET seen_ms = ? WHERE id = ?", (wall_ms, device_id))

    def revoke(self, device_id: str) -> None:
        """The row stays, so that the device can be told why it is refused."""
        self._db.execute("UPDATE devices SET revoked = 1 WHERE id = ?", (device_id,))
        self._db.execute("DELETE FROM removals WHERE device_id = ?", (device_id,))
        self._db.execute("DELETE FROM run_orders WHERE device_id = ?", (device_id,))
        self._db.execute("DELETE FROM kept_orders WHERE device_id = ?", (device_id,))
        self._db.execute("DELETE FROM rule_lists WHERE device_id = ?", (device_id,))
        self.replace_projects(device_id, ())

    def namesakes(self, name: str, most: int = -1) -> list[tuple[str, Project]]:
        """Each project with this display name, and its device's id."""
        query = "SELECT device_id, project FROM projects WHERE name = ? LIMIT ?"
        rows = self._db.execute(query, (name.casefold(), most))
        return [(device_id, msgspec.json.decode(text, type=Project)) for device_id, text in rows]

    def find_project(self, project_id: str, name: str) -> Project | None:
        """On whichever machine, since one that was paired again may not have listed it yet."""
        query = "SELECT project FROM projects WHERE id = ? AND +name = ?"
        row = self._db.execute(query, (project_id, name.casefold())).fetchone()
        return msgspec.json.decode(row[0], type=Project) if row else None

    def holders(self, project_id: str) -> list[str]:
        rows = self._db.execute("SELECT device_id FROM projects WHERE id = ?", (project_id,))
        return [device_id for (device_id,) in rows]

    def removals(self, device_id: str) -> dict[str, str]:
        """The projects that it has yet to forget, each with its command's idempotency key."""
        query = "SELECT project_id, idempotency_key FROM removals WHERE device_id = ?"
        return dict(self._db.execute(query, (device_id,)))

    def ask_removal(self, device_id: str, project_id: str, key: str) -> None:
        query = "INSERT OR IGNORE INTO removals VALUES (?, ?, ?)"
        self._db.execute(query, (device_id, project_id, key))

    def end_removal(self, device_id: str, project_id: str) -> None:
        query = "DELETE FROM removals WHERE device_id = ? AND project_id = ?"
        self._db.execute(query, (device_id, project_id))

    def projects(self, device_id: str) -> list[Project]:
        rows = self._db.execute("SELECT project FROM projects WHERE device_id = ?", (device_id,))
        return [msgspec.json.decode(text, type=Project) for (text,) in rows]

    def save_project(self, device_id: str, project: Project) -> None:
        name, text = project.display_name.casefold(), msgspec.json.encode(project).decode()
        self._db.execute(
            "INSERT OR REPLACE INTO projects VALUES (?, ?, ?, ?)",
            (device_id, project.project_id, name, text),
        )

    def remove_project(self, device_id: str, project_id: str) -> None:
        self._db.execute(
            "DELETE FROM projects WHERE device_id = ? AND id = ?", (device_id, project_id)
        )

    def replace_projects(self, device_id: str, projects: Iterable[Project]) -> None:
        self._db.execute("DELETE FROM projects WHERE device_id = ?", (device_id,))
        for project in projects:
            self.save_project(device_id, project)
