"""The installed hook and the bridge's socket."""

import json
import signal
import socket
import subprocess

import pytest

from tools.drivers.hook_runner import bash
from tools.drivers.scratch import wait_until


def test_it_is_silent_with_the_bridge_down(pagr):
    pagr.scratch.pagr("down")
    assert pagr.agent.ask("git push").output() == b""


def test_it_is_silent_after_a_crash_left_the_socket_behind(pagr):
    pagr.kill("bridge")
    assert pagr.agent.ask("git push").output() == b""


def test_it_is_silent_in_a_folder_that_is_not_registered(pagr):
    elsewhere = pagr.another_agent(pagr.scratch.repository("other"))
    assert elsewhere.ask("git push", cwd=str(pagr.repo)).output() == b""
    assert pagr.endings() == []


def test_leaving_the_root_does_not_borrow_another_projects_containment(pagr):
    other = pagr.scratch.repository("other")
    pagr.scratch.pagr("project", "add", other)

    pagr.agent.ask("touch notes.txt", cwd=str(other))

    (request,) = pagr.pending()
    assert (request["project"], request["tier"]) == ("checkout-api", "C")


@pytest.mark.parametrize("tool", ["AskUserQuestion", "ExitPlanMode"])
def test_a_question_of_unknown_shape_is_left_to_the_terminal(pagr, tool):
    assert pagr.agent.event("PermissionRequest", tool_name=tool, tool_input={}).output() == b""


def test_a_yes_given_before_the_hook_arrives_is_seen(pagr):
    pagr.agent.entrypoint = "cli"
    pagr.agent.write_status("busy")
    pagr.agent.event("PreToolUse", tool_use_id="call-1", **bash("git push")).output()
    pagr.agent.write_status("waiting")
    pagr.agent.write_status("busy")

    assert pagr.agent.ask("git push").output() == b""
    assert pagr.endings() == [("allowed", "terminal")]


def test_a_status_that_never_changes_is_no_answer(pagr):
    pagr.agent.entrypoint = "cli"
    pagr.agent.write_status("busy")
    pagr.agent.event("PreToolUse", tool_use_id="call-1", **bash("git push")).output()

    with pytest.raises(subprocess.TimeoutExpired):
        pagr.agent.ask("git push").output(patience=3)
    assert len(pagr.pending()) == 1


def test_a_dropped_hook_is_an_answer_in_the_terminal(pagr):
    pagr.agent.entrypoint = "cli"
    hook = pagr.agent.ask("pnpm add zod")
    pagr.pending()
    hook.process.terminate()
    pagr.pending(0)
    assert pagr.endings() == [("canceled", "terminal")]


def test_the_hook_leaves_when_its_agent_is_killed(pagr):
    hook = pagr.agent.ask("pnpm add zod")
    pagr.pending()
    hook.process.stdout.close()
    assert hook.process.wait(10) == 0
    pagr.pending(0)


CALL = bash("pnpm add zod") | {"tool_use_id": "toolu_1"}


@pytest.mark.parametrize("announced", [True, False])
@pytest.mark.parametrize(
    ("event", "fields", "outcome"),
    [
        ("PostToolUse", CALL, "allowed"),
        ("PostToolUseFailure", CALL, "allowed"),
        ("PostToolBatch", {"tool_calls": [CALL]}, "denied"),
        ("SessionEnd", {}, "canceled"),
    ],
)
def test_a_later_event_is_an_answer_in_the_terminal(pagr, announced, event, fields, outcome):
    pagr.agent.entrypoint = "cli"
    if announced:
        pagr.agent.event("PreToolUse", **CALL).output()
    hook = pagr.agent.ask("pnpm add zod")
    pagr.pending()

    assert pagr.agent.event(event, **fields).output() == b""

    assert hook.output() == b""
    pagr.pending(0)
    assert pagr.endings() == [(outcome, "terminal")]


def test_events_for_other_calls_settle_nothing(pagr):
    pagr.agent.event("PreToolUse", **CALL).output()
    hook = pagr.agent.ask("pnpm add zod")
    pagr.pending()

    pagr.agent.event("PostToolUse", **CALL | {"tool_use_id": "toolu_2"}).output()
    pagr.agent.event("SubagentStop", agent_id="helper").output()
    pagr.another_agent(pagr.repo).event("PostToolUse", **CALL).output()

    assert pagr.endings() == [("pending", None)]
    assert hook.is_waiting


def test_tier_a_that_no_dialog_would_show_is_handed_back(pagr):
    pagr.agent.entrypoint = "cli"
    assert pagr.agent.ask("git status", agent_id="helper").output() == b""
    assert len(pagr.events("approval.handed_back")) == 1


def test_plan_mode_gets_no_smart_approval_of_a_write(pagr):
    pagr.set("smart-approvals", "on")
    write = {"tool_name": "Write", "tool_input": {"file_path": f"{pagr.repo}/a.py"}}

    assert pagr.agent.event("PermissionRequest", **write).behavior() == "allow"
    pagr.agent.event("PermissionRequest", permission_mode="plan", **write)

    assert pagr.pending()[0]["tier"] == "A"


@pytest.mark.parametrize("command", [("down",), ("project", "remove", "checkout-api")])
def test_what_is_pending_is_denied(pagr, command):
    hook = pagr.agent.ask("pnpm add zod")
    pagr.pending()

    pagr.scratch.pagr(*command)

    decision = hook.decision()
    assert decision["behavior"] == "deny"
    assert "Nobody refused it" in decision["message"]
    assert pagr.endings() == [("denied", "fault")]


def test_a_request_whose_hook_is_gone_after_a_restart_is_given_up(pagr):
    hook = pagr.agent.ask("pnpm add zod")
    pagr.pending()
    pagr.kill("bridge")
    hook.process.kill()

    pagr.up()

    pagr.pending(0)
    assert pagr.endings() == [("canceled", "fault")]


def test_awkward_text_does_not_harm_the_bridge(pagr):
    pagr.agent.ask("frob \ud800 \0 \x1b[31m \u202e")
    assert pagr.pending()[0]["preview"] == "frob \ufffd \\x00 \\x1b[31m \\u202e"


def test_a_command_past_the_size_limit_is_denied_with_the_reason(pagr):
    assert "too large" in pagr.agent.ask("echo " + "a" * (3 << 20)).decision()["message"]


def test_input_that_is_not_a_request_gets_silence(pagr):
    deep = b'{"hook_event_name":"x","session_id":"s","tool_input":{"a":' + b"[" * 200_000
    for payload in (b"", b"\xff\xfe", b"[1]", b'{"hook_event_name": 3}', deep):
        assert pagr.agent.send(payload).output() == b""
    assert pagr.endings() == []


NONCE = b"0" * 32
BAD_REQUESTS = [
    b"\x00\xff garbage\n",
    b"{not json\n",
    b"x" * 100_000,
    b"hook1 claude %b 0 0 999999999\n" % NONCE,
    b"hook1 nobody %b 0 0 2\n{}" % NONCE,
]


@pytest.mark.parametrize("service", ["bridge", "gateway"])
def test_a_bad_client_costs_only_its_own_connection(pagr, service):
    pagr.set("smart-approvals", "on")
    waiting = pagr.agent.ask("pnpm add zod")
    pagr.pending()

    def connect():
        client = socket.socket(socket.AF_UNIX)
        client.settimeout(5)
        client.connect(str(pagr.home.socket(service)))
        return client

    with connect() as half_sent:
        half_sent.sendall(b"hook1 claude %b 0 0 500\n{" % NONCE)
        for request in BAD_REQUESTS:
            with connect() as client:
                try:
                    client.sendall(request)
                    assert client.recv(1) == b""
                except ConnectionError:
                    pass  # Closed with our bytes unread.
        assert pagr.agent.ask("git status").behavior() == "allow"

    assert waiting.is_waiting
    assert pagr.scratch.json_lines("status")[0]["bridge"]["connected"]


def test_the_socket_has_no_way_to_answer(pagr):
    hook = pagr.agent.ask("pnpm add zod")
    (request,) = pagr.pending()
    nonce = pagr.events("approval.requested")[0]["providerRequestId"]
    payload = json.dumps(
        {"hook_event_name": "PermissionRequest", "session_id": pagr.agent.session} | bash("ls")
    ).encode()

    with socket.socket(socket.AF_UNIX) as twin:
        twin.connect(str(pagr.home.socket("bridge")))
        twin.sendall(b"hook1 claude %b 1 0 %d\n%b" % (nonce.encode(), len(payload), payload))
        assert b'"deny"' in wait_until(lambda: twin.recv(4096), "an answer")

    assert hook.is_waiting
    assert pagr.pending() == [request]


def test_a_worktree_belongs_to_its_project_and_is_its_own_root(pagr):
    tree = pagr.scratch.home / "tree"
    git = ["git", "-C", pagr.repo, "-c", "user.name=Sam", "-c", "user.email=sam@example.com"]
    for command in (["commit", "--allow-empty", "-m", "x"], ["worktree", "add", "-b", "fix", tree]):
        subprocess.run([*git, *command], env=pagr.scratch.env, check=True, capture_output=True)
    pagr.set("smart-approvals", "on")
    agent = pagr.another_agent(tree)

    assert agent.ask(f"touch {tree}/a").behavior() == "allow"
    agent.ask(f"touch {pagr.repo}/a")

    assert pagr.pending()[0]["tier"] == "C"
    asked = {(event["project"], event["branch"]) for event in pagr.events("approval.requested")}
    assert asked == {("checkout-api", "fix")}


def test_a_terminal_answer_that_beats_the_hook_back_after_a_crash_counts(pagr):
    hook = pagr.agent.ask("pnpm add zod")
    pagr.pending()
    pagr.kill("bridge")
    hook.process.send_signal(signal.SIGSTOP)
    pagr.up()

    pagr.agent.event("PostToolUse", **CALL).output()
    hook.process.send_signal(signal.SIGCONT)

    assert hook.output() == b""
    pagr.pending(0)
    assert pagr.endings() == [("allowed", "terminal")]
