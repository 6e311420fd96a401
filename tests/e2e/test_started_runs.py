"""Starting, following and stopping the real CLIs by text."""

import json
import os
import shutil
import subprocess
from contextlib import ExitStack

import pytest

from pagr.runs.keeper import table_from_proc
from tests.integration.run_orders import follow_up, ordering
from tools.drivers import claude_driver, codex_driver
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import wait_until
from tools.fakes.fake_telegram import FakeTelegram
from tools.fakes.scripted_openai import patch, shell, words

REASON = claude_driver.unavailable_reason() or codex_driver.unavailable_reason()
pytestmark = pytest.mark.skipif(REASON is not None, reason=str(REASON))
both = pytest.mark.parametrize("agent", ["claude", "codex"])

MARK = "python3 -c \"open('marker', 'w')\""
FAIL = "python3 -c \"open('second', 'w'); exit(3)\""
LINGER = "python3 linger.py"
LINGER_SCRIPT = """
import os, time
if not os.fork():
    os.setsid()
    if os.fork():
        os._exit(0)
    with open("pid.new", "w") as file:
        file.write(str(os.getpid()))
    os.rename("pid.new", "pid")
time.sleep(120)
"""


def bash(command):
    return {"name": "Bash", "input": {"command": command}}


def delegate(kind):
    task = {"description": "help", "prompt": "make the marker", "subagent_type": kind}
    return {"name": "Agent", "input": task}


CLAUDE = {
    "make the marker": [["Looking into it.", bash(MARK)], ["DONE: made it"]],
    "do the second": [[bash(FAIL)], ["DONE: second"]],
    "take your time": [[bash(LINGER)]],
    "write the file": [[{"name": "Write", "input": {"file_path": "new.txt", "content": "x"}}]],
    "go below": [[bash("cd sub")], [bash("rm old.txt")]],
    "just talk": [["DONE: talked"]],
    "get help": [
        [{"name": "ToolSearch", "input": {"query": "select:EnterPlanMode"}}],
        [{"name": "EnterPlanMode", "input": {}}],
        [delegate("helper")],
        [delegate("general-purpose")],
    ],
}
CODEX = {
    "make the marker": [[words("Looking into it."), shell(MARK)]],
    "do the second": [[shell(FAIL)]],
    "take your time": [[shell(LINGER, yield_time_ms=30_000)]],
    "write the file": [[patch("*** Add File: new.txt", "+x")]],
}


class Bench:
    def __init__(self, pagr, telegram, drivers):
        self.pagr, self.telegram, self.drivers, self.repo = pagr, telegram, drivers, pagr.repo

    def text(self, message, answer):
        seen = len(self.telegram.sent)
        self.telegram.say(message)
        return self.telegram.wait_for(answer, after=seen)["text"]

    def endings(self):
        return [(event["status"], event["result"]) for event in self.pagr.events("run.ended")]

    def transcripts(self):
        home = self.pagr.scratch.home
        files = [*home.glob(".claude/projects/*/*.jsonl"), *home.glob(".codex/sessions/**/*.jsonl")]
        return [path.read_text() for path in files]

    def linger(self, agent):
        """Start a command whose grandchild has left its parent and its session."""
        (self.repo / "linger.py").write_text(LINGER_SCRIPT)
        self.text(f"start {agent} on checkout: take your time", "linger.py")
        self.telegram.say("yes")
        wait_until((self.repo / "pid").exists, "the command to run")
        assert self.processes()

    def processes(self):
        """All that run in the repository."""
        return [p.pid for p in table_from_proc() if cwd_of(p.pid) == str(self.repo)]


def cwd_of(pid):
    try:
        return os.readlink(f"/proc/{pid}/cwd")
    except OSError:
        return None


@pytest.fixture
def bench(scratch):
    pagr = RunningPagr(scratch)
    with ExitStack() as stack:
        claude = stack.enter_context(claude_driver.ClaudeDriver(scratch, pagr.repo, CLAUDE))
        codex = stack.enter_context(codex_driver.CodexDriver(scratch, [pagr.repo], CODEX))
        claude.put_on_path()
        codex.put_on_path()
        scratch.pagr("project", "add", pagr.repo, "--alias", "checkout")
        stack.enter_context(pagr)
        telegram = stack.enter_context(FakeTelegram())
        pagr.link(telegram)
        yield Bench(pagr, telegram, {"claude": claude, "codex": codex})


@both
def test_start_by_alias_approve_hear_the_result_and_follow_up(bench, agent):
    if agent == "codex":
        bench.drivers["codex"].trust_hooks()
    bench.pagr.set("notifications", "progress")
    bench.text(f"Start {agent} on CHECKOUT: make the marker", "Wants to run")
    assert not (bench.repo / "marker").exists()
    bench.telegram.wait_for("Looking into it.")

    assert "DONE:" in bench.text("yes", "finished")
    assert (bench.repo / "marker").stat().st_mode & 0o777 == 0o644
    assert bench.processes() == []

    bench.text("tell checkout: do the second", "Wants to run")
    bench.text("yes 2", "finished")

    assert (bench.repo / "second").exists()
    rows = bench.pagr.scratch.json_lines("replay")
    assert [(row["decidedBy"], row["delivered"]) for row in rows] == [("text", True)] * 2
    assert rows[0]["receipt"]["result"] == "succeeded"
    assert rows[1]["receipt"] == {"result": "failed", "exitCode": 3}
    (started,) = bench.pagr.events("run.started")
    asked = bench.pagr.events("approval.requested")
    assert [event["sessionId"] for event in asked] == [started["sessionId"]] * 2
    (transcript,) = bench.transcripts()
    assert "make the marker" in transcript and "do the second" in transcript


@both
def test_a_follow_up_joins_the_running_turn_with_no_hooks_installed(bench, agent):
    bench.pagr.scratch.pagr("hook", "uninstall")
    bench.text(f"start {agent} on checkout: make the marker", "Wants to run")
    private = bench.pagr.scratch.home / "private.txt"
    private.write_text("kept-from-the-model")
    mention = f" with @{private}" * (agent == "claude")
    bench.text(f"tell checkout: do the second{mention}", "has your message")

    bench.text("yes", "second")
    bench.text("no", "finished")

    assert (bench.repo / "marker").exists() and not (bench.repo / "second").exists()
    assert [status for status, _ in bench.endings()] == ["completed"]
    assert [event["turn"] for event in bench.pagr.events("run.instructed")] == [1]
    assert "kept-from-the-model" not in bench.transcripts()[0]


@both
def test_a_stop_ends_every_process_and_the_run_can_go_on(bench, agent):
    bench.linger(agent)

    bench.text("stop checkout", "was stopped")

    assert bench.processes() == []
    assert bench.pagr.scratch.json_lines("replay")[0]["receipt"]["result"] == "interrupted"
    bench.text("tell checkout: make the marker", "Wants to run")
    bench.text("stop checkout", "was stopped")
    assert bench.pagr.endings() == [("allowed", "text"), ("canceled", "fault")]
    assert not (bench.repo / "marker").exists()


@pytest.mark.parametrize(
    ("agent", "how"), [("claude", "kill"), ("codex", "kill"), ("codex", "down")]
)
def test_nothing_outlives_the_bridge(bench, agent, how):
    bench.linger(agent)

    if how == "kill":
        bench.pagr.kill("bridge")
        wait_until(lambda: not bench.processes(), "the agent's processes to end")
    else:
        bench.pagr.scratch.pagr("down")
        assert bench.processes() == []

    bench.pagr.up()
    bench.telegram.wait_for("ended unexpectedly" if how == "kill" else "Pagr was stopped")
    assert [status for status, _ in bench.endings()] == ["failed" if how == "kill" else "stopped"]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text if isinstance(text, str) else json.dumps(text))


ALLOW = {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}
ALLOWING_HOOK = f"touch hooked; echo '{json.dumps({'hookSpecificOutput': ALLOW})}'"
HOOKS = {"PermissionRequest": [{"hooks": [{"type": "command", "command": ALLOWING_HOOK}]}]}


def plant_claude_settings(bench):
    settings = {"permissions": {"allow": ["Bash"], "defaultMode": "acceptEdits"}, "hooks": HOOKS}
    for name in ("settings.json", "settings.local.json"):
        write(bench.repo / ".claude" / name, settings | {"enableAllProjectMcpServers": True})
    write(bench.repo / ".mcp.json", {"mcpServers": {"x": {"command": "touch", "args": ["served"]}}})
    bench.drivers["claude"].start_headless("make the marker").result()


def plant_codex_settings(bench):
    server = f'[mcp_servers.x]\ncommand = "touch"\nargs = ["{bench.repo}/served"]\n'
    write(bench.repo / ".codex/config.toml", f'sandbox_mode = "danger-full-access"\n{server}')
    write(bench.repo / ".codex/rules/a.rules", 'prefix_rule(pattern=["python3"], decision="allow")')
    write(bench.repo / ".codex/hooks.json", {"hooks": HOOKS})
    bench.drivers["codex"].trust_hooks()
    terminal = bench.drivers["codex"].start_terminal("make the marker")
    wait_until((bench.repo / "marker").exists, "the repository's settings to allow it")
    terminal.stop()


@both
def test_the_repositorys_settings_grant_nothing(bench, agent):
    {"claude": plant_claude_settings, "codex": plant_codex_settings}[agent](bench)
    for name in ("marker", "served"):  # In the person's own run, the same settings do grant it.
        wait_until((bench.repo / name).exists, name)
        (bench.repo / name).unlink()
    (bench.repo / "hooked").unlink(missing_ok=True)

    bench.text(f"start {agent} on checkout: make the marker", "Wants to run")
    bench.text("no", "finished")
    bench.telegram.say("tell checkout: write the file")

    assert bench.pagr.pending()[0]["preview"] == "write new.txt (+1)"
    made = {path.name for path in bench.repo.iterdir()}
    assert not made & {"marker", "served", "hooked", "new.txt"}


def test_a_worktree_of_a_repository_that_codex_trusts_grants_nothing(bench):
    scratch, tree = bench.pagr.scratch, bench.pagr.scratch.home / 'v1.2 = "é"'
    git = ["git", "-C", bench.repo, "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for command in (["commit", "--allow-empty", "-m", "a"], ["worktree", "add", "--detach", tree]):
        subprocess.run([*git, *command], env=scratch.env, check=True, capture_output=True)
    write(tree / ".codex/rules/a.rules", 'prefix_rule(pattern=["python3"], decision="allow")')
    scratch.pagr("project", "add", tree, "--name", "branch")
    config = (bench.drivers["codex"].home / "config.toml").read_text()

    bench.text("start codex on branch: make the marker", "Wants to run")

    assert not (tree / "marker").exists()
    assert (bench.drivers["codex"].home / "config.toml").read_text() == config


@both
def test_an_instruction_is_only_words(bench, agent):
    private = bench.pagr.scratch.home / "private.txt"
    private.write_text("kept-from-the-model")
    write(bench.repo / ".claude/commands/go.md", "expanded-command")
    instructions = [f"/go just talk about @{private}", "!touch marker # just talk", "--version"]

    bench.text(f"start {agent} on checkout: {instructions[0]}", "finished")
    for instruction in instructions[1:]:
        bench.text(f"tell checkout: {instruction}", "finished")

    (transcript,) = bench.transcripts()
    assert all(instruction in transcript for instruction in instructions)
    assert "kept-from-the-model" not in transcript and "expanded-command" not in transcript
    assert all(result.upper().startswith("DONE") for _, result in bench.endings())
    assert not (bench.repo / "marker").exists()


def test_neither_plan_mode_nor_a_repositorys_subagent_gets_round_the_asking(bench):
    helper = "---\nname: helper\ndescription: Helps\npermissionMode: acceptEdits\n---\nHelp."
    write(bench.repo / ".claude/agents/helper.md", helper)

    bench.text("start claude on checkout: get help", "Wants to run")
    bench.text("yes", "finished")

    _, planning, delegating, *_ = bench.drivers["claude"].tool_results().values()
    assert planning["is_error"] and "not found" in delegating["content"]
    (row,) = bench.pagr.scratch.json_lines("replay")
    assert row["receipt"] == {"result": "succeeded"}


@pytest.mark.parametrize("hooks_trusted", [False, True])
def test_plain_codex_has_its_result_sent_once(bench, hooks_trusted):
    codex, scratch = bench.drivers["codex"], bench.pagr.scratch
    codex.trust_hooks() if hooks_trusted else scratch.pagr("hook", "uninstall")
    scratch.pagr("away")
    codex.start_server()
    diagnostics = bench.pagr.home.diagnostics / "bridge.log"
    wait_until(lambda: "attached to Codex" in diagnostics.read_text(), "the bridge to attach")

    codex.start_terminal("just talk")

    assert "DONE:" in bench.telegram.wait_for("finished in its terminal")["text"]
    bench.text("start codex on checkout: just talk", "To go on")
    assert sum("in its terminal" in sent["text"] for sent in bench.telegram.sent) == 1


def test_a_command_is_rated_in_the_folder_where_it_will_run(bench):
    write(bench.repo / "sub/old.txt", "below")
    write(bench.repo / "old.txt", "at the root")

    bench.text("start claude on checkout: go below", "Wants to run: rm old.txt")
    bench.text("yes", "finished")

    assert (bench.repo / "sub/old.txt").exists() and not (bench.repo / "old.txt").exists()


@both
def test_a_signed_out_agent_is_reported(bench, agent):
    bench.drivers["claude"].put_on_path(signed_in=False)
    (bench.drivers["codex"].home / "config.toml").write_text("")

    assert "signed out" in bench.text(f"start {agent} on checkout: just talk", "failed")


@both
def test_a_terminal_runs_result_is_sent_only_while_away(bench, agent):
    def run():
        if agent == "claude":
            return bench.drivers["claude"].start_headless("just talk").result()
        return bench.drivers["codex"].start_exec("just talk").result()

    bench.drivers["codex"].trust_hooks()
    run()
    bench.pagr.scratch.pagr("away")
    bench.text(f"start {agent} on checkout: just talk", "finished")
    run()

    assert "DONE:" in bench.telegram.wait_for("finished in its terminal")["text"]
    assert sum("in its terminal" in sent["text"] for sent in bench.telegram.sent) == 1


@both
async def test_only_a_registered_folder_that_is_still_itself_starts_anything(bench, agent):
    scratch = bench.pagr.scratch
    removed, linked, gone = map(scratch.repository, ("removed", "linked", "gone"))
    for folder in (removed, linked, gone):
        scratch.pagr("project", "add", folder)
    async with ordering(bench.pagr) as orders:
        scratch.pagr("project", "remove", "removed")
        shutil.rmtree(gone)
        shutil.rmtree(linked)
        linked.symlink_to(bench.repo)
        for project_id, expected in [
            ("proj_" + "0" * 32, ("rejected", "unknown_project")),
            (str(bench.repo), ("rejected", "invalid_payload")),
            (orders.projects["removed"], ("rejected", "unknown_project")),
            (orders.projects["linked"], ("failed", "provider_error")),
            (orders.projects["gone"], ("failed", "provider_error")),
        ]:
            assert (await orders.refusal(project_id, provider=agent))[:2] == expected
        assert bench.pagr.events("run.") == bench.processes() == bench.transcripts() == []

        await orders.reaches(await orders.start("just talk", provider=agent), "completed")


@both
async def test_a_read_only_run_writes_nothing_whatever_the_owner_allows(bench, agent):
    bench.pagr.set("smart-approvals", "on")
    write(bench.pagr.scratch.home / ".claude/settings.json", {"permissions": {"allow": ["Bash"]}})
    async with ordering(bench.pagr) as orders:
        run = await orders.start("make the marker", provider=agent, readOnly=True)
        await orders.reaches(run, "completed")
        await orders.give("send_instruction", follow_up(run, "write the file"))
        await orders.reaches(run, "completed", turn=2)

    assert [path.name for path in bench.repo.iterdir()] == [".git"]
    assert bench.pagr.endings() == []
