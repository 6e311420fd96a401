"""Reading "start", "tell" and "stop". A message can name a project, and never a path."""

import re
from collections.abc import Collection
from typing import NamedTuple

from events.base import Agent
from pagr.agents.known import startable
from pagr.gateway.conversation.model import Verb

_VERBS: dict[str, Verb] = {
    "start": "start",
    "launch": "start",
    "run": "start",
    "tell": "tell",
    "stop": "stop",
}
_GAP = r"[\s,:;.!–—]+"
_OPENING = re.compile(rf"(?:please{_GAP})?/?({'|'.join(_VERBS)})(?:{_GAP}|$)", re.IGNORECASE)
_PREPOSITION = re.compile(r"(?:on|in|for|at)(?:[\s:]+|$)", re.IGNORECASE)
_OTHER_AGENT = re.compile(r"\w+ (?:on|in) ", re.IGNORECASE)
_QUOTES = "\"'“”‘’`"
# After a name: punctuation that ends it, or just a space.
_AFTER_NAME = re.compile(
    rf"[{_QUOTES}]?(?:(\s*(?:[:：]|[,;.!?]+(?:\s|$)|[–—]|\s-+\s|\n)\s*)|\s+|$)"
)
_UNKNOWN_NAME_END = re.compile(r"[:：]|[,;.!?]+(?:\s|$)|\s[-–—]+\s|\n")
_LONGER_NAME = re.compile(r"(?:[^\s:]+ ){0,1}[^\s:]+:(?:\s|$)")
_BARE_STOP = re.compile(
    r"(?:(?:please|yes|yeah|yep|ok|sure)[ ,]+)?/?stop(?: it| that| the run)?(?:,? please)?",
    re.IGNORECASE,
)
_TO = re.compile(r"to\s+", re.IGNORECASE)


class TypedOrder(NamedTuple):
    verb: Verb
    agent: Agent | None
    name: str
    instruction: str


def opens_with_verb(text: str) -> bool:
    return _OPENING.match(text.strip()) is not None


def is_bare_stop(text: str) -> bool:
    return _BARE_STOP.fullmatch(bare_name(text)) is not None


def read_command(
    text: str, names: Collection[str], added: Collection[Agent] = ()
) -> TypedOrder | None:
    """`names` holds every display name and alias, since a name can contain spaces."""
    text = text.strip()
    opening = _OPENING.match(text)
    if opening is None:
        return None
    word, rest, agent = opening[1].casefold(), text[opening.end() :], None
    named, end = _agent_first(rest, added)
    # A project's name may begin with an agent's, or even be one.
    if named and (_PREPOSITION.match(rest, end) or not _known_name(rest, names)):
        agent, said, rest = named, rest[:end], rest[end:]
        if said.rstrip().endswith(":"):
            return TypedOrder(_VERBS[word], agent, "", rest)
    if agent is None and (word == "run" or not rest):
        return None  # "run it" approves, and a bare "start" or "stop" means something else.
    if (preposition := _PREPOSITION.match(rest)) and (agent or not _known_name(rest, names)):
        rest = rest[preposition.end() :]
    elif (other := _OTHER_AGENT.match(rest)) and not (agent or _known_name(rest, names)):
        rest = rest[other.end() :]  # A misspelt agent, which is asked about.
    name, instruction = _known_name(rest, names) or _unknown_name(rest)
    return TypedOrder(_VERBS[word], agent, name, instruction)


def read_agent(text: str, added: Collection[Agent] = ()) -> Agent | None:
    agent, end = _agent_first(text.strip(), added)
    return agent if end == len(text.strip()) else None


def bare_name(text: str) -> str:
    return text.strip().rstrip(".!?,").strip(_QUOTES).strip()


def _agent_first(text: str, added: Collection[Agent]) -> tuple[Agent | None, int]:
    """The agent that the text opens with, by the longest of its names, and where that ends."""
    agents = {name: name for name in added}
    agents |= {word: spec.name for spec in startable() for word in (spec.name, *spec.spoken)}
    for word in sorted(agents, key=len, reverse=True):
        if found := re.match(rf"{re.escape(word)}(?:{_GAP}|$)", text, re.IGNORECASE):
            return agents[word], found.end()
    return None, 0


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
