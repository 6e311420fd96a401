"""Whatever another program holds, the bridge goes on answering."""

import json
import sqlite3
from contextlib import closing

from pagr.services import control
from pagr.system.files import locked
from tools.drivers.scratch import wait_until


def is_connected(pagr):
    return control.call(pagr.home, "bridge", "status", patience=5)["connected"]


def test_a_smart_approval_is_answered_with_the_identity_and_the_database_locked(pagr):
    pagr.set("smart-approvals", "on")
    with closing(sqlite3.connect(pagr.home.database)) as db, locked(pagr.home.lock("identity")):
        db.execute("BEGIN IMMEDIATE")
        control.call(pagr.home, "bridge", "reconnect", patience=5)  # It reads the pairing.
        assert pagr.agent.ask("git status").behavior(patience=8) == "allow"
        assert control.call(pagr.home, "gateway", "status", patience=5)["bridges"] == 1
        pagr.kill("gateway")
        wait_until(lambda: not is_connected(pagr), "the bridge to try again")
        assert pagr.agent.ask("git diff").behavior(patience=8) == "allow"


def test_a_removal_gives_up_on_a_locked_registry(pagr, dashboard):
    pagr.set("smart-approvals", "on")
    (project,) = json.loads(pagr.home.projects.read_text())
    device = json.loads(pagr.home.config.read_text())["deviceId"]
    with locked(pagr.home.lock("projects")):
        dashboard.post("/projects/remove", device=device, project=project)
        assert pagr.agent.ask("git status").behavior(patience=8) == "allow"
        wait_until(lambda: "Being removed" not in dashboard.read("/projects"), "the refusal")
    assert project in pagr.home.projects.read_text()
