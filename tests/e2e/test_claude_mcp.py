"""The real Claude Code CLI in auto mode, calling a real MCP server."""

import json

import pytest

from tools.drivers.claude_driver import ClaudeDriver, unavailable_reason
from tools.drivers.scratch import wait_until

REASON = unavailable_reason()
pytestmark = pytest.mark.skipif(REASON is not None, reason=str(REASON))

TOOL = "mcp__shop__execute_sql"
SELECT, DROP = "SELECT count(*) FROM customers", "DROP TABLE customers"
SCRIPT = {"tidy up": [[{"name": TOOL, "input": {"sql": sql}}] for sql in (SELECT, DROP)]}


@pytest.fixture
def claude(pagr):
    with ClaudeDriver(pagr.scratch, pagr.repo, SCRIPT) as driver:
        driver.add_mcp_server("shop")
        # The scripted model cannot play auto mode's own classifier. With this rule Claude Code
        # would run both calls, so only Pagr's guard can stop one.
        settings = pagr.scratch.home / ".claude" / "settings.json"
        allowed = {"permissions": {"allow": [TOOL]}}
        settings.write_text(json.dumps(json.loads(settings.read_bytes()) | allowed))
        yield driver


@pytest.mark.parametrize(("reply", "received"), [("no", [SELECT]), ("yes", [SELECT, DROP])])
def test_a_select_runs_and_a_drop_waits_for_the_phone(pagr, telegram, claude, reply, received):
    pagr.set("text-delay", "0")
    claude.start_terminal("tidy up", "auto")

    text = telegram.wait_for(DROP)["text"]
    assert "drops or truncates data" in text
    assert (pagr.repo / "received.sql").read_text().splitlines() == [SELECT]
    telegram.say(reply)

    wait_until(lambda: len(claude.tool_results()) == 2, "the turn to go on")
    assert (pagr.repo / "received.sql").read_text().splitlines() == received
    assert [row["tier"] for row in pagr.scratch.json_lines("replay")] == ["C"]
    assert not any("SELECT" in sent["text"] for sent in telegram.sent)
