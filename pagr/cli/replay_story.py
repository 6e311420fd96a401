"""How `pagr replay APPROVAL` tells one story."""

from collections.abc import Iterable, Iterator

import msgspec
import typer

from events import stored
from events.actions import AccessFiles, RunCommand
from events.lifecycle import is_left_to_terminal
from events.text import one_line
from events.verdict import Reason
from pagr.audit.describe import describe, rule_in_words
from pagr.audit.reclassify import Opinion
from pagr.audit.story import Story
from pagr.audit.times import duration, local_time, written_ms
from pagr.cli.replay_inquiries import answer_lines, asked_lines
from pagr.system.terminal import TIER_COLOURS

_ROLES = {"asked": "said to ask", "decided": "decided it", "added": "was added by the answer"}


def print_story(story: Story, opinion: Opinion | None, damaged_at: int | None) -> None:
    request = story.request
    branch = f" on {request.branch}" if request.branch else ""
    _field(story.kind.capitalize(), [request.approval_id])
    _field("From", [f"{request.provider} in {request.project}{branch}, {request.session_id}"])
    if run := story.run:
        _field("Run", [f"started by Pagr, and told in turn {run.turn}:", *_quoted(run.task)])
        if run.start.copy_of:
            _field("Copy of", [f"the terminal session {run.start.copy_of}"])
    deadline = local_time(request.deadline.wall_ms)
    _field("When", [f"{local_time(request.asked_ms)}, to be answered by {deadline}"])
    if request.inquiry:
        _field("Asked", asked_lines(request.inquiry))
    else:
        _field("Asked", _asked(story))
        _field(f"Tier {request.tier}", _reasons(request.reasons), TIER_COLOURS[request.tier])
        _field("Shown", _quoted(request.preview))
    _field("Rules", _rules(story))
    if damaged_at and story.approval.ending is None:
        _field("Outcome", [f"unknown: the log cannot be read from record {damaged_at} on"])
    else:
        _field("Outcome", [_outcome(story)])
        _field("Answer", answer_lines(story))
        _field("Agent", [_delivery(story.approval)])
    _field("Receipt", [describe(ran)] if (ran := story.approval.ran) else [])
    if opinion and opinion.tier:
        _field("Today", [f"Tier {opinion.tier} ({opinion.change})", *_reasons(opinion.reasons)])
    elif opinion:
        _field("Today", [f"cannot tell: {opinion.why}"])
    _field("Records", _timeline(story))
    _field("Illegal", (f"record {found.seq}: {found.fault}" for found in story.violations), "red")


def _field(label: str, lines: Iterable[str], colour: str | None = None) -> None:
    for line in lines:
        typer.echo(f"{typer.style(f'{label:9}', fg=colour, bold=True)} {one_line(line)}")
        label = ""


def _quoted(text: str) -> list[str]:
    """Behind a bar, so that an agent's words cannot pass for a line of the story."""
    return [f"│ {line}" for line in text.split("\n")]


def _asked(story: Story) -> list[str]:
    evidence = story.request.evidence
    if evidence is None:
        return ["pruned" if story.began_before_prune else "not recorded"]
    action = evidence.action
    if isinstance(action, RunCommand):
        verb, text = "run", action.command
    elif isinstance(action, AccessFiles):
        verb, text = "do", "\n".join(f"{file.op} {one_line(file.path)}" for file in action.files)
    else:
        verb, text = "do", msgspec.json.encode(action).decode()
    note = "" if evidence.exact else " (masked or cut)"
    return [f"to {verb} this in {evidence.place.cwd}{note}", *_quoted(text)]


def _reasons(reasons: Iterable[Reason]) -> Iterator[str]:
    for reason in reasons:
        subject = f"`{reason.part}`" if reason.part else "it"
        yield f"{reason.rule} ({reason.tier}): {subject} {reason.phrase}"


def _rules(story: Story) -> Iterator[str]:
    for role, rule in story.rules:
        yield f"{rule_in_words(rule)} {_ROLES[role]}{rule.reason and f': {rule.reason}'}"


def _outcome(story: Story) -> str:
    stood = story.approval.superseded or story.approval.ending
    if stood is None:
        return "pending"
    waited = story.waited_ms
    when = "" if waited is None else f"{local_time(story.ended_ms)}, after {duration(waited)}: "
    return when + describe(stood, story.kind)


def _delivery(approval: stored.Approval) -> str:
    if approval.ending is None:
        return "has had no answer"
    if is_left_to_terminal(approval):
        return "was sent no answer by Pagr"
    if approval.superseded:
        return "acted on the terminal's answer, not on Pagr's"
    if approval.delivery:
        got_it = isinstance(approval.delivery, stored.Delivered)
        return "got the answer" if got_it else "never confirmed that it got an answer"
    return "has not yet confirmed that it got the answer"


def _timeline(story: Story) -> Iterator[str]:
    if story.began_before_prune:
        yield "earlier ones were pruned, and a snapshot tells the rest"
    for record in story.records:
        event = record.event
        words = "asked" if isinstance(event, stored.Requested) else describe(event, story.kind)
        yield f"{local_time(written_ms(record))}  record {record.seq}  {words}"
