"""Copilot's installed hook and a real bridge, given inputs as Copilot CLI 1.0.102 sent them."""

import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager

import pytest
import trio

from pagr.agents.copilot.install import COPILOT
from tests.integration.run_orders import Orders
from tests.integration.test_wire import answer, envelope, paired
from tools.drivers.doctor_report import DoctorReport
from tools.drivers.hook_runner import Hook
from tools.drivers.scratch import wait_until

SESSION = "89797e4d-cf6d-4368-93f6-5b33ab1180cb"
UNDERSTOOD = ["rules", "inquiries", "work"]
PATIENCE = 60


class Copilot:
    """One pretended session, and the gateway's end of what the bridge makes of it."""

    def __init__(self, pagr, orders):
        self.pagr, self.orders = pagr, orders
        self.pid = os.getpid()
        self.started = []
        self.journal = pagr.scratch.home / f".copilot/session-state/{SESSION}/events.jsonl"
        self.journal.parent.mkdir(parents=True)
        self.journal.touch()

    async def set(self, away, smart=False):
        policy = {"smartApprovalsTierA": smart, "approvalTimeoutSeconds": 600, "keepAwake": False}
        policy |= dict.fromkeys(("away", "sendInquiries", "sendTerminalResults"), away)
        ack = await self.orders.send(envelope("settings.sync_public_policy", policy))
        assert ack["status"] == "completed", ack

    def fire(self, event, **fields):
        scratch, repo = self.pagr.scratch, str(self.pagr.repo)
        payload = {"sessionId": SESSION, "timestamp": 1798621155211, "cwd": repo} | fields
        env = scratch.env | {"COPILOT_PROJECT_DIR": repo, "COPILOT_LOADER_PID": str(self.pid)}
        self.started.append(start_hook(scratch, event, payload, env))
        return Hook(self.started[-1])

    def tell(self, event, **fields):
        assert self.fire(event, **fields).output(PATIENCE) == b""

    def request(self, tool, **given):
        fields = {"hookName": "permissionRequest", "permissionSuggestions": []}
        return self.fire("permissionRequest", toolName=tool, toolInput=given, **fields)

    def ran(self, tool, given, text="", **fields):
        result = {"resultType": "success", "textResultForLlm": text}
        self.tell("postToolUse", toolName=tool, toolArgs=given, toolResult=result, **fields)

    def write(self, kind, agent=None, **data):
        row = {"type": kind, "data": data} | ({"agentId": agent} if agent else {})
        with self.journal.open("a") as journal:
            journal.write(json.dumps(row, separators=(",", ":")) + "\n")

    def open_dialog(self, name):
        self.write("permission.requested", requestId=name)
        self.tell("notification", message="Run command: x", notification_type="permission_prompt")

    async def prompt(self):
        prompt = await self.orders.hear("approval.requested")
        self.orders.heard = [one for one in self.orders.heard if one["payload"] is not prompt]
        return prompt

    async def decide(self, hook, decision="allow", **more):
        prompt = await self.prompt()
        ack = await self.orders.give("respond_to_approval", answer(prompt, decision, **more))
        assert ack["status"] == "completed", (ack, prompt)
        return prompt, printed(hook)

    def await_endings(self, *endings):
        wait_until(lambda: self.pagr.endings() == list(endings), str(endings), PATIENCE)

    def await_receipts(self, *receipts):
        def logged():
            return [event["receipt"] for event in self.pagr.events("approval.ran")]

        wait_until(lambda: len(logged()) >= len(receipts), "the receipts", PATIENCE)
        assert sorted(logged(), key=str) == sorted(receipts, key=str)


def start_hook(scratch, event, payload, env, edit=lambda command: command):
    hooks = json.loads((scratch.home / ".copilot/hooks/pagr.json").read_bytes())["hooks"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = ["bash", "-c", edit(hooks[event][0]["bash"])]
    process = subprocess.Popen(command, env=env, cwd="/", **pipes)
    with process.stdin as stdin:
        stdin.write(json.dumps(payload).encode() if payload else b"")
    process.stdin = None
    return process


def printed(hook):
    return json.loads(hook.output(PATIENCE) or "null")


def hang_up(process):
    """Copilot kills the shell, and the hook under it sees its output close."""
    process.kill()
    process.wait()
    process.stdout.close()
    process.stderr.close()


@asynccontextmanager
async def working(pagr, away=True, smart=False):
    pagr.scratch.pagr("hook", "install", "copilot", "--yes")
    async with paired(pagr) as gateway:
        copilot = Copilot(pagr, Orders(gateway, await gateway.accept(understands=UNDERSTOOD)))
        try:
            await copilot.set(away, smart)
            yield copilot
        finally:
            for process in copilot.started:
                hang_up(process)


async def test_at_the_desk_only_a_deny_rule_speaks(pagr):
    for rule in ("deny terraform", "ask git push", "allow pnpm add zod"):
        pagr.scratch.pagr("rules", "add", *rule.split(), cwd=pagr.repo)
    async with working(pagr, away=False, smart=True) as copilot:
        for command in ("ls", "git push", "pnpm add zod", "cat .env"):
            assert printed(copilot.request("bash", command=command)) is None
        copilot.tell("preToolUse", toolName="view", toolArgs={"path": ".env"})

        refusal = printed(copilot.request("bash", command="terraform plan"))

        assert refusal["behavior"] == "deny" and "`terraform`" in refusal["message"]
        assert pagr.endings() == [("denied", "rule")]


async def test_while_away_tier_a_never_waits_unless_a_rule_asks(pagr):
    pagr.scratch.pagr("rules", "add", "ask", "git", "log", cwd=pagr.repo)
    async with working(pagr) as copilot:
        assert printed(copilot.request("bash", command="ls")) is None
        assert pagr.endings() == []

        prompt, said = await copilot.decide(copilot.request("bash", command="git log"))
        assert (prompt["tier"], prompt["dialogOpen"], said) == ("A", False, {"behavior": "allow"})

        await copilot.set(away=True, smart=True)
        assert printed(copilot.request("bash", command="ls")) == {"behavior": "allow"}
        assert pagr.endings() == [("allowed", "text"), ("allowed", "smart")]


async def test_coming_back_hands_over_what_is_held_and_a_late_yes_is_refused(pagr):
    async with working(pagr) as copilot:
        commands = ("pnpm add react", "pnpm add zod")
        hooks, prompts = [], []
        for command in commands:
            hooks.append(copilot.request("bash", command=command))
            prompts.append(await copilot.prompt())

        await copilot.set(away=False)

        assert [printed(hook) for hook in hooks] == [None, None]
        late = await copilot.orders.give("respond_to_approval", answer(prompts[0]))
        assert late["status"] != "completed"
        # The first is refused in the terminal, which no hook shows, and then tried again.
        copilot.tell("preToolUse", toolName="bash", toolArgs={"command": commands[0]})
        for command in commands:
            copilot.ran("bash", {"command": command}, "\n<shellId: 1 completed with exit code 0>")
        copilot.await_endings(("canceled", "terminal"), ("allowed", "terminal"))
        copilot.await_receipts({"result": "succeeded"})


async def test_coming_back_does_not_let_go_of_tier_c(pagr):
    async with working(pagr) as copilot:
        risky = copilot.request("bash", command="git push --force origin main")
        prompt = await copilot.prompt()
        ordinary = copilot.request("bash", command="pnpm add zod")
        await copilot.prompt()

        await copilot.set(away=False)

        assert printed(ordinary) is None and risky.is_waiting
        ack = await copilot.orders.give("respond_to_approval", answer(prompt, "deny"))
        assert (ack["status"], printed(risky)["behavior"]) == ("completed", "deny")


async def test_a_held_request_outlasts_a_restart_and_its_receipt_another(pagr):
    async with working(pagr) as copilot:

        async def restart():
            copilot.orders.gateway.kill_bridge()
            copilot.orders.gateway.start_bridge()
            await copilot.orders.gateway.accept(understands=UNDERSTOOD)

        hook = copilot.request("bash", command="git push")
        prompt = await copilot.prompt()
        await restart()
        await copilot.set(away=True)
        await copilot.orders.give("respond_to_approval", answer(prompt))
        assert printed(hook) == {"behavior": "allow"}
        wait_until(lambda: pagr.events("approval.delivered"), "the delivery", PATIENCE)

        await restart()
        pagr.pending(0)
        copilot.ran("bash", {"command": "git push"}, "\n<shellId: 0 completed with exit code 1>")
        copilot.await_receipts({"result": "failed", "exitCode": 1})


async def test_an_interrupt_withdraws_the_request(pagr):
    async with working(pagr) as copilot:
        copilot.request("bash", command="git push")
        await copilot.prompt()
        hang_up(copilot.started[-1])
        copilot.await_endings(("canceled", "terminal"))


async def test_fetches_tools_and_patches_are_shown_for_what_they_are_and_get_receipts(pagr):
    url, old, new = "https://example.com/x", pagr.repo / "old.txt", pagr.repo / ".env"
    added = f"\ndiff --git a{new} b{new}\ncreate file mode 100644\n@@ -1,0 +1,2 @@\n+A=1\n+\n\n"
    deleted = f"\ndiff --git a{old} b/dev/null\nindex 0..0 100644\n@@ -1,2 +0,0 @@\n-b\n-\n\n"
    patch = "*** Begin Patch\n*** Add File: .env\n+A=1\n*** Delete File: old.txt\n*** End Patch\n"
    async with working(pagr) as copilot:
        previews = []
        for tool, given in [
            ("web_fetch", {"url": url}),
            ("my-db/drop_table", {"name": "users"}),
            ("novel", {"what": 1}),
            ("edit", {"file_path": str(new), "diff": added}),
            ("edit", {"file_path": str(old), "diff": deleted}),
        ]:
            prompt, said = await copilot.decide(copilot.request(tool, **given))
            assert said == {"behavior": "allow"}
            previews.append(prompt["preview"])

        expected = (url, "drop_table", "novel", ".env (+1", "delete old.txt")
        assert all(map(str.__contains__, previews, expected)), previews
        assert "A=1" not in str(pagr.events())
        copilot.tell("postToolUseFailure", toolName="web_fetch", toolArgs={"url": url}, error="No")
        copilot.ran("my-db-drop_table", {"name": "users"})
        copilot.ran("apply_patch", patch)
        copilot.await_receipts({"result": "failed"}, *[{"result": "succeeded"}] * 3)


async def test_while_away_only_a_tier_c_read_asks(pagr):
    async with working(pagr) as copilot:
        copilot.tell("preToolUse", toolName="view", toolArgs={"path": "README.md"})
        search = {"pattern": "KEY", "paths": ["."], "glob": ".env"}
        hook = copilot.fire("preToolUse", toolName="grep", toolArgs=search)

        _, said = await copilot.decide(hook, "deny")

        assert said["permissionDecision"] == "deny" and "denied" in said["permissionDecisionReason"]
        assert pagr.endings() == [("denied", "text")]


async def test_a_session_rule_ends_with_the_session(pagr):
    async with working(pagr) as copilot:
        await copilot.decide(copilot.request("bash", command="uv run pytest"), option="sess")
        assert printed(copilot.request("bash", command="uv run pytest")) == {"behavior": "allow"}

        copilot.tell("sessionEnd", reason="user_exit")
        wait_until(lambda: any(one.get("removed") for one in pagr.events("rules")), "its end")

        await copilot.decide(copilot.request("bash", command="uv run pytest"), "deny")
        assert pagr.endings() == [("allowed", "text"), ("allowed", "rule"), ("denied", "text")]


async def test_only_a_dialog_that_is_still_open_is_announced(pagr):
    async with working(pagr, away=False) as copilot:
        copilot.open_dialog("dismissed")
        copilot.write("abort", reason="user_initiated")
        copilot.write("user.message", content="Try again")
        copilot.open_dialog("open")

        await copilot.set(away=True)

        prompt = await copilot.prompt()
        assert prompt["dialogOpen"] and prompt["inquiry"]["withheld"]
        copilot.write("permission.completed", requestId="open")
        copilot.await_endings(("canceled", "terminal"))

        # A plan's dialog has no notification.
        copilot.write("tool.execution_start", toolCallId="plan", toolName="exit_plan_mode")
        copilot.tell("preToolUse", toolName="exit_plan_mode", toolArgs={"summary": "Do it"})
        await copilot.prompt()
        copilot.write("tool.execution_complete", toolCallId="plan")
        copilot.await_endings(*[("canceled", "terminal")] * 2)

        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
            copilot.pid = process.pid
            copilot.open_dialog("killed")
            await copilot.prompt()
        copilot.await_endings(*[("canceled", "terminal")] * 3)


async def test_a_dialog_from_before_the_journal_was_begun_is_announced_on_leaving(pagr):
    async with working(pagr, away=False) as copilot:
        copilot.journal.unlink()
        copilot.tell("notification", notification_type="permission_prompt")
        copilot.write("permission.requested", requestId="first")

        await copilot.set(away=True)

        assert (await copilot.prompt())["dialogOpen"]
        copilot.write("permission.completed", requestId="first")
        copilot.await_endings(("canceled", "terminal"))


async def test_with_no_journal_a_dialog_is_announced_until_the_next_hook(pagr):
    async with working(pagr) as copilot:
        copilot.journal.unlink()
        copilot.tell("notification", notification_type="shell_completed")
        assert printed(copilot.request("bash", command="ls")) is None and pagr.endings() == []
        copilot.tell("notification", notification_type="elicitation_dialog")
        await copilot.prompt()
        copilot.write("tool.execution_start", toolCallId="late", toolName="ask_user")
        await trio.sleep(2)  # A journal that begins now must not announce it again.
        assert len(pagr.events("approval.requested")) == 1
        copilot.write("tool.execution_complete", toolCallId="late")
        copilot.ran("ask_user", {"message": "Which?"})
        copilot.await_endings(("canceled", "terminal"))


async def test_a_turn_is_work_in_progress_and_ends_with_its_own_closing_message(pagr):
    async with working(pagr) as copilot:
        copilot.write("assistant.message", content="An earlier turn's", toolRequests=[])
        copilot.tell("userPromptSubmitted", prompt="Go")
        await copilot.orders.hear("device.state", working=True)
        copilot.write("assistant.message", content="Looking", toolRequests=[{"name": "task"}])
        copilot.write("assistant.message", "aide", content="A subagent's", toolRequests=[])
        copilot.tell("agentStop", sessionId="aide", agentId="aide", parentAgentId=SESSION)
        copilot.write("assistant.message", content="All done", toolRequests=[])
        copilot.tell("agentStop", stopReason="end_turn")

        copilot.orders.heard.clear()
        await copilot.orders.hear("device.state", working=False)
        closing = await copilot.orders.hear("session.event")
        assert (closing["provider"], closing["summary"]) == ("copilot", "All done")


def test_claudes_hook_ignores_copilot_and_serves_a_claude_that_copilot_started(pagr):
    pagr.scratch.env |= {"COPILOT_CLI": "1", "COPILOT_PROJECT_DIR": str(pagr.repo)}
    pagr.scratch.pagr("rules", "add", "deny", "terraform", cwd=pagr.repo)
    call = {"tool_name": "Bash", "tool_input": {"command": "terraform plan"}}
    stamped = call | {"timestamp": "2026-12-30T08:59:15.113Z"}

    assert pagr.agent.event("PreToolUse", **stamped).output() == b""
    assert pagr.agent.event("PermissionRequest", **stamped).output() == b""
    assert pagr.endings() == []

    claudes = stamped | {"transcript_path": "/home/me/.claude/projects/api/89797e4d.jsonl"}
    assert pagr.agent.event("PermissionRequest", **claudes).behavior() == "deny"
    assert pagr.agent.event("PermissionRequest", **call).behavior() == "deny"


@pytest.mark.parametrize("missing", [sys.executable, "pagr/hook", "bridge.sock"])
def test_with_pagr_gone_no_hook_refuses(scratch, missing):
    scratch.pagr("hook", "install", "copilot", "--yes")

    def without_it(command):
        assert missing in command
        return command.replace(missing, "gone")

    for event in COPILOT.timeouts:
        process = start_hook(scratch, event, None, scratch.env, without_it)
        assert (process.communicate(timeout=PATIENCE)[0], process.returncode) == (b"", 0)


def test_it_installs_beside_the_persons_files_and_doctor_goes_through_it(pagr):
    scratch, folder = pagr.scratch, pagr.scratch.home / "elsewhere"
    scratch.env["COPILOT_HOME"] = str(folder)
    (folder / "hooks").mkdir(parents=True)
    theirs = {folder / "settings.json": "// Mine\n{}", folder / "hooks/mine.json": "{}"}
    for path, text in theirs.items():
        path.write_text(text)

    assert "Copilot CLI reaches your phone only while you are away" in pagr.up().stdout
    assert "reaches the bridge" in DoctorReport(scratch).said("copilot-hook", "ok")
    ours = folder / "hooks/pagr.json"
    ours.write_text(ours.read_text().replace(sys.executable, "/gone/python"))
    assert "/gone/python" in DoctorReport(scratch).said("copilot-hook", "problem")

    scratch.pagr("hook", "uninstall", "copilot")
    assert {path: path.read_text() for path in folder.rglob("*.json")} == theirs
