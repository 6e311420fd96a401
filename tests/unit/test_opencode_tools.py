"""What OpenCode's calls, dialogs and endings are taken to mean."""

import json
from types import SimpleNamespace

import pytest

from events.actions import AccessFiles, Fetch, FileAccess, OtherAction, RunCommand, UseTool
from events.base import Receipt
from pagr.agents.opencode import tools
from pagr.agents.opencode.adapter import OpenCodeAdapter
from pagr.agents.opencode.payloads import Busy, Call, Permission, Ran
from pagr.agents.opencode.terminals import Terminals

SENDER = ("instance", "/repo", "ses_1")
PATCH = """*** Begin Patch
*** Add File:.env\ufeff
+A=1
*** Update File: old.py
*** Move to: new.py
@@
-a
+b
+*** Delete File: only a line
*** Delete File: gone.py
*** End Patch"""


def call(tool, **arguments):
    return Call(tool, json.dumps(arguments))


def files(*each):
    return AccessFiles(tuple(FileAccess(*one) for one in each))


def dialog(permission, made=None, patterns=("*",), **metadata):
    return tools.of_dialog(Permission(*SENDER, "per_1", permission, patterns, metadata, made))


@pytest.mark.parametrize(
    ("made", "action"),
    [
        (call("bash", command="cd x && ls"), RunCommand("cd x && ls")),
        (call("bash", command="echo \ud800"), RunCommand("echo \ufffd")),
        (call("read", filePath=".env"), files((".env", "read"))),
        (call("grep", pattern="KEY", include=".env"), files((".", "read"), ("./.env", "read"))),
        (call("glob", pattern="/etc/*", path="src"), files(("src", "read"), ("/etc/*", "read"))),
        (call("write", filePath="a", content="1\n2\n"), files(("a", "write", 2))),
        (call("edit", filePath="a", oldString="1", newString="2"), files(("a", "edit"))),
        (
            call("apply_patch", patchText=PATCH),
            files(
                (".env", "write", 1),
                ("old.py", "delete"),
                ("new.py", "write", 2, 1),
                ("gone.py", "delete"),
            ),
        ),
        (call("webfetch", url="https://a.example"), Fetch("https://a.example")),
        (call("websearch", query="trio"), Fetch("trio")),
        (call("db_query", command="ls"), UseTool("db_query", '{"command": "ls"}')),
    ],
)
def test_a_call(made, action):
    described = tools.of_call(made)
    assert (described.action, described.is_certain) == (action, True)


@pytest.mark.parametrize(
    "made",
    [
        call("bash", command=["ls"]),
        call("write", path="a", content="private"),
        call("apply_patch", patchText="private"),
        Call("bash", '{"command": "ls", "more": ' + "[" * 100_000 + "]" * 100_000 + "}"),
    ],
    ids=["bash", "write", "patch", "nested"],
)
def test_a_known_tool_with_an_unknown_shape_is_left_to_a_person(made):
    described = tools.of_call(made)
    assert isinstance(described.action, UseTool) and "private" not in described.action.arguments
    assert not described.is_certain and not described.covers


def test_an_mcp_tool_has_the_name_that_rules_know_it_by():
    described = tools.of_call(Call("my_shop_list", "{}", ("my shop", "other")))
    assert (described.action.name, described.is_certain) == ("mcp__my_shop__list", True)
    assert described.covers == ("my_shop_list",)
    assert not tools.of_call(Call("my_shop_list", "{}", ("my shop", "my"))).is_certain


def test_a_dialog_about_a_folder_is_put_as_the_whole_call():
    made = call("bash", command="rm -r old", workdir="/srv", description="Tidy up")
    described = dialog("external_directory", made, command="rm -r old", directories=["/srv"])
    assert (described.action, described.workdir) == (RunCommand("rm -r old"), "/srv")
    assert described.details.claim == "Tidy up" and "bash" in described.covers


def test_an_edit_is_counted_and_shown_from_opencode_s_own_diff():
    diff = "Index: /repo/a\n====\n--- /repo/a\n+++ /repo/a\n@@ -1,2 +1,1 @@\n-1\n--- 2\n+3\n"
    described = dialog("edit", call("write", filePath="a", content="3\n"), diff=diff)
    assert described.action == files(("a", "write", 1, 2))
    assert described.details.diff() == "--- a\n+++ a\n@@ -1,2 +1,1 @@\n-1\n--- 2\n+3"


@pytest.mark.parametrize(
    ("described", "action"),
    [
        (dialog("bash", command="ls"), RunCommand("ls")),
        (dialog("bash", call("bash", command="ls"), command="rm a"), RunCommand("rm a")),
        (dialog("bash", call("their_tool"), command="ls"), RunCommand("ls")),
        (dialog("edit", None, ("a", "b"), filepath="a, b"), files(("a", "edit"), ("b", "edit"))),
        (dialog("db_drop", call("execute"), x="private"), UseTool("db_drop", '{"patterns":["*"]}')),
        (
            dialog("doom_loop", tool="read"),
            OtherAction("Go on after calling read repeatedly with one input"),
        ),
    ],
)
def test_a_dialog_that_is_not_its_call_s_own_is_left_to_a_person(described, action):
    assert (described.action, described.is_certain, described.covers) == (action, False, ())


@pytest.mark.parametrize(
    ("tool", "ending", "receipt"),
    [
        ("bash", {"exit": 0}, Receipt("succeeded")),
        ("bash", {"exit": 2}, Receipt("failed", 2)),
        ("bash", {"exit": None}, Receipt("interrupted")),
        ("task", {"background": True}, Receipt("started")),
        ("edit", {"status": "error", "error": "File not found"}, Receipt("failed")),
        ("edit", {"status": "error", "interrupted": True}, Receipt("interrupted")),
        ("edit", {"status": "error", "error": "The user has specified a rule which"}, None),
    ],
)
def test_a_receipt(tool, ending, receipt):
    assert (
        Ran(*SENDER, ("per_1",), call(tool), **{"status": "completed"} | ending).receipt()
        == receipt
    )


async def test_it_stands_aside_for_a_started_run_even_once_its_turn_is_over():
    at_work, printed = {("opencode", "ses_1")}, []

    async def finish(output=b""):
        printed.append(output)

    # Any other use of this port would raise.
    port = SimpleNamespace(waiters=None, is_started_run=lambda *run: run in at_work)
    adapter = OpenCodeAdapter(port, b"key")
    sender = dict(zip(("instance", "directory", "session"), SENDER, strict=True))
    for fields in [
        {"event": "permission", "id": "per_1", "permission": "bash"},
        {"event": "idle", "turn": "msg_1", "words": "Done."},
    ]:
        await adapter.serve(
            SimpleNamespace(payload=json.dumps(sender | fields).encode(), finish=finish)
        )
        at_work.clear()
    assert printed == [b"", b""]


def test_a_turn_is_work_in_progress_except_while_a_dialog_is_open():
    looks = {}
    turns = SimpleNamespace(turn_seen=lambda _, session, look: looks.update({session: look}))
    terminals, busy = Terminals(SimpleNamespace(terminal_turns=turns)), Busy(*SENDER)
    terminals.turn_began(busy)
    terminals.dialog_opened(busy, "per_1")
    assert looks["ses_1"]() == "paused"
    terminals.dialog_closed(busy, "per_1")
    assert looks["ses_1"]() == "unknown"  # Nothing would show its exit, so it counts for less long.
