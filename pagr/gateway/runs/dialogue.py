"""From a command to an order, asking for whatever is missing. Nothing here guesses."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from events.base import Value
from events.projects import Project
from pagr.gateway.conversation.replies import read_reply
from pagr.gateway.runs.grammar import Agent, Command, Verb, bare_name, read_agent

MOST_CHOICES = 10

_AGENTS: tuple[Agent, ...] = ("claude", "codex")
_PLAIN_NO = re.compile(r"(no|nope|deny|reject)\b", re.IGNORECASE)
_NEVER_MIND = ("never mind", "nevermind", "forget it", "none", "neither")


class Target(NamedTuple):
    """A project on one machine."""

    device_id: str
    device_name: str
    project: Project

    @property
    def key(self) -> str:
        return f"{self.device_id} {self.project.project_id}"


class Draft(Value, frozen=True):
    """A command as far as it is known."""

    verb: Verb
    agent: Agent | None
    instruction: str
    asked_ms: int
    target: str | None = None
    choices: tuple[str, ...] = ()  # The targets that the last question listed, in order.
    unknown_name: str = ""

    @property
    def missing(self) -> Literal["project", "agent", "instruction"] | None:
        if self.target is None:
            return "project"
        if self.verb == "start" and self.agent is None:
            return "agent"
        return "instruction" if self.verb != "stop" and not self.instruction else None


def resolve(name: str, targets: Sequence[Target]) -> list[Target]:
    """By display name first, and only then by alias, ignoring case."""
    wanted = name.casefold()
    by_name = [target for target in targets if target.project.display_name.casefold() == wanted]
    return by_name or [t for t in targets if wanted in map(str.casefold, t.project.aliases)]


def begin(
    command: Command, targets: Sequence[Target], likely: Sequence[Target], now_ms: int
) -> Draft:
    """`likely` are those that the verb can apply to, such as the ones with a run to stop."""
    draft = Draft(command.verb, command.agent, command.instruction, now_ms)
    if command.verb != "start" and not command.name and len(likely) == 1:
        return replace(draft, target=likely[0].key)
    return _with_name(draft, command.name, targets, likely)


def take_answer(
    draft: Draft, text: str, targets: Sequence[Target], likely: Sequence[Target], now_ms: int
) -> Draft | None:
    """None if the person backs out, or sends a yes or no that was meant for something else."""
    reply, name = read_reply(text), bare_name(text)
    # "don't touch the API, just fix the test" reads as a deny, and is an instruction.
    is_instruction = reply.reason and not _PLAIN_NO.match(name)
    is_verdict = reply.intent in ("allow", "deny") and not is_instruction
    names_project = draft.missing == "project" and resolve(name, targets)
    if (is_verdict or name.casefold() in _NEVER_MIND) and not names_project:
        return None
    draft = replace(draft, asked_ms=now_ms)
    place = (reply.code or 0) - 1 if reply.intent == "number" else -1
    match draft.missing:
        case "project" if 0 <= place < len(draft.choices):
            return replace(draft, target=draft.choices[place])
        case "project":
            listed = [target for target in targets if target.key in draft.choices]
            on_machine = [t for t in listed if t.device_name.casefold() == name.casefold()]
            if len(on_machine) == 1 and not names_project:
                return replace(draft, target=on_machine[0].key)
            return _with_name(draft, name, targets, likely)
        case "agent":
            return replace(draft, agent=_AGENTS[place] if place in (0, 1) else read_agent(text))
    return draft if reply.intent == "number" else replace(draft, instruction=text.strip())


def _with_name(
    draft: Draft, name: str, targets: Sequence[Target], likely: Sequence[Target]
) -> Draft:
    named = resolve(name, targets)
    meant = [target for target in named if target in likely] or named
    if len(meant) == 1:
        return replace(draft, target=meant[0].key)
    choices = tuple(target.key for target in (meant or likely)[:MOST_CHOICES])
    return replace(draft, choices=choices, unknown_name="" if meant else name[:80])
