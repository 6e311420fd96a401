import json
import os

import pytest

from events.actions import AccessFiles, Fetch, FileAccess, RunCommand, UseTool
from events.base import Receipt
from pagr.agents.claude.payloads import ClaudeInput, ToolCall, action_for, receipt_for
from pagr.agents.claude.session_files import CallResult, Transcript, session_status


def row(tool_use_id="t1", kind="user", **fields):
    message = {"content": [{"type": "tool_result", "tool_use_id": tool_use_id, "content": "t1"}]}
    return json.dumps({"type": kind, "message": message, **fields}).encode() + b"\n"


def decided(decision, source):
    return {"permissionDecision": {"decision": decision, "source": source}}


@pytest.mark.parametrize(
    ("fields", "result"),
    [
        (decided("accept", "hook"), CallResult("allow", False)),
        (decided("accept", "user_temporary"), CallResult("allow", True)),
        (decided("reject", "hook"), CallResult("deny", False)),
        ({"toolDenialKind": "user-rejected"}, CallResult("deny", True)),
        (
            {"toolDenialKind": "user-rejected", "toolCallEnded": "stopped_during_run"},
            CallResult("allow", False, Receipt("interrupted")),
        ),
        ({"permissionDecision": "a new shape"}, None),
    ],
)
def test_a_row_says_who_decided(tmp_path, fields, result):
    path, yes = tmp_path / "session.jsonl", decided("accept", "user")
    transcript = Transcript(str(path), "t1")
    assert transcript.result() is None
    noise = b"t1 \xff\n" + row("t2", **yes) + row(kind="api-request-blob", **yes)
    path.write_bytes(noise + row(**fields)[:-5])
    assert transcript.result() is None
    path.write_bytes(noise + row(**fields))
    assert transcript.result() == result


def test_a_huge_row_is_passed_over(tmp_path):
    path = tmp_path / "session.jsonl"
    transcript = Transcript(str(path), "t1")
    path.write_bytes(b"x" * (5 << 20) + b"\n" + row(**decided("reject", "user")))
    assert [transcript.result(), transcript.result()] == [None, CallResult("deny", True)]


def test_what_is_not_a_status_file_is_no_evidence(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "half").write_text('{"status": "wai')
    for name in ("pipe", "half", "missing", ".", "nul\0"):
        assert session_status(f"{tmp_path}/{name}") is None


@pytest.mark.parametrize(
    ("name", "arguments", "action"),
    [
        ("Monitor", {"command": "tail -f log"}, RunCommand("tail -f log")),
        ("NotebookEdit", {"notebook_path": "/n"}, AccessFiles((FileAccess("/n", "edit"),))),
        ("Grep", {"pattern": "x"}, AccessFiles((FileAccess(".", "read"),))),
        (
            "Glob",
            {"pattern": "../*", "path": "/p"},
            AccessFiles((FileAccess("/p", "read"), FileAccess("/p/../*", "read"))),
        ),
        ("WebSearch", {"query": "trio"}, Fetch("trio")),
        ("Write", {"content": "private"}, UseTool("Write")),
        ("mcp__db__query", {"sql": "1"}, UseTool("mcp__db__query", '{"sql":"1"}')),
    ],
)
def test_each_tool_has_its_action(name, arguments, action):
    assert action_for(ToolCall(name, arguments)) == action


@pytest.mark.parametrize(
    ("event", "fields", "receipt"),
    [
        ("PostToolUse", {"tool_response": ["text"]}, Receipt("succeeded")),
        ("PostToolUse", {"tool_response": {"backgroundTaskId": "b1"}}, Receipt("started")),
        ("PostToolUseFailure", {"error": "Exit code 2\nsecret output"}, Receipt("failed", 2)),
        ("PostToolUseFailure", {"error": "no such file"}, Receipt("failed")),
        ("PostToolUseFailure", {"is_interrupt": True}, Receipt("interrupted")),
    ],
)
def test_a_receipt_holds_status_only(event, fields, receipt):
    assert receipt_for(ClaudeInput(hook_event_name=event, session_id="s", **fields)) == receipt
