"""The real Codex CLI, the installed Pagr and a fake Telegram."""

import json
import sys
import time

import pytest

from tools.drivers.codex_driver import DIALOG, CodexDriver, unavailable_reason
from tools.drivers.namespace import CHECKOUT
from tools.drivers.scratch import wait_until
from tools.fakes.scripted_openai import patch, shell

REASON = unavailable_reason()
pytestmark = pytest.mark.skipif(REASON is not None, reason=str(REASON))

TIER_B = "python3 -c \"open('marker', 'a').write('x')\""
MOVE = patch("*** Update File: a.txt", "*** Move to: ../b.txt", "@@", "-old", "+private words")
WIDEN = {"permissions": {"network": {"enabled": True}}, "reason": "To download"}
SPAWN = {"name": "spawn_agent", "namespace": "multi_agent_v1"}
SCRIPT = {
    "delegate": [[SPAWN | {"arguments": {"message": "run the script"}}]],
    "run the script": [[shell(TIER_B)]],
    "touch the marker": [[shell("touch marker")]],
    "fail": [[shell("python3 -c 'exit(3)'")]],
    "work for a minute": [[shell(f"{TIER_B}; sleep 60")]],
    "work next door": [[shell(TIER_B, workdir="../other")]],
    "move the file": [[MOVE]],
    "edit the file": [[patch("*** Update File: a.txt", "@@", "-old", "+new")]],
    "drop the table": [
        [{"name": "execute_sql", "namespace": "mcp__demo", "arguments": {"sql": "DROP TABLE a"}}]
    ],
    "use the tool": [[{"name": "touch", "namespace": "mcp__demo", "arguments": {"path": "made"}}]],
    "widen the sandbox": [[{"name": "request_permissions", "arguments": WIDEN}]],
    "type at a process": [
        [shell("head -n 1 > typed", tty=True, yield_time_ms=250)],
        [{"name": "write_stdin", "arguments": {"chars": "hello\n"}}],
    ],
}
MCP_SERVER = f"""
mcp_servers.demo.command = {json.dumps(sys.executable)}
mcp_servers.demo.args = ["-I", {json.dumps(str(CHECKOUT / "tools/fakes/mcp_server.py"))}]
mcp_servers.demo.required = true
"""
SUCCEEDED = {"result": "succeeded", "exitCode": 0}


@pytest.fixture
def config():
    return ""


@pytest.fixture
def codex(pagr, telegram, config):
    """With Pagr's hooks installed and trusted, so that any request could be asked twice."""
    pagr.set("text-delay", "0")
    (pagr.repo / "a.txt").write_text("old\n")
    with CodexDriver(pagr.scratch, [pagr.repo], SCRIPT, config) as driver:
        pagr.scratch.pagr("hook", "install")
        driver.trust_hooks()
        yield driver


@pytest.fixture
def server(codex):
    """It starts after the bridge."""
    return codex.start_server()


def await_endings(pagr, *endings):
    wait_until(lambda: pagr.endings() == list(endings), f"the endings {endings}")


def receipts(pagr):
    ran = wait_until(lambda: pagr.events("approval.ran"), "a receipt")
    return [event["receipt"] for event in ran]


def dialogs(pagr):
    return [event["dialog"] for event in pagr.events("approval.requested")]


def marker(pagr):
    """One x for each time that the command ran."""
    path = pagr.repo / "marker"
    return path.read_text() if path.exists() else ""


def state_of(pagr):
    files = (path for path in pagr.home.root.rglob("*") if path.is_file())
    return b"".join(path.read_bytes() for path in files)


# Over the socket.


def test_plain_codex_is_answered_over_the_socket(pagr, telegram, codex, server):
    """A start that misses the server is answered through the hook, and earns another try."""
    for tries in (1, 2, 3):
        seen = len(telegram.sent)
        terminal = codex.start_plain_terminal("run the script")
        telegram.say("yes", reply_to=telegram.wait_for("Wants to run", seen)["message_id"])
        terminal.wait_for("DONE")
        assert marker(pagr) == "x" * tries
        if dialogs(pagr)[-1] == "open":
            break

    assert dialogs(pagr) == ["held"] * (tries - 1) + ["open"]
    assert pagr.endings() == [("allowed", "text")] * tries


def test_a_yes_by_text_closes_the_dialog_and_runs_it_once(pagr, telegram, codex, server):
    terminal = codex.start_terminal("run the script")
    terminal.wait_for(DIALOG)
    text = telegram.wait_for("Wants to run")["text"]
    assert text.startswith(f"🔐 checkout-api · Codex\nWants to run: {TIER_B}\n")
    assert marker(pagr) == ""

    telegram.say("yes")

    terminal.wait_for("DONE")
    assert DIALOG not in terminal.screen()
    assert marker(pagr) == "x"
    assert receipts(pagr) == [SUCCEEDED]
    assert pagr.endings() == [("allowed", "text")]
    assert dialogs(pagr) == ["open"]
    (rollout,) = codex.home.glob("sessions/*/*/*/*.jsonl")
    assert '"originator":"codex-tui"' in rollout.read_text()


@pytest.mark.parametrize(("key", "outcome"), [("yes", "allowed"), ("no", "denied")])
def test_the_terminal_answers_first(pagr, telegram, codex, server, key, outcome):
    terminal = codex.start_terminal("run the script")
    telegram.wait_for("Wants to run")

    terminal.answer_dialog(key)
    await_endings(pagr, (outcome, "terminal"))
    telegram.say("no" if key == "yes" else "yes")

    assert "in the terminal" in telegram.wait_for("already ended")["text"]
    if key == "yes":
        assert receipts(pagr) == [SUCCEEDED]
    assert marker(pagr) == ("x" if key == "yes" else "")
    assert pagr.events("approval.decided") == []


def test_a_yes_to_a_long_command_withdraws_the_prompt_while_it_runs(pagr, telegram, codex, server):
    terminal = codex.start_terminal("work for a minute")
    telegram.wait_for("Wants to run")

    terminal.answer_dialog("yes")
    answered = time.monotonic()
    wait_until(lambda: telegram.edits, "the prompt to be withdrawn")
    print(f"withdrawn after {time.monotonic() - answered:.2f} s")

    await_endings(pagr, ("allowed", "terminal"))
    wait_until(lambda: "Allowed in the terminal" in telegram.edits[-1]["text"], "the outcome")
    wait_until(lambda: marker(pagr) == "x", "the command to start")
    assert pagr.events("approval.ran") == []


def test_silence_denies_at_the_deadline_on_both_paths(pagr, telegram, codex, server):
    pagr.set("approval-timeout", "30")
    terminal = codex.start_terminal("run the script")
    headless = codex.start_exec("run the script")
    pagr.pending(2)

    assert "nobody answered" in headless.result()
    terminal.wait_for("DONE")

    assert marker(pagr) == ""
    assert pagr.endings() == [("timed_out", "timeout")] * 2
    wait_until(lambda: len(pagr.events("approval.delivered")) == 2, "both deliveries")


@pytest.mark.parametrize("prompt", ["run the script", "move the file"])
def test_a_request_outlasts_a_crash_of_the_bridge(pagr, telegram, codex, server, prompt):
    terminal = codex.start_terminal(prompt)
    telegram.wait_for("Wants to")

    pagr.kill("bridge")
    pagr.up()
    telegram.say("yes")

    terminal.wait_for("DONE")
    assert marker(pagr) == "x" or (pagr.scratch.home / "b.txt").exists()
    assert [receipt["result"] for receipt in receipts(pagr)] == ["succeeded"]
    assert pagr.endings() == [("allowed", "text")]


def test_stopping_pagr_declines_what_waits(pagr, telegram, codex, server):
    terminal = codex.start_terminal("run the script")
    pagr.pending()

    pagr.scratch.pagr("down")

    terminal.wait_for("DONE")
    assert marker(pagr) == ""
    assert pagr.endings() == [("denied", "fault")]


def test_an_answer_does_not_cross_a_restart_of_the_server(pagr, telegram, codex, server):
    """Both requests have the JSON-RPC id 0."""
    first = codex.start_terminal("fail")
    old = telegram.wait_for("exit(3)")
    server.stop()
    first.stop()
    codex.start_server()
    second = codex.start_terminal("run the script")
    new = telegram.wait_for("marker")

    telegram.say("yes", reply_to=old["message_id"])
    telegram.say("no", reply_to=new["message_id"])

    second.wait_for("DONE")
    wait_until(lambda: pagr.events("approval.unconfirmed"), "the first to be given up")
    assert marker(pagr) == ""
    assert pagr.endings()[1:] == [("denied", "text")]
    assert pagr.events("approval.ran") == []


def test_a_move_shows_both_paths_and_no_contents(pagr, telegram, codex, server):
    terminal = codex.start_terminal("move the file")
    text = telegram.wait_for("Wants to change")["text"]
    assert "delete a.txt\nwrite ~/b.txt (+1 -1)\n" in text
    assert "Tier C" in text

    telegram.say("yes")

    terminal.wait_for("DONE")
    assert (pagr.scratch.home / "b.txt").read_text() == "private words\n"
    assert not (pagr.repo / "a.txt").exists()
    assert receipts(pagr) == [{"result": "succeeded"}]
    assert b"private words" not in state_of(pagr)


def test_esc_on_a_file_change_is_a_deny(pagr, telegram, codex, server):
    terminal = codex.start_terminal("move the file")
    pagr.pending()

    terminal.answer_dialog("no")

    await_endings(pagr, ("denied", "terminal"))
    assert (pagr.repo / "a.txt").read_text() == "old\n"


@pytest.mark.parametrize("config", [MCP_SERVER], ids=["mcp"])
@pytest.mark.parametrize("where", ["text", "terminal"])
def test_an_mcp_call(pagr, telegram, codex, server, where):
    terminal = codex.start_terminal("use the tool")
    telegram.wait_for('Wants to use: mcp__demo__touch {"path": "made"}')

    if where == "text":
        pagr.kill("bridge")  # Its request has no item id to be known by.
        pagr.up()
        telegram.say("yes")
        assert receipts(pagr) == [{"result": "succeeded"}]
    else:
        terminal.answer_dialog("no")

    await_endings(pagr, ("allowed" if where == "text" else "denied", where))
    assert (pagr.repo / "made").exists() == (where == "text")


@pytest.mark.parametrize("config", [MCP_SERVER], ids=["mcp"])
def test_an_mcp_call_is_rated_by_its_arguments(pagr, telegram, codex, server):
    codex.start_terminal("drop the table")
    assert "drops or truncates data" in telegram.wait_for("DROP TABLE a")["text"]

    telegram.say("no")

    await_endings(pagr, ("denied", "text"))
    assert [row["tier"] for row in pagr.scratch.json_lines("replay")] == ["C"]
    assert not (pagr.repo / "received.sql").exists()


@pytest.mark.parametrize("config", ["features.request_permissions_tool = true"], ids=["tool"])
def test_a_wider_sandbox(pagr, telegram, codex, server):
    terminal = codex.start_terminal("widen the sandbox")
    telegram.wait_for("Wants permission: widen the sandbox\nnetwork access")

    telegram.say("yes")

    terminal.wait_for('"network":{"enabled":true}')
    assert pagr.endings() == [("allowed", "text")]


def test_input_to_a_process_is_a_request_of_its_own(pagr, telegram, codex, server):
    terminal = codex.start_terminal("type at a process")
    telegram.say("yes", reply_to=telegram.wait_for("head -n 1")["message_id"])
    second = telegram.wait_for("input to a running process\nhello")

    telegram.say("yes", reply_to=second["message_id"])

    terminal.wait_for("DONE")
    assert (pagr.repo / "typed").read_text() == "hello\n"
    assert pagr.endings() == [("allowed", "text")] * 2


def test_a_subagents_request_is_asked_once(pagr, telegram, codex, server):
    codex.start_terminal("delegate")
    telegram.wait_for("Wants to run")

    telegram.say("yes")

    assert receipts(pagr) == [SUCCEEDED]
    assert marker(pagr) == "x"
    assert dialogs(pagr) == ["open"]


def test_a_smart_approval_sees_through_the_shell_wrapper(pagr, telegram, codex, server):
    pagr.set("smart-approvals", "on")

    codex.start_terminal("touch the marker").wait_for("DONE")

    assert (pagr.repo / "marker").exists()
    assert pagr.endings() == [("allowed", "smart")]


def test_a_home_that_a_hook_names_is_attached_and_remembered(pagr, telegram):
    pagr.set("text-delay", "0")
    with CodexDriver(pagr.scratch, [pagr.repo], SCRIPT, home=pagr.scratch.home / "work") as codex:
        pagr.scratch.env["CODEX_HOME"] = str(codex.home)
        pagr.scratch.pagr("hook", "install")
        del pagr.scratch.env["CODEX_HOME"]
        codex.trust_hooks()
        codex.start_server()
        terminal = codex.start_terminal("run the script")
        terminal.wait_for(DIALOG)
        telegram.wait_for("Wants to run")

        pagr.kill("bridge")
        pagr.up()
        telegram.say("yes")

        terminal.wait_for("DONE")
    assert marker(pagr) == "x"
    assert dialogs(pagr) == ["open"]


# Through the hook.


def test_exec_is_allowed_across_a_crash_and_leaves_its_exit_code(pagr, telegram, codex, server):
    run = codex.start_exec("fail")
    telegram.wait_for("Wants to run")

    pagr.kill("bridge")
    pagr.up()
    telegram.say("yes")

    assert "exited with code 3" in run.result()
    assert receipts(pagr) == [{"result": "failed", "exitCode": 3}]
    assert pagr.endings() == [("allowed", "text")]
    assert dialogs(pagr) == ["none"]


def test_the_models_folder_does_not_pick_the_project(pagr, telegram, codex):
    other = pagr.scratch.repository("other")
    pagr.scratch.pagr("project", "add", other)
    run = codex.start_exec("work next door", "--ephemeral")
    assert telegram.wait_for("Wants to run")["text"].startswith("🔐 checkout-api · Codex\n")

    telegram.say("no, not there")

    assert "They said: not there" in run.result()
    assert not (other / "marker").exists()
    assert pagr.endings() == [("denied", "text")]


def test_a_patch_from_the_hook_is_never_smart_approved(pagr, telegram, codex):
    pagr.set("smart-approvals", "on")
    run = codex.start_exec("edit the file", "--sandbox", "read-only")

    (request,) = pagr.pending()

    assert (request["tier"], request["preview"]) == ("A", "edit a.txt (+1 -1)")
    assert (pagr.repo / "a.txt").read_text() == "old\n"
    run.stop()
    await_endings(pagr, ("canceled", "fault"))


def test_an_embedded_run_is_answered_by_text(pagr, telegram, codex, server):
    terminal = codex.start_terminal("move the file", "--no-daemon")
    assert "delete a.txt\nwrite " in telegram.wait_for("Wants to change")["text"]

    telegram.say("yes")

    terminal.wait_for("DONE")
    assert (pagr.scratch.home / "b.txt").exists()
    assert receipts(pagr) == [{"result": "succeeded"}]
    assert pagr.endings() == [("allowed", "text")]
    assert dialogs(pagr) == ["held"]
    assert b"private words" not in state_of(pagr)


def test_esc_in_an_embedded_run_withdraws_the_prompt(pagr, telegram, codex):
    terminal = codex.start_terminal("run the script", "--no-daemon")
    telegram.wait_for("Wants to run")

    terminal.send_keys("Escape")

    await_endings(pagr, ("canceled", "terminal"))
    assert marker(pagr) == ""


def test_tier_a_in_an_embedded_run_goes_back_to_its_dialog(pagr, telegram, codex):
    terminal = codex.start_terminal("touch the marker", "--no-daemon")

    terminal.answer_dialog("yes")

    assert receipts(pagr) == [SUCCEEDED]
    assert (pagr.repo / "marker").exists()
    assert pagr.endings() == [("allowed", "terminal")]
