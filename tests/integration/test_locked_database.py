"""Another program, such as a database browser, holds `gateway.db` locked."""

import sqlite3
import time
from contextlib import closing, contextmanager

import pytest

from events.errors import PagrError
from pagr.services import control, locks
from tools.drivers.dashboard_client import words


@contextmanager
def locked(pagr, seconds):
    with closing(sqlite3.connect(pagr.home.database, timeout=30)) as other:
        other.execute("BEGIN EXCLUSIVE")
        end = time.monotonic() + seconds
        yield
        time.sleep(max(end - time.monotonic(), 0))


def test_what_comes_during_a_long_lock_takes_effect_once_afterwards(pagr, telegram, dashboard):
    gateway = locks.holder(pagr.home, "gateway")
    answered = pagr.agent.ask("pnpm add answered")
    prompt = telegram.wait_for("run: pnpm add answered")
    approval = pagr.pending()[0]["approvalId"]
    dashboard.get("/")

    with locked(pagr, 20):
        telegram.say("yes", reply_to=prompt["message_id"])
        asked = pagr.another_agent(pagr.repo).ask("pnpm add meanwhile")
        pagr.pending(2)
        page = dashboard.post("/answer", approval=approval, decision="deny")
        assert (page.status_code, page.headers["Retry-After"]) == (503, "5")
        assert "The gateway is busy" in words(page) and "database locked" in words(page)
        assert "pnpm add answered" in dashboard.read("/")
        with pytest.raises(PagrError, match="database is locked"):
            control.call(pagr.home, "gateway", "dashboard.link")
        assert answered.is_waiting

    assert answered.behavior() == "allow"
    telegram.say("no", reply_to=telegram.wait_for("run: pnpm add meanwhile")["message_id"])
    assert asked.behavior() == "deny"
    telegram.wait_for_edit("Approved")
    telegram.wait_for_edit("Denied")
    texts = [sent["text"] for sent in telegram.sent[1:]]
    for expected in ("run: pnpm add answered", "run: pnpm add meanwhile"):
        assert sum(expected in text for text in texts) == 1, texts
    assert len(texts) == 2
    assert pagr.endings() == [("allowed", "text"), ("denied", "text")]
    assert locks.holder(pagr.home, "gateway") == gateway
    assert (pagr.home.diagnostics / "bridge.log").read_text().count("connected to the gateway") == 1
    assert "Traceback" not in (pagr.home.diagnostics / "gateway.log").read_text()
