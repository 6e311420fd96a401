"""Paired bridges and the projects that they have announced."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from events.projects import Project


class Device(NamedTuple):
    id: str
    name: str
    public_key: str
    embedded: bool
    synced_revision: int = 0


class Devices:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def find(self, device_id: str) -> Device | None:
        row = self._db.execute("SELECT * FROM devices WHERE id = ?", (device_id,)).fetchone()
        return Device(*row) if row else None

    def embedded(self) -> Device | None:
        row = self._db.execute("SELECT * FROM devices WHERE embedded").fetchone()
        return Device(*row) if row else None

    def save(self, device: Device) -> None:
        self._db.execute(
            "INSERT INTO devices VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
            " SET name = excluded.name, public_key = excluded.public_key",
            device,
        )

    def mark_synced(self, device_id: str, revision: int) -> None:
        self._db.execute(
            "UPDATE devices SET synced_revision = ? WHERE id = ?", (revision, device_id)
        )

    def projects(self, device_id: str) -> list[Project]:
        rows = self._db.execute("SELECT project FROM projects WHERE device_id = ?", (device_id,))
        return [msgspec.json.decode(text, type=Project) for (text,) in rows]

    def save_project(self, device_id: str, project: Project) -> None:
        self._db.execute(
            "INSERT OR REPLACE INTO projects VALUES (?, ?, ?)",
            (device_id, project.project_id, msgspec.json.encode(project).decode()),
        )

    def remove_project(self, device_id: str, project_id: str) -> None:
        self._db.execute(
            "DELETE FROM projects WHERE device_id = ? AND id = ?", (device_id, project_id)
        )

    def replace_projects(self, device_id: str, projects: Iterable[Project]) -> None:
        self._db.execute("DELETE FROM projects WHERE device_id = ?", (device_id,))
        for project in projects:
            self.save_project(device_id, project)
