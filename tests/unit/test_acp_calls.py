"""Which of an ACP agent's calls say for certain what will run."""

import pytest

from pagr.agents.acp.calls import ToolCall, describe

DIFF = {"type": "diff", "path": "a.py", "oldText": "a\n", "newText": "b\n"}


@pytest.mark.parametrize(
    ("kind", "fields", "is_certain"),
    [
        ("execute", {"raw_input": {"command": "ls", "cwd": "src"}}, True),
        ("execute", {"raw_input": {"command": "ls", "cwd": "src", "workdir": "/"}}, False),
        ("execute", {"raw_input": {"command": "ls", "env": {"PATH": "."}}}, False),
        ("execute", {"raw_input": {"command": "git", "args": ["status"]}}, False),
        ("execute", {"raw_input": "ls"}, False),
        ("execute", {"title": "ls"}, False),
        (None, {"raw_input": {"command": "ls"}}, False),
        ("edit", {"content": [DIFF]}, True),
        ("edit", {"content": [DIFF], "locations": [{"path": "b.py"}]}, False),
        ("read", {"raw_input": {"path": "a.py"}}, True),
        ("read", {"locations": [{"path": "a.py"}]}, False),
        ("fetch", {"raw_input": {"url": "https://example.com"}}, True),
        ("fetch", {"title": "https://example.com"}, False),
        (None, {}, False),
    ],
)
def test_certainty(kind, fields, is_certain):
    assert describe(ToolCall("call", kind=kind, **fields)).is_certain == is_certain
