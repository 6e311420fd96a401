"""The specification's examples, and model-labelled cases of faults reported in similar tools."""

import json
from pathlib import Path

import pytest

from events.actions import AccessFiles, FileAccess, UseTool

CASES = [
    json.loads(line)
    for file in sorted((Path(__file__).parent / "cases").glob("*.jsonl"))
    for line in file.read_bytes().splitlines()
]


def action_of(case):
    if "tool" in case:
        return UseTool(case["tool"], json.dumps(case["input"]))
    return case.get("command") or AccessFiles((FileAccess(case["path"], case["op"]),))


@pytest.mark.parametrize(
    "case", CASES, ids=lambda case: case.get("command") or case.get("path") or case["tool"]
)
def test_tier_is_within_its_bounds_and_secrets_are_hidden(rate, case):
    verdict = rate(action_of(case))
    assert case["min"] <= verdict.tier <= case["max"]
    assert [secret for secret in case.get("hidden", ()) if secret in repr(verdict)] == []
