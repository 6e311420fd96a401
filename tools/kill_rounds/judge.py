"""The verdict on a run. It imports nothing of Pagr's, so it cannot share a mistake with it."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from tools.kill_rounds.observed import HookRun, Observed

_ENDINGS = ("decided", "expired", "abandoned", "answered_in_terminal", "handed_back")
_PROMPT = re.compile(r"^Wants to run: (.*)$", re.MULTILINE)


class Violation(NamedTuple):
    rule: str
    subject: str


class _Entry(NamedTuple):
    kind: str
    event: dict[str, Any]
    ends_at: int  # The offset in the log just after its record.


def prompted_command(text: str) -> str | None:
    found = _PROMPT.search(text)
    return found[1] if found else None


def violations(seen: Observed) -> list[Violation]:
    stories = _stories(seen.log)
    found = [
        Violation(rule, hook.command)
        for hook in seen.hooks
        for rule in _judge_hook(hook, stories.get(hook.command, []), seen)
    ]
    found += [
        Violation(rule, command)
        for command, story in stories.items()
        for rule in _judge_story(story, seen.downs)
    ]
    found += [Violation("texted twice", command) for command, cut in _repeats(seen) if not cut]
    found += [Violation("command failed", failure) for failure in seen.failed_commands]
    return found


def tally(seen: Observed) -> Counter[str]:
    stories = _stories(seen.log)
    counts = Counter(_fate(hook, stories.get(hook.command, [])) for hook in seen.hooks)
    counts["prompts texted"] = len(set(filter(None, map(prompted_command, seen.texts))))
    counts["prompts sent again after a kill in mid-send"] = sum(cut for _, cut in _repeats(seen))
    counts["requests open across a bridge restart"] = sum(
        any(entry.kind == "restart" for entry in story) for story in stories.values()
    )
    counts["log records"] = seen.log.count(b"\n")
    return counts


def _stories(log: bytes) -> dict[str, list[_Entry]]:
    """Each command's approval events, with the restarts that came before its ending."""
    stories: dict[str, list[_Entry]] = defaultdict(list)
    commands: dict[str, str] = {}
    pending: set[str] = set()
    offset = 0
    for line in log.split(b"\n")[:-1]:
        offset += len(line) + 1
        event = json.loads(line)["event"]
        family, _, kind = event["type"].partition(".")
        if event["type"] == "bridge.started":
            for command in pending:
                stories[command].append(_Entry("restart", event, offset))
        if family != "approval":
            continue
        if kind == "requested":
            commands[event["approvalId"]] = event["preview"]
            pending.add(event["preview"])
        command = commands.get(event["approvalId"], event["approvalId"])
        stories[command].append(_Entry(kind, event, offset))
        if kind in _ENDINGS:
            pending.discard(command)
    return stories


def _judge_story(story: list[_Entry], downs: list[int]) -> Iterator[str]:
    kinds = Counter(entry.kind for entry in story)
    endings = sum(kinds[kind] for kind in _ENDINGS)
    if kinds["requested"] != 1:
        yield "not requested exactly once"
    if endings > 1 or kinds["delivered"] > 1:
        yield "double answer"
    if not endings:
        yield "left pending"
    ended_at = min((entry.ends_at for entry in story if entry.kind in _ENDINGS), default=0)
    if any(story[0].ends_at <= size < ended_at for size in downs):
        yield "outlived `pagr down`"


def _judge_hook(hook: HookRun, story: list[_Entry], seen: Observed) -> Iterator[str]:
    answers = _answers(hook)
    if hook.hung:
        yield "left hanging"
    if hook.complaint or answers is None:
        yield "hook failed"
    if not answers:
        if any(entry.kind == "delivered" for entry in story):
            yield "recorded as delivered but never printed"
        return
    if len(answers) > 1:
        yield "double answer"
    if any(entry.kind == "answered_in_terminal" for entry in story):
        yield "answer after the terminal's"
    if any(answer["behavior"] == "allow" for answer in answers):
        decisions = (entry for entry in story if entry.kind == "decided")
        allows = (entry for entry in decisions if entry.event["decision"] == "allow")
        if not any(entry.ends_at <= hook.log_bytes for entry in allows):
            yield "allow without its record"
        if not hook.harmless and (hook.command, "yes") not in seen.replies:
            yield "allow that nobody gave"
    elif _blames_person(answers[0]) and (hook.command, "no") not in seen.replies:
        yield "deny that nobody gave"


def _answers(hook: HookRun) -> list[dict[str, str]] | None:
    """None if the output is anything but decisions."""
    answers = []
    try:
        rest = hook.printed.decode().strip()
        while rest:
            document, end = json.JSONDecoder().raw_decode(rest)
            answers.append(document["hookSpecificOutput"]["decision"])
            rest = rest[end:].strip()
    except (ValueError, KeyError, TypeError):
        return None
    return answers


def _blames_person(answer: dict[str, str]) -> bool:
    return "Nobody refused it" not in answer.get("message", "")


def _repeats(seen: Observed) -> Iterator[tuple[str, bool]]:
    """Each repeated prompt, and whether the copy before it was a killed gateway's last text.

    Telegram has no idempotent send and no way to ask what arrived. A gateway that dies before it
    notes the receipt must choose between a second copy and perhaps none.
    """
    earlier: dict[str, int] = {}
    for count, command in enumerate(map(prompted_command, seen.texts), 1):
        if command in earlier:
            yield command, earlier[command] in seen.gateway_kills
        if command:
            earlier[command] = count


def _fate(hook: HookRun, story: list[_Entry]) -> str:
    answers = _answers(hook)
    if not answers:
        if hook.terminal:
            return "hooks answered in the terminal"
        return "hooks silent, recorded" if story else "hooks silent, bridge down"
    if answers[0]["behavior"] == "allow":
        return "hooks allowed by smart approval" if hook.harmless else "hooks allowed by text"
    return "hooks denied by text" if _blames_person(answers[0]) else "hooks denied by a fault"
