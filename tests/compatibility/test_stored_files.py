"""Today's commands on a copy of the files that the release left, with nothing running."""

import json
import shutil
import sqlite3
from contextlib import closing, suppress

import pytest

from tests.compatibility.released import FIXTURE, as_known_to, printed_on


def contents(path):
    """Every row of every table, with JSON decoded."""

    def decoded(value):
        with suppress(ValueError):
            if isinstance(value, str) and value.startswith("{"):
                return json.loads(value)
        return value

    with closing(sqlite3.connect(path)) as db:
        db.row_factory = sqlite3.Row
        tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {
            table: [
                {column: decoded(value) for column, value in dict(row).items()}
                for row in db.execute(f'SELECT * FROM "{table}"')
            ]
            for (table,) in tables
        }


def test_every_row_survives_migration(scratch):
    shutil.copytree(FIXTURE / "desk/state", scratch.state)
    database = scratch.state / "gateway.db"
    before = {table: rows for table, rows in contents(database).items() if rows}

    assert scratch.json_lines("channel", "list")[0][0]["linked"]

    assert as_known_to(before, contents(database)) == before
    assert {"gateway", "passkeys", "devices", "approvals", "channels", "runs"} <= before.keys()
    with closing(sqlite3.connect(database)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []


@pytest.mark.parametrize("machine", ["desk", "laptop"])
def test_each_listing_is_what_the_release_printed(scratch, machine):
    shutil.copytree(FIXTURE / machine / "state", scratch.state)
    released = printed_on(machine)

    today = {command: scratch.json_lines(*command.split()) for command in released}

    assert as_known_to(released, today) == released
    assert all(released.values())
