import hashlib
import json

import pytest

from tools.drivers.scratch import Scratch


@pytest.fixture
def scratch(scratch_home):
    return Scratch(scratch_home)


def test_explains_a_verdict(scratch):
    shown = scratch.pagr("classify", "--", "ls && git push", cwd=scratch.repository()).stdout
    assert shown.startswith("Tier C")
    assert "pushes without naming a branch  (git.push-unnamed)\n       git push\n" in shown


def test_json_joins_several_words_with_quoting(scratch):
    run = scratch.pagr("classify", "--json", "--", "grep", "-n", "a b", cwd=scratch.repository())
    verdict = json.loads(run.stdout)
    keys = {"tier", "actionType", "hints", "reasons", "preview", "previewHash", "marks"}
    assert set(verdict) == keys | {"byRules", "offers"}
    assert (verdict["tier"], verdict["preview"]) == ("A", "grep -n 'a b'")
    assert verdict["previewHash"] == hashlib.sha256(b"grep -n 'a b'").hexdigest()


def test_the_root_is_the_enclosing_repository(scratch):
    inner = scratch.repository() / "src"
    inner.mkdir()
    verdict = json.loads(scratch.pagr("classify", "--json", "--", "touch ../a", cwd=inner).stdout)
    assert (verdict["tier"], verdict["preview"]) == ("A", "[in src] touch ../a")


def test_a_bad_line_in_a_batch_keeps_its_place(scratch):
    lines = """{"command": "ls \\udcff"}
        nonsense
        {"path": "a", "op": "eat"}
        {"path": ".env", "op": "read"}"""
    run = scratch.pagr(
        "classify", "--project", scratch.repository(), "--batch", stdin=lines, expect=2
    )
    answers = [json.loads(line) for line in run.stdout.splitlines()]
    assert [answer.get("tier") or answer["line"] for answer in answers] == ["A", 2, 3, "C"]
    assert "Line 2 is not JSON" in run.stderr


def test_one_tool_call(scratch):
    call = ("--tool", "mcp__db__query", "--", '{"sql": "DROP TABLE a"}')
    shown = scratch.pagr("classify", *call, cwd=scratch.repository()).stdout
    assert shown.startswith("Tier C")
    assert "drops or truncates data  (destroy.data)\n       DROP TABLE a\n" in shown


def test_tool_calls_in_a_batch(scratch):
    patch = "*** Begin Patch\n*** Add File: .env\n+A=1\n*** End Patch"
    requests = [
        ({"tool": "mcp__db__query", "input": {"sql": "SELECT '\udcff'"}}, "B"),
        ({"tool": "mcp__db__drop_database"}, "C"),
        ({"tool": "Bash", "input": {"command": "ls"}}, "A"),
        ({"tool": "Edit", "input": {"file_path": "src/a.py", "new_string": "a"}}, "A"),
        ({"tool": "apply_patch", "input": {"command": patch}}, "C"),
        ({"tool": "", "input": {}}, "has no name for its tool"),
        ({"tool": "a", "input": "{}"}, "has an input that is not a JSON object"),
        ({"tool": "a", "input": {"n": float("nan")}}, "has an input that no agent could send"),
        ({"tool": "a", "arguments": {}}, 'has a tool but no "input"'),
        ({"tool": "Bash", "command": "ls"}, "beside its tool"),
        ({"command": 5}, "has a command that is not a string"),
        ({"path": "a"}, "has a path but no op"),
    ]
    lines = "\n".join(json.dumps(request) for request, _ in requests)
    run = scratch.pagr("classify", "--batch", cwd=scratch.repository(), stdin=lines, expect=2)
    for line, (_, expected) in zip(run.stdout.splitlines(), requests, strict=True):
        answer = json.loads(line)
        assert expected in (answer.get("tier") or answer["error"])


@pytest.mark.parametrize(
    "args",
    [
        (),
        ("--batch", "ls"),
        ("--project", "missing", "ls"),
        ("--tool", "a", "--batch"),
        ("--tool", "a", "{sql"),
        ("--tool", "a", "{}", "{}"),
    ],
)
def test_bad_usage_has_a_hint(scratch, args):
    assert "hint:" in scratch.pagr("classify", *args, expect=2).stderr
