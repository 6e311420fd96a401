"""From a command to an order, asking for whatever is missing. Nothing here guesses."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from events.projects import Project
from pagr.agents.known import startable
from pagr.gateway.conversation.awaiting import Draft
from pagr.gateway.conversation.replies import read_reply
from pagr.gateway.conversation.run_grammar import TypedOrder, bare_name, read_agent

MOST_CHOICES = 10

_PLAIN_NO = re.compile(r"(no|nope|deny|reject)\b", re.IGNORECASE)
NEVER_MIND = ("never mind", "nevermind", "forget it", "none", "neither")


class Target(NamedTuple):
    """A project on one machine."""

    device_id: str
    device_name: str
    project: Project
    added_agents: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return f"{self.device_id} {self.project.project_id}"


def agents_for(targets: Sequence[Target]) -> list[str]:
    """Those that every Pagr can start, then those that one of these machines added."""
    added = (name for target in targets for name in target.added_agents)
    return list(dict.fromkeys([*(spec.name for spec in startable()), *added]))


def resolve(name: str, targets: Sequence[Target]) -> list[Target]:
    """By display name first, and only then by alias, ignoring case."""
    wanted = name.casefold()
    by_name = [target for target in targets if target.project.display_name.casefold() == wanted]
    return by_name or [t for t in targets if wanted in map(str.casefold, t.project.aliases)]


def beginning_with(name: str, targets: Sequence[Target]) -> list[Target]:
    return [
        target
        for target in (targets if name else ())
        if any(
            known.casefold().startswith(name.casefold())
            for known in (target.project.display_name, *target.project.aliases)
        )
    ]


def begin(
    command: TypedOrder, targets: Sequence[Target], likely: Sequence[Target], now_ms: int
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
    if draft.is_guess and reply.intent == "allow" and not (reply.code or reply.option):
        return replace(draft, target=draft.choices[0], asked_ms=now_ms, is_guess=False)
    draft = replace(draft, is_guess=False)
    names_project = draft.missing == "project" and resolve(name, targets)
    if (is_verdict or name.casefold() in NEVER_MIND) and not names_project:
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
            agents = agents_for(targets)
            by_place = dict(enumerate(agents))
            return replace(draft, agent=by_place.get(place) or read_agent(text, agents))
    return draft if reply.intent == "number" else replace(draft, instruction=text.strip())


def _with_name(
    draft: Draft, name: str, targets: Sequence[Target], likely: Sequence[Target]
) -> Draft:
    named = resolve(name, targets)
    meant = [target for target in named if target in likely] or named
    if len(meant) == 1:
        return replace(draft, target=meant[0].key)
    if not meant and len(guesses := beginning_with(name, likely)) == 1:
        return replace(draft, choices=(guesses[0].key,), unknown_name=name[:80], is_guess=True)
    choices = tuple(target.key for target in (meant or likely)[:MOST_CHOICES])
    return replace(draft, choices=choices, unknown_name="" if meant else name[:80])
