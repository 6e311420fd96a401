"""Reading "start", "tell" and "stop". A message can name a project, and never a path."""

import re
from collections.abc import Collection
from typing import Literal, NamedTuple

Verb = Literal["start", "tell", "stop"]
Agent = Literal["claude", "codex"]

_VERBS: dict[str, Verb] = {
    "start": "start",
    "launch": "start",
    "run": "start",
    "tell": "tell",
    "stop": "stop",
}
_GAP = r"[\s,:;.!–—]+"
_AGENT = r"(?P<agent>claude(?:[ -]code)?|codex)"
_OPENING = re.compile(rf"(?:please{_GAP})?/?({'|'.join(_VERBS)})(?:{_GAP}|$)", re.IGNORECASE)
_AGENT_FIRST = re.compile(rf"{_AGENT}(?:{_GAP}|$)", re.IGNORECASE)
_PREPOSITION = re.compile(r"(?:on|in|for|at)(?:[\s:]+|$)", re.IGNORECASE)
_OTHER_AGENT = re.compile(r"\w+ (?:on|in) ", re.IGNORECASE)
_QUOTES = "\"'“”‘’`"
# After a name: punctuation that ends it, or just a space.
_AFTER_NAME = re.compile(
    rf"[{_QUOTES}]?(?:(\s*(?:[:：]|[,;.!?]+(?:\s|$)|[–—]|\s-+\s|\n)\s*)|\s+|$)"
)
_UNKNOWN_NAME_END = re.compile(r"[:：]|[,;.!?]+(?:\s|$)|\s[-–—]+\s|\n")
_LONGER_NAME = re.compile(r"(?:[^\s:]+ ){0,1}[^\s:]+:(?:\s|$)")
_TO = re.compile(r"to\s+", re.IGNORECASE)


class Command(NamedTuple):
    verb: Verb
    agent: Agent | None
    name: str
    instruction: str


def opens_with_verb(text: str) -> bool:
    return _OPENING.match(text.strip()) is not None


def read_command(text: str, names: Collection[str]) -> Command | None:
    """`names` holds every display name and alias, since a name can contain spaces."""
    text = text.strip()
    opening = _OPENING.match(text)
    if opening is None:
        return None
    word, rest, agent = opening[1].casefold(), text[opening.end() :], None
    named = _AGENT_FIRST.match(rest)
    # A project may be called "codex notes", or even "codex".
    if named and (_PREPOSITION.match(rest, named.end()) or not _known_name(rest, names)):
        agent, rest = read_agent(named[0]), rest[named.end() :]
        if named[0].rstrip().endswith(":"):
            return Command(_VERBS[word], agent, "", rest)
    if agent is None and (word == "run" or not rest):
        return None  # "run it" approves, and a bare "start" or "stop" means something else.
    if (preposition := _PREPOSITION.match(rest)) and (agent or not _known_name(rest, names)):
        rest = rest[preposition.end() :]
    elif (other := _OTHER_AGENT.match(rest)) and not (agent or _known_name(rest, names)):
        rest = rest[other.end() :]  # As in "start cluade on checkout", which is asked about.
    name, instruction = _known_name(rest, names) or _unknown_name(rest)
    return Command(_VERBS[word], agent, name, instruction)


def read_agent(text: str) -> Agent | None:
    found = re.fullmatch(rf"{_AGENT}(?:{_GAP})?", text.strip(), re.IGNORECASE)
    if found is None:
        return None
    return "codex" if found["agent"].casefold() == "codex" else "claude"


def bare_name(text: str) -> str:
    return text.strip().rstrip(".!?,").strip(_QUOTES).strip()


def _known_name(text: str, names: Collection[str]) -> tuple[str, str] | None:
    text = text.lstrip(_QUOTES)
    for name in sorted(names, key=len, reverse=True):
        ending = _AFTER_NAME.match(text, len(name))
        if text[: len(name)].casefold() != name.casefold() or ending is None:
            continue
        rest = text[ending.end() :]
        if ending[1]:
            return name, rest
        if not _LONGER_NAME.match(rest):  # "checkout v2: …" does not name "checkout".
            return name, rest[to.end() :] if (to := _TO.match(rest)) else rest
    return None


def _unknown_name(text: str) -> tuple[str, str]:
    name, *rest = _UNKNOWN_NAME_END.split(text, maxsplit=1)
    return bare_name(name), "".join(rest).strip()
