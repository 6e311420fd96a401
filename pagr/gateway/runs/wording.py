"""What Pagr says about runs."""

from collections.abc import Sequence

from events.base import Provider
from events.text import one_line, visible
from events.wire.reports import Ack, Session, SessionStatus
from pagr.gateway.conversation.model import Span, Text
from pagr.gateway.conversation.wording import AGENTS, plain
from pagr.gateway.runs.dialogue import Draft, Target
from pagr.gateway.runs.grammar import Verb

STATES: dict[SessionStatus, str] = {
    "idle": "is idle",
    "starting": "is starting",
    "working": "is working",
    "waiting_for_user": "is waiting for you",
    "waiting_for_approval": "is waiting for an approval",
    "completed": "finished",
    "failed": "failed",
    "stopped": "was stopped",
    "offline": "is out of reach, since Pagr is offline on its machine",
    "unknown": "is no longer known to its machine",
}
_MARKS = {"completed": "🏁", "failed": "❌", "stopped": "⏹️"}
_UNDONE: dict[Verb, str] = {
    "start": "Nothing was started",
    "tell": "The agent was not told",
    "stop": "Nothing was stopped",
}
_CAUSES = {
    "unknown_project": "that project is no longer registered",
    "unknown_session": "its machine no longer knows that run",
    "expired": "that machine's clock and the gateway's disagree",
}

TIER_A_WAITS = (
    "\nSmart approvals are off, so its edits and tests (Tier A) wait in the dashboard,"
    " and are not texted."
)
DROPPED = plain(
    "That question is dropped, and nothing was started or approved."
    " If a request is waiting, you can answer it now."
)
TOO_OLD = plain("That message took over five minutes to reach Pagr, so nothing was done.")
NOT_BY_SMS = plain(
    "An SMS cannot start or instruct an agent, since its sender can be forged."
    " To allow it: pagr settings set sms-starts-agents on"
)
NO_PROJECTS = plain("No project is registered. In a repository, run: pagr project add")
NO_RUNS = plain('No started run matches. To start one: "start claude on PROJECT: what to do".')


def question(draft: Draft, targets: Sequence[Target]) -> Text:
    known = {target.key: target for target in targets}
    if draft.missing == "agent":
        return plain("Which agent? Reply claude or codex.")
    if draft.missing == "instruction":
        name = one_line(known[draft.target or ""].project.display_name)
        return plain(f'What should it do in {name}? Send the instruction, or "never mind".')
    unknown = f'No project is called "{one_line(draft.unknown_name)}". ' * bool(draft.unknown_name)
    lines = (
        f"\n{number}. {describe_target(known[key])}"
        for number, key in enumerate(draft.choices, 1)
        if key in known
    )
    return plain(f"{unknown}Which project? Reply with its number or name.{''.join(lines)}")


def describe_target(target: Target) -> str:
    hint = target.project.repo_hint
    repository = f"{one_line(hint.name, 60)} " if hint and hint.name else ""
    known_as = "".join(f", or {one_line(alias)}" for alias in target.project.aliases[:1])
    name = one_line(target.project.display_name)
    return f"{name}{known_as} ({repository}on {target.device_name})"


def goes_on(run: Session) -> Text:
    return plain(f'That denies one request. To end the run: "stop {one_line(run.project_name)}".')


def not_done(verb: Verb, cause: str) -> str:
    return f"{_UNDONE[verb]}: {one_line(cause, 500).rstrip('.')}."


def acknowledgement(verb: Verb, ack: Ack, provider: Provider, project: str) -> str | None:
    """None where the run's own report says it."""
    if ack.status != "completed":
        code = ack.error_code or ack.status
        return not_done(verb, ack.message or _CAUSES.get(code, code))
    name = one_line(project)
    if verb == "start":
        return f'▶️ Started {AGENTS[provider]} on {name}. "stop {name}" stops it.'
    is_queued = isinstance(ack.result, dict) and ack.result.get("delivered") == "queued"
    when = " once it has finished this turn" * is_queued
    return f"▶️ {AGENTS[provider]} on {name} has your message{when}." if verb == "tell" else None


def result(run: Session) -> Text:
    how = f'\nTo go on: "tell {one_line(run.project_name)}: …"' * (run.status == "completed")
    mark, state = _MARKS.get(run.status, "❔"), STATES[run.status]
    return (*news(mark, run.project_name, run.provider, state, run.result or ""), Span(how))


def news(mark: str, project: str, provider: Provider, state: str, words: str) -> Text:
    heading = Span(f"{mark} "), Span(f"{one_line(project)} · {AGENTS[provider]}", "bold")
    if not words.strip():
        return (*heading, Span(f" {state}."))
    return (*heading, Span(f" {state}: "), Span(visible(words.strip()), "code"))


def listing(runs: Sequence[Session]) -> Text:
    spans: list[Span] = []
    for run in runs:
        task = one_line(run.task_summary or "", 60)
        spans += [Span("\n"), *news("•", run.project_name, run.provider, STATES[run.status], task)]
    return (Span("\nStarted runs:"), *spans) if runs else ()
