"""The gateway's requests as entries for the figures, and the rules that their offers suggest."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from events.moments import from_iso
from events.wire.reports import ListedRule
from pagr.audit.figures import OFTEN, Entry, by_a_person
from pagr.gateway.conversation.model import Request


class Machine(NamedTuple):
    name: str
    project_names: Mapping[str, str]  # By id.
    rules: Sequence[ListedRule]


class RuleToConsider(NamedTuple):
    pattern: str
    project: str
    machine: str
    allowed: int
    command: str


def entry_of(request: Request, texts: int | None) -> Entry:
    prompt, by = request.prompt, request.decided_by
    asked_ms, deadline_ms = from_iso(prompt.requested_at), from_iso(prompt.expires_at)
    was_seen_waiting = request.code is not None or request.ends_ms > request.seen_ms
    is_unasked = by == "fault" or request.cause == "handed_back"
    lasted_ms = None
    if request.outcome == "timed_out":
        lasted_ms = deadline_ms - asked_ms
    elif by and was_seen_waiting:  # With no `by`, its machine never said how it ended.
        lasted_ms = request.ends_ms - request.seen_ms
    return Entry(
        request.kind,
        prompt.project_name,
        asked_ms,
        deadline_ms,
        request.outcome or "pending",
        by,
        ended_at_once=by in ("rule", "smart") or (is_unasked and not was_seen_waiting),
        lasted_ms=lasted_ms,
        is_textable=prompt.tier != "A" or bool(prompt.asked_by),
        texts=texts,
    )


def rules_to_consider(
    requests: Iterable[Request], denied: Iterable[Request], machines: Mapping[str, Machine]
) -> list[RuleToConsider]:
    """Most often allowed first. With no classifier here, patterns are compared as words."""
    allowed = Counter(
        (request.device_id, request.prompt.project_id, pattern)
        for request in requests
        if request.outcome == "allowed" and by_a_person(request.outcome, request.decided_by)
        for pattern in request.prompt.offers.allow
    )
    refusals = defaultdict[tuple[str, str], set[str]](set)
    for request in denied:
        prompt = request.prompt
        refusals[request.device_id, prompt.project_id] |= {prompt.preview, *prompt.offers.allow}
    found = []
    for (device_id, project_id, pattern), count in allowed.most_common():
        machine = machines.get(device_id)
        if count < OFTEN or machine is None or project_id not in machine.project_names:
            continue
        was_denied = any(_holds(text, pattern) for text in refusals[device_id, project_id])
        if was_denied or any(_settles(rule, project_id, pattern) for rule in machine.rules):
            continue
        name = machine.project_names[project_id]
        namesakes = sum(one.casefold() == name.casefold() for one in machine.project_names.values())
        ref = name if namesakes == 1 else project_id
        command = shlex.join(["pagr", "rules", "add", "allow", pattern, "--project", ref])
        found.append(RuleToConsider(pattern, name, machine.name, count, command))
    return found


def _holds(text: str, pattern: str) -> bool:
    """Its words in any place, since a flag between them would not make it another command."""
    return all(word in text for word in pattern.replace("*", " ").split())


def _settles(rule: ListedRule, project_id: str, pattern: str) -> bool:
    is_in_force = not rule.for_session and rule.project_id in (None, project_id)
    return is_in_force and f"{pattern} ".startswith(f"{rule.pattern} ")
