"""What each request and each hook input is taken to mean."""

import json
import os
import shlex

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from events.actions import AccessFiles, Fetch, FileAccess, RunCommand, UseTool, WidenSandbox
from events.base import Receipt
from pagr.agents.codex import rollout
from pagr.agents.codex.commands import script_of
from pagr.agents.codex.hook_input import CodexInput, action_for, details_of
from pagr.agents.codex.items import Item, ItemOutcome, outcome_of, subject_of
from pagr.agents.codex.questions import question_in
from pagr.agents.codex.rpc import RpcMessage
from pagr.agents.inputs import UnreadableInput


def question(kind, subjects=(), /, **params):
    params = msgspec.Raw(json.dumps({"threadId": "t", "itemId": "i", **params}).encode())
    return question_in(RpcMessage(0, f"item/{kind}/requestApproval", params), subjects)


def file_change(*changes):
    return subject_of(Item("fileChange", "i", "inProgress", changes=list(changes)))


def hook_action(tool, tool_input):
    return action_for(CodexInput("PermissionRequest", "s", tool_name=tool, tool_input=tool_input))


@pytest.mark.parametrize(
    ("line", "script"),
    [
        ("/bin/bash -lc ls", "ls"),
        ("/usr/bin/sh -c 'touch w'", "touch w"),
        ('/opt/homebrew/bin/zsh -lc "echo \\"it\'s "\'$HOME"\'', 'echo "it\'s $HOME"'),
        ("/bin/bash -lc \"bash -c 'ls'\"", "bash -c 'ls'"),
    ],
)
def test_one_wrapper_is_stripped(line, script):
    assert script_of(line) == script


@pytest.mark.parametrize(
    "line",
    [
        "./bash -lc ls",
        "/home/sam/api/bin/bash -lc ls",
        "/nix/store/../bin/bash -lc ls",
        "/bin/bash -lc ls extra",
        "/bin/bash -lc ls;id",
        "/bin/bash -lc 'ls",
        "/bin/bash --rcfile x -lc ls",
        "/usr/bin/python3 -c ls",
    ],
)
def test_anything_else_is_rated_whole(line):
    assert script_of(line) == line


@given(st.text())
def test_any_script_survives_quoting(script):
    assert script_of(shlex.join(["/bin/bash", "-lc", script])) == script


@pytest.mark.parametrize(
    ("params", "action"),
    [
        ({"command": "/bin/bash -lc ls", "somethingNew": 1}, RunCommand("ls")),
        ({"command": "ls", "additionalPermissions": {"network": {}}}, RunCommand("ls", True)),
        (
            {"networkApprovalContext": {"host": "a.test", "protocol": "https"}},
            Fetch("https://a.test"),
        ),
        (
            {"kind": "writeStdin", "command": "write_stdin --session-id 7 'rm -r ~\n'"},
            RunCommand("# input to a running process\nrm -r ~\n", True),
        ),
    ],
)
def test_command_requests(params, action):
    assert question("commandExecution", **params).action == action


def test_a_file_change_names_both_ends_of_a_move_and_is_bound_to_its_contents():
    move = {"path": "/a", "kind": {"type": "update", "move_path": "/b"}, "diff": "private"}

    asked = question("fileChange", [file_change(move)])

    assert asked.action == AccessFiles((FileAccess("/a", "delete"), FileAccess("/b", "write")))
    assert "private" not in repr(asked)
    assert asked.digest != question("fileChange", [file_change(move | {"diff": "other"})]).digest


def test_a_change_that_grants_a_folder_says_so():
    subject = file_change({"path": "/a/b", "kind": {"type": "add"}})
    action = question("fileChange", [subject], grantRoot="/a").action
    assert action == WidenSandbox(files=(FileAccess("/a", "write"), FileAccess("/a/b", "write")))


def test_a_change_of_an_unknown_kind_is_not_half_shown():
    known, unknown = ({"path": "/a", "kind": {"type": kind}} for kind in ("add", "chmod"))
    assert file_change(known, unknown) is None


def test_only_the_permissions_that_are_shown_are_granted():
    entries = [
        {"path": {"type": "path", "path": "/cache"}, "access": "write"},
        {"path": {"type": "special", "value": {"kind": "root"}}, "access": "read"},
        {"path": {"type": "glob_pattern", "pattern": "*.pem"}, "access": "deny"},
    ]
    known = {"network": {"enabled": True}, "fileSystem": {"write": ["/cache"], "entries": entries}}

    asked = question("permissions", permissions=known | {"camera": True})

    files = (FileAccess("/cache", "write"), FileAccess("/", "read"))
    assert asked.action == WidenSandbox(True, files)
    assert json.loads(json.dumps(asked.replies)) == {
        "allow": {"permissions": known, "scope": "turn"},
        "deny": {"permissions": {}},
    }
    entries[0]["access"] = "execute"
    with pytest.raises(UnreadableInput):
        question("permissions", permissions=known)


@pytest.mark.parametrize(
    ("item", "outcome"),
    [
        (Item("commandExecution", status="failed"), ItemOutcome("deny")),
        (Item("fileChange", status="failed"), ItemOutcome("allow", Receipt("failed"))),
        (
            Item("mcpToolCall", status="failed", error={"message": "user rejected it"}),
            ItemOutcome("deny"),
        ),
        (Item("mcpToolCall", status="failed", error={}), ItemOutcome("allow", Receipt("failed"))),
        (
            Item("commandExecution", status="failed", exit_code=1 << 40),
            ItemOutcome("allow", Receipt("failed")),
        ),
        (Item("commandExecution", status="paused"), None),
    ],
)
def test_outcomes(item, outcome):
    assert outcome_of(item) == outcome


def test_a_hooks_patch_gives_only_its_paths():
    lines = [
        "*** Begin Patch",
        "*** Add File: new name.txt",
        "+*** Delete File: only-content",
        "  *** Delete File: indented\r",
        "*** Update File: a",
        "*** Move to: ../b",
        "*** Update File: c",
        "*** End Patch",
    ]
    files = hook_action("apply_patch", {"command": "\n".join(lines)}).files
    assert [f"{file.op} {file.path}" for file in files] == [
        "write new name.txt",
        "delete indented",
        "delete a",
        "write ../b",
        "edit c",
    ]


@pytest.mark.parametrize(
    ("tool", "tool_input", "action"),
    [
        ("Bash", {"command": "ls", "description": "network-access a.test"}, RunCommand("ls", True)),
        ("Bash", {"command": ["ls"]}, UseTool("Bash", '{"command":["ls"]}')),
        ("apply_patch", {"command": "private"}, UseTool("apply_patch")),
        ("apply_patch", "private", UseTool("apply_patch")),
        ("write_stdin", {"chars": "y"}, RunCommand("# input to a running process\ny", True)),
        ("new_tool", [1], UseTool("new_tool", "[1]")),
    ],
)
def test_hook_tools(tool, tool_input, action):
    assert hook_action(tool, tool_input) == action


def test_a_rollout_that_cannot_be_read_is_no_evidence(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "junk").write_bytes(b'\xff call-1\n{"payload": {"item": "call-1"}}')
    for name in ("pipe", "junk", "missing", ".", "\0"):
        assert not rollout.is_headless(f"{tmp_path}/{name}")
        assert rollout.receipt(f"{tmp_path}/{name}", "call-1") is None


def test_a_file_change_has_counts_and_keeps_its_text_out_of_the_action():
    subject = file_change(
        {"path": "/a", "kind": {"type": "update"}, "diff": "@@ -1 +1,2 @@\n---x\n+private\n+b\n"},
        {"path": "/b", "kind": {"type": "add"}, "diff": "-one\n@@two\n"},
        {"path": "/c", "kind": {"type": "delete"}, "diff": "+gone"},
    )

    asked = question("fileChange", [subject], reason="To tidy")

    assert asked.action.files == (
        FileAccess("/a", "edit", 2, 1),
        FileAccess("/b", "write", 2),
        FileAccess("/c", "delete", removed=1),
    )
    assert asked.details.claim == "To tidy"
    assert asked.details.diff().endswith("+++ /b\n@@\n+-one\n+@@two\n--- /c\n+++ /c\n@@\n-+gone")


def test_a_patch_through_the_hook_has_counts_and_a_diff():
    lines = ["*** Begin Patch", "*** Update File: a", "-old", "+new", "@@ def f", "+more"]
    lines += ["*** Delete File: b", "*** Add File: c", "+one", "*** End Patch", ""]
    tool_input = {"command": "\n".join(lines)}
    event = CodexInput("PermissionRequest", "s", tool_name="apply_patch", tool_input=tool_input)

    assert action_for(event).files == (
        FileAccess("a", "edit", 2, 1),
        FileAccess("b", "delete"),
        FileAccess("c", "write", 1),
    )
    assert (
        details_of(event).diff().startswith("--- a\n+++ a\n@@\n-old\n+new\n@@ def f\n+more\n--- b")
    )
