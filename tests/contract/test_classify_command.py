import hashlib
import json

import pytest

from tools.scratch import Scratch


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
    assert set(verdict) == {"tier", "actionType", "hints", "reasons", "preview", "previewHash"}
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


@pytest.mark.parametrize("args", [(), ("--batch", "ls"), ("--project", "missing", "ls")])
def test_bad_usage_has_a_hint(scratch, args):
    assert "hint:" in scratch.pagr("classify", *args, expect=2).stderr
