"""Coverage-guided fuzzing of the parsers that Pagr wrote. Inputs are text, and are never run."""

from collections.abc import Iterable
from importlib import import_module
from typing import Protocol, cast

NAMES = ("shell_words", "masking", "replies", "rule_patterns", "log_records")


class Target(Protocol):
    """Each name is a module like this. None needs atheris, so tests can replay its inputs."""

    WORDS: Iterable[str]  # Tokens that mutation would be slow to find.

    def seeds(self) -> Iterable[str]: ...

    def check(self, text: str) -> None:
        """Any exception is a finding."""


def load(name: str) -> Target:
    return cast(Target, import_module(f"{__name__}.{name}"))
