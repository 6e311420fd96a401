"""What a check has to say. Only a problem makes `pagr doctor` exit 1."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

State = Literal["ok", "warning", "unknown", "problem"]


class Finding(NamedTuple):
    state: State
    message: str
    fix: str | None


Findings = Iterator[Finding]


def ok(message: str) -> Finding:
    return Finding("ok", message, None)


def warning(message: str, fix: str) -> Finding:
    """For what the person may have meant."""
    return Finding("warning", message, fix)


def unknown(question: str, fix: str) -> Finding:
    return Finding("unknown", f"Cannot tell {question}", fix)


def problem(message: str, fix: str) -> Finding:
    return Finding("problem", message, fix)
