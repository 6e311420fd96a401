"""Counts of lines and diffs, made from a tool's input alone."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from events.actions import AccessFiles, FileAccess
from pagr.agents import changes
from pagr.agents.claude.edits import described
from pagr.agents.claude.payloads import ToolCall

LINES = st.lists(st.sampled_from(["a\n", "b\n", "c\n", "\n"]), max_size=12)


def edit(old, new, **more):
    return {"old_string": old, "new_string": new} | more


def describe(tool, **given):
    return described(ToolCall(tool, {"file_path": "a.py", "notebook_path": "a.py"} | given))


@given(LINES, LINES)
def test_counts_are_the_fewest_lines(before, after):
    row = [0] * (len(after) + 1)
    for line in before:
        above, row = row, [0]
        for at, other in enumerate(after):
            row.append(above[at] + 1 if line == other else max(row[at], above[at + 1]))

    counts = changes.count_replacement("".join(before), "".join(after))

    assert counts == (len(after) - row[-1], len(before) - row[-1])


def test_a_removed_line_of_dashes_is_no_heading():
    assert changes.count_hunks("--- a\n+++ a\n@@ -1 +1,2 @@\n--- old\n+new\n+++ new\n") == (2, 1)


@pytest.mark.parametrize(
    ("tool", "arguments", "counts"),
    [
        ("Edit", edit("a\nb\nc", "a\nx\ny\nc"), (2, 1)),
        ("Edit", edit("a", "a\nb"), (1, 0)),
        ("Edit", edit("a\nb\n", ""), (0, 2)),
        ("Edit", edit("part of a line", ""), (None, 1)),
        ("Edit", edit("a", "b", replace_all=True), (None, None)),
        ("Edit", edit("a", 7), (None, None)),
        ("MultiEdit", {"edits": [edit("a", "b"), edit("c", "d\ne")]}, (3, 2)),
        ("MultiEdit", {"edits": [edit("a", "b"), edit("b", "c")]}, (None, None)),
        ("MultiEdit", {"edits": [edit("a", "b"), "?"]}, (None, None)),
        ("Write", {"content": "a\nb\n"}, (2, None)),
        ("NotebookEdit", {"edit_mode": "insert", "new_source": "a\nb"}, (2, 0)),
        ("NotebookEdit", {"new_source": "a"}, (1, None)),
        ("NotebookEdit", {"edit_mode": "delete", "new_source": "a"}, (0, None)),
    ],
)
def test_only_what_is_certain_is_counted(tool, arguments, counts):
    op = "write" if tool == "Write" else "edit"
    assert describe(tool, **arguments)[0] == AccessFiles((FileAccess("a.py", op, *counts),))


def test_a_diff_claims_no_line_numbers_and_says_what_it_cannot_show():
    edits = [edit("a\nb", "a\nc"), edit("x", "y", replace_all=True)]
    assert describe("MultiEdit", edits=edits)[1].diff() == (
        "--- a.py\n+++ a.py\n@@\n a\n-b\n+c\n@@ wherever it occurs @@\n-x\n+y"
    )
    assert "in place of any that is there @@\n+a" in describe("Write", content="a\n")[1].diff()
    assert describe("Read")[1].diff is None


def test_a_description_is_a_claim_unless_it_is_an_mcp_tools_argument():
    assert describe("Bash", command="ls", description="Look around")[1].claim == "Look around"
    assert describe("mcp__tracker__file", description="A ticket's body")[1].claim == ""


@pytest.mark.parametrize("lines", [3_000, 100_000, 4_000_000])
def test_a_huge_edit_is_quick(lines):
    began = time.process_time()
    _, details = describe("Edit", **edit("a\nb\n" * (lines // 2), "b\nb\na\n" * (lines // 3)))
    assert details.diff()
    assert time.process_time() - began < 2
