"""Masking only takes away, and a token is gone from whatever is shown or kept, wherever it was."""

import re
from collections.abc import Iterator
from random import Random

import msgspec

from actors.classifier.evidence import classify_with_evidence
from events.actions import Action, Fetch, RunCommand, UseTool
from events.masking import MASK, mask_secrets
from tools.drivers.planted_secrets import POSITIONS, leaks, planted, planted_in
from tools.fuzz.project import PLACE, SHELL_WORDS, Disk

WORDS = (*SHELL_WORDS, "§", "TOKEN=", "--password ", "://", "Bearer ", '"secret": ', " -p", "@")
_SECRET = "R4nd0mQz7LkW2xVb9TyH6cJm3PsD8fGa1NuE"


def seeds() -> Iterator[str]:
    """`§` stands for the token."""
    random = Random(0)
    for position in POSITIONS:
        yield planted_in(position, random)[0]
        command, secret = planted(random)
        yield command.replace(secret, "§")[-500:]
    yield '{"query": "SELECT §", "auth": {"password": "hunter22"}, "content": "a\\n§"}'
    yield "https://dev:hunter22@example.test/a?token=§"


def check(text: str) -> None:
    text = text.replace("§", f" ghp_{_SECRET} ")
    masked = mask_secrets(text)
    assert not leaks(_SECRET, masked)
    assert _is_made_from(masked, text)
    assert mask_secrets(masked) == masked
    verdict, evidence = classify_with_evidence(_action(text), PLACE, Disk())
    assert verdict.reasons[0].rule != "request.fault"
    assert not leaks(_SECRET, msgspec.json.encode((verdict, evidence)).decode())


def _action(text: str) -> Action:
    if text.startswith('{"'):
        return UseTool("mcp__store__query", text)
    return Fetch(text) if re.match(r"https?://", text) else RunCommand(text)


def _is_made_from(masked: str, text: str) -> bool:
    """A masked key gets a line break of its own."""
    rest = iter(text)
    return all(char in rest for char in masked.replace(f"{MASK}\n", "").replace(MASK, ""))
