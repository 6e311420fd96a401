"""Any text gets a verdict that can be shown, stored and replayed, and its words are a shell's."""

import re
import shlex
from collections.abc import Iterator

import msgspec

from actors.classifier.core import classify
from actors.classifier.evidence import classify_with_evidence, reclassify
from actors.classifier.shell.budget import Budget, OutOfBudget
from actors.classifier.shell.parsing import parse, scan
from actors.classifier.shell.script import Command
from events.actions import RunCommand
from events.text import utf16_length, visible
from events.verdict import MAX_PREVIEW_UNITS
from tools.fuzz.project import PLACE, SHELL_WORDS, Disk, commands

WORDS = SHELL_WORDS
_BEYOND_SHLEX = re.compile(r"[$`|&;<>()\n#]|\\\Z")


def seeds() -> Iterator[str]:
    return commands()


def check(text: str) -> None:
    verdict, evidence = classify_with_evidence(RunCommand(text), PLACE, Disk())
    msgspec.json.encode((verdict, evidence))
    assert verdict.reasons[0].rule != "request.fault"
    assert verdict.reasons[0].tier == verdict.tier
    assert utf16_length(verdict.preview) <= MAX_PREVIEW_UNITS
    assert visible(verdict.preview) == verdict.preview
    assert all(0 <= start < end <= len(verdict.preview) for start, end in verdict.marks)
    assert not evidence.exact or reclassify(evidence) == verdict
    if verdict.tier == "A":  # Then it left nothing open that could swallow what follows.
        assert classify(RunCommand(f"{text}\n\nnpm publish"), PLACE, Disk()).tier == "C"
    try:
        _check_words(text)
    except OutOfBudget:
        assert verdict.tier == "C"


def _check_words(text: str) -> None:
    script = parse(text, Budget())
    if script is None:
        return
    assert repr(script.steps) == repr(scan(text, Budget()).steps)
    first = script.steps[0]
    if script.is_plain and isinstance(first, Command) and not _BEYOND_SHLEX.search(text):
        spelled = [
            word.source if word.parts is None else "".join(part.text for part in word.parts)
            for word in first.words
        ]
        assert spelled == shlex.split(text)
