"""What the release wrote. If a test of it fails, mend the code: the fixture never changes."""

import json
from pathlib import Path

COMMIT = "a635ede"
FIXTURE = Path(__file__).parents[1] / f"golden/release-{COMMIT}"


def lines_of(name):
    return [json.loads(line) for line in (FIXTURE / name).read_bytes().splitlines()]


def printed_on(machine):
    """By command, the JSON lines that the release printed."""
    return {each["command"]: each["lines"] for each in lines_of(f"{machine}/printed.jsonl")}


def as_known_to(released, today):
    """`today` without the keys that `released` lacks, since keys may be added."""
    if isinstance(released, dict) and isinstance(today, dict):
        return {key: as_known_to(released[key], today[key]) for key in released if key in today}
    if isinstance(released, list) and isinstance(today, list) and len(released) == len(today):
        return list(map(as_known_to, released, today))
    return today
