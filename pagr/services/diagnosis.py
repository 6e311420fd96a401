"""What a check has to say. Only a problem makes `pagr doctor` exit 1."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

State = Literal["ok", "warning", "unknown", "problem"]


class Diagnosis(NamedTuple):
    state: State
    message: str
    fix: str | None


Diagnoses = Iterator[Diagnosis]


def ok(message: str) -> Diagnosis:
    return Diagnosis("ok", message, None)


def warning(message: str, fix: str) -> Diagnosis:
    """For what the person may have meant."""
    return Diagnosis("warning", message, fix)


def unknown(question: str, fix: str) -> Diagnosis:
    return Diagnosis("unknown", f"Cannot tell {question}", fix)


def problem(message: str, fix: str) -> Diagnosis:
    return Diagnosis("problem", message, fix)
