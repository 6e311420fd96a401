"""A real bridge's side of started runs, with a stand-in for the agent."""

import json
import shutil

import pytest

from events.text import utf16_length
from tests.integration.run_orders import follow_up, new_session, ordering
from tests.integration.test_wire import envelope, respond
from tools.fakes import fake_claude

SECRET = "ghp_" + "a1B2" * 9


@pytest.fixture
def pagr(pagr):
    fake_claude.put_on_path(pagr.scratch)
    return pagr


def listing(pagr):
    return pagr.scratch.json_lines("sessions")[0]


async def test_a_run_is_reported_masked_and_resumed(pagr):
    async with ordering(pagr) as orders:
        run = await orders.start(f"say used {SECRET} in HERE/src " + "🙂" * 3000, displayName="x")
        ended = await orders.reaches(run, "completed")
        ack = await orders.give("send_instruction", follow_up(run, "ask pnpm add zod"))
        prompt = await orders.hear("approval.requested")
        await orders.reaches(run, "waiting_for_approval", turn=2)
        await orders.send(respond(prompt))
        again = await orders.reaches(run, "completed", turn=2)
        status = await orders.give("get_status", {"sessionId": run})
        assert (await orders.restart())["sessions"] == status["result"]["sessions"] == [again]

    assert ended["result"].startswith("used [masked] in [project]/src 🙂")
    assert utf16_length(ended["result"]) <= 2000 and utf16_length(ended["taskSummary"]) <= 500
    assert (ended["projectName"], ended["displayName"]) == ("checkout-api", "x")
    assert ack["result"] == {"sessionId": run, "mode": "auto", "delivered": "new_turn"}
    assert (prompt["sessionId"], json.loads(again["result"])) == (run, {"behavior": "allow"})
    first, second = fake_claude.notes(pagr.scratch, "started")
    assert second[-1] == first[-1].replace("--session-id", "--resume")
    assert SECRET in fake_claude.notes(pagr.scratch, "told")[0]
    assert SECRET not in json.dumps([pagr.events(), first])
    assert listing(pagr) == {"enabled": True, "sessions": [again]}
    assert len(pagr.scratch.json_lines("replay")) == 1
    assert [row["turn"] for row in pagr.scratch.json_lines("replay", "--runs")] == [1, 2]
    assert "told in turn 2" in pagr.scratch.pagr("replay", prompt["approvalId"]).stdout
    for command in (["replay"], ["sessions"], ["log", "tail", "--words"]):
        assert "ask pnpm add zod" in pagr.scratch.pagr(*command).stdout


async def test_nothing_is_done_twice_even_across_a_crash(pagr):
    async with ordering(pagr) as orders:
        new = new_session(orders.project, "hold")
        run, start = new["sessionId"], envelope("agent.start_session", new)
        tell = envelope("agent.send_instruction", follow_up(run, "ask pnpm add zod"))
        for signed in (start, tell, start, tell):
            assert (await orders.send(signed))["status"] == "completed"
        prompt = await orders.hear("approval.requested")
        orders.gateway.kill_bridge()
        assert listing(pagr)["sessions"][0]["status"] == "failed"

        (announced,) = (await orders.restart())["sessions"]

        key = tell["body"]["idempotencyKey"]
        renewed = envelope("agent.send_instruction", tell["body"]["payload"], idempotencyKey=key)
        for signed in (start, envelope("agent.start_session", new), renewed, tell):
            assert (await orders.send(signed))["status"] == "completed"
        assert (await orders.send(respond(prompt)))["errorCode"] == "unknown_approval"

    assert (announced["status"], announced["turn"]) == ("failed", 1)
    assert len(fake_claude.notes(pagr.scratch, "started")) == 1
    assert fake_claude.notes(pagr.scratch, "told") == ["hold", "ask pnpm add zod"]


async def test_one_writer_to_a_tree_and_a_bound_on_all(pagr):
    (pagr.repo / "web").mkdir()
    pagr.scratch.pagr("project", "add", pagr.repo / "web", "--allow-non-git")
    pagr.scratch.pagr("project", "add", pagr.scratch.repository("site"))
    async with ordering(pagr) as orders:
        earlier = await orders.start("say done")
        await orders.reaches(earlier, "completed")
        writer = await orders.start("hold")
        for project in ("checkout-api", "web"):
            assert "same working tree" in (await orders.refusal(orders.projects[project]))[2]
        resumed = await orders.give("send_instruction", follow_up(earlier, "say more"))
        assert "same working tree" in resumed["message"]
        await orders.start("hold", "site")
        await orders.start("hold", readOnly=True)
        await orders.start("hold", readOnly=True)
        assert "4 runs are at work" in (await orders.refusal(readOnly=True))[2]

        await orders.give("stop_session", {"sessionId": writer})

        await orders.reaches(await orders.start("say done", "web"), "completed")


async def test_a_queued_instruction_waits_and_a_read_only_run_is_refused_a_command(pagr):
    async with ordering(pagr) as orders:
        run = await orders.start("hold", readOnly=True)
        queued = await orders.give("send_instruction", follow_up(run, "say later", "queue"))
        steered = await orders.give("send_instruction", follow_up(run, "ask touch x"))
        result = (await orders.reaches(run, "completed"))["result"]

    assert [ack["result"]["delivered"] for ack in (queued, steered)] == ["queued", "steered"]
    assert fake_claude.notes(pagr.scratch, "told") == ["hold", "ask touch x", "say later"]
    assert result.startswith("later") and "read-only" in result
    assert pagr.endings() == []


async def test_the_owners_switch_stops_runs_and_fails_closed(pagr):
    async with ordering(pagr) as orders:
        run = await orders.start("ask pnpm add zod")
        await orders.hear("approval.requested")

        pagr.scratch.pagr("sessions", "disable")

        assert listing(pagr)["sessions"][0]["status"] == "stopped"
        assert pagr.endings() == [("canceled", "fault")]
        assert "turned off" in (await orders.refusal())[2]
        told = await orders.give("send_instruction", follow_up(run, "say more"))
        assert "turned off" in told["message"]
        pagr.scratch.pagr("sessions", "enable")
        run = await orders.start("hold")
        (pagr.home.root / "runs.json").write_text("{}")
        await orders.reaches(run, "stopped")
        assert "cannot be read" in (await orders.refusal())[2]
        assert listing(pagr)["enabled"] is False


async def test_faults_are_reported_and_name_no_path(pagr):
    attachment = {"attachmentId": "att_" + "0" * 32, "downloadUrl": "http://127.0.0.1/"}
    attachment |= {"sha256": "0" * 64, "sizeBytes": 1, "mimeType": "image/png", "expiresAt": ""}
    async with ordering(pagr) as orders:
        crashed = await orders.reaches(await orders.start("crash"), "failed")
        flooded = await orders.reaches(await orders.start("flood"), "failed")
        if shutil.which("codex", path=pagr.scratch.env["PATH"]) is None:
            assert "not installed" in (await orders.refusal(provider="codex"))[2]
        assert (await orders.refusal(attachments=[attachment]))[1] == "capability_unsupported"
        unknown = await orders.give("send_instruction", follow_up("ses_" + "0" * 32, "say"))
        run = await orders.start("hold")
        await orders.send(envelope("project.remove", {"projectId": orders.project}))
        stopped = await orders.reaches(run, "stopped")
        orphan = await orders.give("send_instruction", follow_up(run, "say more"))

    assert crashed["result"].endswith("exit code 1.\ncannot open [project]/config")
    assert "over 32 MiB" in flooded["result"] and "removed" in stopped["result"]
    assert (unknown["status"], unknown["errorCode"]) == ("rejected", "unknown_session")
    assert (orphan["status"], orphan["errorCode"]) == ("rejected", "unknown_project")


async def test_progress_is_sent_only_when_wanted_and_seldom(pagr):
    policy = {"smartApprovalsTierA": False, "approvalTimeoutSeconds": 600}
    async with ordering(pagr) as orders:
        runs = []
        for flags in ({}, {"sendProgress": True}, {}):
            await orders.send(envelope("settings.sync_public_policy", policy | flags))
            runs.append(await orders.start("chatter"))
            await orders.reaches(runs[-1], "completed")

    sent = [(one["sessionId"], one["kind"], one["summary"]) for one in orders.all("session.event")]
    assert sent == [(runs[1], "progress", "step 0")]
    assert "sendProgress" not in pagr.home.policy.read_text() + json.dumps(pagr.events())
