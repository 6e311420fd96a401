"""What Copilot's changes and results are read as, in the words of Copilot CLI 1.0.102."""

import pytest

from events.actions import FileAccess, UseTool
from events.base import Receipt
from pagr.agents import inputs
from pagr.agents.copilot import edits, payloads
from pagr.agents.copilot.journal import Journal
from pagr.agents.growing_file import MOST_READ_BYTES

INDEX = "index 0000000..0000000 100644\n--- a/r/a\n+++ b/r/a\n"
CREATED = (
    "a/r/a b/r/a\ncreate file mode 100644\nindex 0000000..0000000\n--- a/dev/null\n+++ b/r/a\n"
)


@pytest.mark.parametrize(
    ("diff", "files"),
    [
        (f"{CREATED}@@ -1,0 +1,2 @@\n+a\n+b\n", [("/r/a", "write", 2, 0)]),
        (f"{CREATED}@@ -1,0 +1,2 @@\n+x\n+\n\n", [("/r/a", "write", 1, 0)]),
        (f"a/r/a b/r/a\n{INDEX}@@ -1,3 +1,4 @@\n one\n-two\n+2\n+3\n \n", [("/r/a", "edit", 2, 1)]),
        (f"a/r/a b/dev/null\n{INDEX}@@ -1,2 +0,0 @@\n-b\n-\n\n", [("/r/a", "delete", 0, 1)]),
        (
            f"a/r/.env b/r/a\n{INDEX}@@ -1,2 +1,2 @@\n-c\n+d\n \n",
            [("/r/.env", "delete"), ("/r/a", "write", 1, 1)],
        ),
        ("of some new kind", [("/r/a", "write")]),
        (f"{CREATED}@@ -1,0 +1,1 @@\n+{'x' * (1 << 20)}\n", [("/r/a", "write")]),
    ],
    ids=["create", "patch adds", "edit", "delete", "move", "unknown", "huge"],
)
def test_a_change_is_read_from_its_diff(diff, files):
    action, _ = edits.described("/r/a", f"\ndiff --git {diff}")
    assert action.files == tuple(FileAccess(*file) for file in files)


def test_the_diff_that_is_shown_has_one_heading():
    _, details = edits.described("/r/a", f"\ndiff --git {CREATED}@@ -1,0 +1,1 @@\n+a\n")
    assert details.diff() == "--- /r/a\n+++ /r/a\n@@ -1,0 +1,1 @@\n+a"


def test_a_known_tool_in_an_unknown_shape_is_an_unknown_tool_with_no_contents():
    assert payloads.action_for("bash", {"command": 1}) == UseTool("bash", '{"command":1}')
    assert payloads.action_for("edit", {"text": "private"}) == UseTool("edit")


@pytest.mark.parametrize(
    ("text", "receipt"),
    [
        ("a.txt\\n<shellId: 0 completed with exit code 0>", Receipt("succeeded")),
        (
            "<shellId: 0 completed with exit code 0>\\n<shellId: 1 completed with exit code 3>",
            Receipt("failed", 3),
        ),
        ("<command started in background with shellId: 1>", Receipt("started")),
        ("Words that a later version chose", None),
    ],
)
def test_a_commands_receipt_is_its_last_line(text, receipt):
    result = f'{{"resultType":"success","textResultForLlm":"{text}"}}'
    sent = f'{{"sessionId":"s","toolName":"bash","toolResult":{result}}}'
    assert payloads.receipt_for(inputs.decode(sent.encode(), payloads.CopilotInput)) == receipt


def test_a_journal_that_has_run_ahead_shows_only_its_present(tmp_path):
    path = tmp_path / "events.jsonl"
    path.write_text('{"type":"permission.requested","data":{"requestId":"old"}}\n')
    journal = Journal(str(path))
    journal.catch_up()
    assert journal.dialogs == {"old"}

    with path.open("a") as rows:
        rows.write('{"type":"permission.completed","data":{"requestId":"old"}}\n')
        rows.write("x" * MOST_READ_BYTES + '\n{"type":"abort","data":7}\n')
        rows.write('{"type":"assistant.message","data":{"content":"Done"}}\n{"type":"user.message"')

    assert (journal.take_closing_words(), journal.dialogs) == ("Done", set())


@pytest.mark.parametrize(
    ("sent", "is_copilots"),
    [
        (b'{"hookName":"permissionRequest","sessionId":"s","timestamp":1798621155211}', True),
        (b'{"session_id":"s","timestamp":"T","transcript_path":"/c/s/events.jsonl"}', True),
        (b'{"session_id":"s","timestamp":"T"}', True),
        (b'{"session_id":"s","timestamp":"T","transcript_path":"/c/s.jsonl"}', False),
        (b'{"session_id":"s","timestamp":"T","transcript_path":null}', False),
        (b'{"session_id":"s","tool_input":{"timestamp":"T"}}', False),
        (b'{"chat":"another agent","timestamp":"T"}', False),
    ],
)
def test_its_input_is_known_in_another_agents_hook(sent, is_copilots):
    assert payloads.is_from_copilot(sent) == is_copilots
