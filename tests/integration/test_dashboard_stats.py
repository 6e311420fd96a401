"""The Stats page and `pagr stats`, beside a real bridge, gateway and chat."""

from tools.drivers.dashboard_client import Dashboard
from tools.drivers.scratch import wait_until


def test_the_page_and_the_command_count_the_same_text(pagr, telegram, dashboard):
    assert Dashboard(dashboard.origin).get("/stats").url.path == "/sign-in"
    assert "No requests in this period" in dashboard.read("/stats?since=<b>")
    hook = pagr.agent.ask("pnpm add zod")
    telegram.wait_for("#1")
    telegram.say("yes")
    assert hook.behavior() == "allow"
    wait_until(lambda: "Allowed 1 1 by you" in dashboard.read("/stats"), "the allow to be counted")
    assert "Texts sent 1 " in dashboard.read("/stats?since=yesterday")
    assert "pnpm add zod" in pagr.scratch.pagr("replay", "1").stdout

    pagr.scratch.pagr("down")
    (stats,) = pagr.scratch.json_lines("stats", "--since", "yesterday")
    assert (stats["allowedBy"]["you"], stats["texts"]["sent"]) == (1, 1)
    assert [row["number"] for row in pagr.scratch.json_lines("history")] == [1]
