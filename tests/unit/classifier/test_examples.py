"""The specification's examples, and model-labelled cases of faults reported in similar tools."""

import json
from pathlib import Path

import pytest

from events.actions import AccessFiles, FileAccess

CASES = [
    json.loads(line)
    for file in sorted((Path(__file__).parent / "cases").glob("*.jsonl"))
    for line in file.read_bytes().splitlines()
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.get("command") or case["path"])
def test_tier_is_within_its_bounds(rate, case):
    action = case.get("command") or AccessFiles((FileAccess(case["path"], case["op"]),))
    assert case["min"] <= rate(action).tier <= case["max"]
