"""What the person is told, and what can still be allowed, once an asker or a machine has gone."""

import json
import subprocess

import pytest

from tools.drivers.dashboard_client import Dashboard
from tools.drivers.scratch import PAGR, wait_until
from tools.drivers.served_gateway import ServedGateway, connect
from tools.fakes import fake_claude
from tools.fakes.fake_telegram import FakeTelegram


@pytest.fixture
def server(tmp_path, pagr):
    """A gateway that `pagr`'s machine is paired with."""
    with ServedGateway(tmp_path / "server", "--port", "0") as served:
        served.dashboard = Dashboard(served.printed_link)
        connect(pagr.scratch, served.dashboard, served.url)
        sees(served.dashboard, "/projects", "checkout-api")
        yield served
        served.dashboard.http.close()


def sees(dashboard, path, words):
    wait_until(lambda: words in dashboard.read(path), f"{words} on {path}")


def device_of(pagr):
    return json.loads(pagr.home.config.read_text())["deviceId"]


def remove_project(pagr, dashboard):
    (project,) = json.loads(pagr.home.projects.read_text())
    dashboard.post("/projects/remove", device=device_of(pagr), project=project)


def go_offline(pagr, dashboard):
    pagr.kill("bridge")
    sees(dashboard, "/", "Its machine is offline")


def come_back(pagr):
    """From outside the repository, which `up` would register again."""
    pagr.scratch.pagr("up", "--yes")


def ask(pagr, command):
    return subprocess.Popen(
        [PAGR, "ask", "--", command],
        cwd=pagr.repo,
        env=pagr.scratch.env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


@pytest.mark.parametrize("allowed", ["before", "after"])
def test_a_project_removed_while_offline_has_nothing_allowed(pagr, dashboard, allowed):
    hook = pagr.agent.ask("pnpm add yup")
    answer = {"approval": pagr.pending()[0]["approvalId"], "decision": "allow"}
    sees(dashboard, "/", "pnpm add yup")
    go_offline(pagr, dashboard)
    if allowed == "before":
        dashboard.post("/answer", **answer)
    remove_project(pagr, dashboard)
    dashboard.post("/answer", **answer)
    come_back(pagr)
    assert "the project was removed" in hook.decision()["message"]
    assert [e for e in pagr.events("command.accepted") if "respond" in e["command"]] == []
    sees(dashboard, "/history", "Denied: its project was removed.")


def test_an_undone_removal_asks_again_and_revives_no_allow(pagr, dashboard):
    hook = pagr.agent.ask("pnpm add yup")
    approval = pagr.pending()[0]["approvalId"]
    sees(dashboard, "/", "pnpm add yup")
    go_offline(pagr, dashboard)
    dashboard.post("/answer", approval=approval, decision="allow")
    remove_project(pagr, dashboard)
    (project,) = json.loads(pagr.home.projects.read_text())
    dashboard.post("/projects/keep", device=device_of(pagr), project=project)
    come_back(pagr)
    sees(dashboard, f"/requests/{approval}", "Allow this?")
    dashboard.post("/answer", approval=approval, decision="deny")
    assert hook.behavior() == "deny"
    assert project in json.loads(pagr.home.projects.read_text())


def test_a_killed_ask_is_not_put_down_to_a_terminal(pagr, telegram, dashboard):
    with ask(pagr, "pnpm add yup") as asking:
        telegram.wait_for("pnpm add yup")
        asking.kill()
    sees(dashboard, "/history", "what asked has exited or stopped waiting")
    assert pagr.endings() == [("canceled", "fault")]
    assert "terminal" not in pagr.scratch.pagr("log", "tail").stdout


def test_a_revoked_machine_lets_go_of_everything_at_once(pagr, server):
    pagr.agent.entrypoint = "cli"
    hook = pagr.agent.ask("pnpm add left-pad")
    with ask(pagr, "pnpm add yup") as asking:
        pagr.pending(2)
        server.dashboard.post("/devices/revoke", device=device_of(pagr))
        assert asking.wait(30) == 4 and "was revoked" in asking.stderr.read()
    assert hook.output() == b""
    assert pagr.endings() == [("canceled", "fault")] * 2

    assert pagr.agent.ask("pnpm add react").output() == b""
    refused = pagr.scratch.pagr("ask", "--", "pnpm add vue", cwd=pagr.repo, expect=4)
    assert "pagr connect --force" in refused.stderr

    connect(pagr.scratch, server.dashboard, server.url, "--force")
    sees(server.dashboard, "/history", "Pagr let go of it")
    hook = pagr.agent.ask("pnpm add svelte")
    sees(server.dashboard, "/", "pnpm add svelte")
    server.dashboard.post("/answer", approval=pagr.pending()[0]["approvalId"], decision="allow")
    assert hook.behavior() == "allow"


@pytest.mark.parametrize("revoked", [False, True])
def test_what_waits_can_be_answered_after_pairing_again(pagr, server, revoked):
    with FakeTelegram() as telegram:
        server.link(telegram)
        hook = pagr.agent.ask("pnpm add yup")
        telegram.wait_for("#1 · Tier B")
        if revoked:  # While it cannot hear of that.
            go_offline(pagr, server.dashboard)
            server.dashboard.post("/devices/revoke", device=device_of(pagr))
        connect(pagr.scratch, server.dashboard, server.url, "--force", "--name", "again")
        sees(server.dashboard, "/projects", "on again")
        assert server.dashboard.read("/projects").count("checkout-api") == 1
        code = 2 if revoked else 1
        telegram.wait_for(f"#{code} · Tier B")
        telegram.say(f"yes {code}")
        assert hook.behavior() == "allow"


def test_a_removal_outlasts_pairing_again(pagr, server):
    hook = pagr.agent.ask("pnpm add yup")
    sees(server.dashboard, "/", "pnpm add yup")
    go_offline(pagr, server.dashboard)
    remove_project(pagr, server.dashboard)
    connect(pagr.scratch, server.dashboard, server.url, "--force")
    assert "the project was removed" in hook.decision()["message"]
    sees(server.dashboard, "/projects", "No projects yet")


def test_a_revoked_machine_stops_its_runs(pagr, server):
    fake_claude.put_on_path(pagr.scratch)
    pagr.scratch.pagr("down")
    come_back(pagr)
    sees(server.dashboard, "/runs", "checkout-api")
    (project,) = json.loads(pagr.home.projects.read_text())
    order = {"verb": "start", "agent": "claude", "instruction": "hold"}
    server.dashboard.post("/runs", target=f"{device_of(pagr)} {project}", **order)
    sees(server.dashboard, "/runs", "is working")
    server.dashboard.post("/devices/revoke", device=device_of(pagr))
    (ended,) = wait_until(lambda: pagr.events("run.ended"), "the run to end")
    assert ended["status"] == "stopped" and "no longer accepts" in ended["result"]
    assert "Its machine was revoked" in server.dashboard.read("/runs")
    connect(pagr.scratch, server.dashboard, server.url, "--force")
    sees(server.dashboard, "/runs", "was stopped")
