"""What Pagr says about runs."""

import re
from collections.abc import Sequence

from events.base import Provider
from events.text import one_line, visible
from events.wire.reports import Ack, Session, SessionStatus
from pagr.agents.known import startable, title_of
from pagr.gateway.conversation.awaiting import Draft
from pagr.gateway.conversation.model import Request, Span, Text, Verb
from pagr.gateway.conversation.run_dialogue import Target, agents_for
from pagr.gateway.conversation.wording import NOTHING_DONE, plain, start_example, waiting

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
    "unknown": "can no longer be followed",
}
_UNCONFIRMED = "was asked for, and its machine has not yet confirmed that"
_PLAIN_ID = re.compile(r"\w[\w-]*")  # The person may paste it into a shell.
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
    f"{NOTHING_DONE} That question is dropped, and nothing was started or approved."
    " If a request is waiting, you can answer it now."
)
TOO_OLD = plain(f"{NOTHING_DONE} That message took over five minutes to reach Pagr.")
NOT_BY_SMS = plain(
    f"{NOTHING_DONE} An SMS cannot start or instruct an agent, since its sender can be forged."
    " To allow it: pagr settings set sms-starts-agents on"
)
NO_PROJECTS = plain(
    f"{NOTHING_DONE} No project is registered. In a repository, run: pagr project add"
)
NOT_STARTED_HERE = plain('Pagr no longer knows that session. Try "tell PROJECT: …".')
ALREADY_ENDED = plain(f"{NOTHING_DONE} That turn has already ended.")
_NONE_TO_DENY = f"{NOTHING_DONE} No request was waiting in this chat."
WHICH_TO_STOP = plain(f"{_NONE_TO_DENY} You can stop a run. ")
DECLINED = plain(f"{NOTHING_DONE} The run was not stopped.")


def no_runs() -> Text:
    return plain(f"{NOTHING_DONE} No started run matches. To start one: {start_example()}.")


def offer(run: Session) -> Text:
    what = f"{title_of(run.provider)} on {one_line(run.project_name)}"
    return plain(f"{_NONE_TO_DENY} Stop {what}? Reply yes or no.")


def run_or_request(run: Session, pending: Sequence[Request]) -> Text:
    opening = (
        f"{NOTHING_DONE} A request came after Pagr offered to stop the run, so that could mean"
        f' either. Send "stop {one_line(run.project_name)}" to stop it, or "never mind".'
    )
    if not pending:
        return plain(opening)
    how = f' To answer a request, add its number: "deny {pending[0].code}".\n'
    return (Span(opening + how), *waiting(pending))


def question(draft: Draft, targets: Sequence[Target]) -> Text:
    known = {target.key: target for target in targets}
    if draft.missing == "agent":
        *others, last = agents_for(targets)
        return plain(f"Which agent? Reply {', '.join(others)} or {last}.")
    if draft.missing == "instruction":
        name = one_line(known[draft.target or ""].project.display_name)
        return plain(f'What should it do in {name}? Send the instruction, or "never mind".')
    if draft.is_guess and draft.choices[0] in known:
        typed, meant = one_line(draft.unknown_name), describe_target(known[draft.choices[0]])
        return plain(f'No project is called "{typed}". Is it {meant}? Reply yes or no.')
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
        return not_done(verb, cause_of(ack))
    name = one_line(project)
    if verb == "start":
        return f'▶️ Started {title_of(provider)} on {name}. "stop {name}" stops it.'
    is_queued = isinstance(ack.result, dict) and ack.result.get("delivered") == "queued"
    when = " once it has finished this turn" * is_queued
    return f"▶️ {title_of(provider)} on {name} has your message{when}." if verb == "tell" else None


def cause_of(ack: Ack) -> str:
    code = ack.error_code or ack.status
    return ack.message or _CAUSES.get(code, code)


def told_in_terminal(provider: Provider, project: str) -> str:
    return f"▶️ {title_of(provider)} on {one_line(project)} has your message, in its terminal."


def goes_on_as_copy(run: Session) -> str:
    name = one_line(run.project_name)
    return (
        f"▶️ {title_of(run.provider)} on {name} goes on as a copy, so its terminal will not show"
        f' this. "stop {name}" stops it, and its closing message says how to resume it at the desk.'
    )


HOW_TO_REPLY = plain('Words for an agent must quote its message, or follow "tell PROJECT:".\n')


def how_to_go_on(project: str) -> Text:
    return (Span(f'\nTo go on: "tell {one_line(project)}: …"', needs_typing=True),)


def how_to_start_anew(project: str, agent: str) -> Text:
    how = f'"start {agent} on {one_line(project)}: …"'
    return (Span(f"\nIt cannot be carried on from here. For a new run: {how}", needs_typing=True),)


def result(run: Session) -> Text:
    mark, state = _MARKS.get(run.status, "❔"), STATES[run.status]
    how = how_to_go_on(run.project_name) if run.status == "completed" else ()
    return (*news(mark, run.project_name, run.provider, state, run.result or ""), *how, *_desk(run))


def _desk(run: Session) -> Text:
    forms = (spec.resume_command for spec in startable() if spec.name == run.provider)
    form, conversation = next(forms, None), run.conversation or ""
    if not (form and run.copy_of and _PLAIN_ID.fullmatch(conversation)):
        return ()
    opening = Span("\nThis was a copy. To resume it at the desk, in that session's folder: ")
    return opening, Span(form.format(conversation), "code")


def news(mark: str, project: str, provider: Provider, state: str, words: str) -> Text:
    heading = Span(f"{mark} "), Span(f"{one_line(project)} · {title_of(provider)}", "bold")
    if not words.strip():
        return (*heading, Span(f" {state}."))
    return (*heading, Span(f" {state}: "), Span(visible(words.strip()), "code"))


def listing(runs: Sequence[Session]) -> Text:
    spans: list[Span] = []
    for run in runs:
        task = one_line(run.task_summary or "", 60)
        is_unconfirmed = run.turn == 0 and run.status in ("starting", "offline")
        state = _UNCONFIRMED if is_unconfirmed else STATES[run.status]
        spans += [Span("\n"), *news("•", run.project_name, run.provider, state, task)]
    return (Span("\nStarted runs:"), *spans) if runs else ()
