"""What the ledger makes of each message. These functions may refuse, and change nothing."""

from collections.abc import Callable
from typing import assert_never

from events import ruling
from events.book import Book
from events.inquiries import fits
from events.lifecycle import IllegalMove, advance, awaits_receipt, outcome_of, phase_of
from events.messages import (
    AnswerTaken,
    Disowned,
    DropRules,
    Due,
    HandBack,
    NoteCommand,
    NoteRun,
    ProjectsSeen,
    Rated,
    Respond,
    RulesSeen,
    SeenInTerminal,
    SeenRunning,
    SetPolicy,
    Stop,
    ToLedger,
    WaiterLost,
)
from events.moments import Moment
from events.options import find_option
from events.policy import Policy
from events.projects import Project
from events.runs import advance_run
from events.stored import (
    Abandoned,
    AnsweredInTerminal,
    Approval,
    BridgeStarted,
    BridgeStopping,
    Decided,
    DecisionRefused,
    Delivered,
    Event,
    Expired,
    Fault,
    HandedBack,
    LogRecovered,
    PolicyChanged,
    ProjectRegistered,
    ProjectRemoved,
    Ran,
    RefusalCause,
    Requested,
    RunChange,
    RunEnded,
    RunInstructed,
    RunStarted,
    Superseded,
    Unconfirmed,
)
from events.verdict import preview_hash

# Each open approval holds a connection, a timer and a place in every snapshot.
MAX_OPEN_APPROVALS = 1000
BRIDGE_DIED = "Pagr ended unexpectedly, and the agent with it."


def decide(book: Book, message: ToLedger, now: Moment, new_id: Callable[[str], str]) -> list[Event]:
    match message:
        case Rated():
            return _open(book, message, now, new_id("apr"))
        case Respond():
            return _respond(book, message, now)
        case SeenInTerminal() | AnswerTaken() | WaiterLost() | Disowned() | HandBack() | Due():
            approval = book.find(message.approval_id)
            return _follow_up(approval, message, now) if approval else []
        case SeenRunning():
            approval = book.find(message.approval_id)
            owed = approval and awaits_receipt(approval)
            return [Ran(message.approval_id, message.receipt)] if owed else []
        case ProjectsSeen():
            return _reconcile_projects(book, message.projects)
        case RulesSeen():
            return ruling.follow_file(book, message)
        case DropRules():
            return ruling.drop_rules(book, message.rule_ids)
        case SetPolicy():
            return _set_policy(book, message.policy)
        case NoteCommand():
            return [message.event]
        case NoteRun():
            return _note_run(book, message.event)
        case Stop():
            return (
                [] if book.stopping else [BridgeStopping(), *_abandon(book.pending(), "shutdown")]
            )
        case _:
            assert_never(message)


def resume(book: Book, now: Moment, version: str, policy: Policy, torn: str | None) -> list[Event]:
    """The first batch after a start. `torn` names the file holding an interrupted write."""
    events: list[Event] = [BridgeStarted(version), *_set_policy(book, policy)]
    events += (  # No agent outlives the bridge that started it.
        RunEnded(run.start.session_id, now.wall_ms, "failed", BRIDGE_DIED)
        for run in book.active_runs()
    )
    if torn:
        # The lost bytes may have held any approval's ending, so none can safely be answered.
        return [*events, LogRecovered(torn), *_abandon(book.pending(), "torn_log")]
    overdue = (request for request in book.pending() if now.reached(request.deadline))
    return [*events, *(Expired(request.approval_id) for request in overdue)]


def after_stop(book: Book, closing: bool) -> list[Event]:
    """Nothing from before a stop is allowed, not even by an allow that its agent had yet to get."""
    untaken = (
        Unconfirmed(approval_id)
        for approval_id, approval in book.open.items()
        if isinstance(approval.ending, Decided) and approval.ending.decision == "allow"
    )
    return [*[BridgeStopping()] * closing, *_abandon(book.pending(), "shutdown"), *untaken]


def _open(book: Book, rated: Rated, now: Moment, approval_id: str) -> list[Event]:
    asker, verdict = rated.asker, rated.verdict
    effect, rules = ruling.rules_behind(book, rated, now)
    offers = ruling.offers_for(book, rated, effect)
    request = Requested(
        approval_id=approval_id,
        session_id=asker.session_id,
        provider_request_id=asker.request_id,
        provider=asker.provider,
        project_id=rated.project.project_id,
        project=rated.project.display_name,
        branch=rated.branch,
        tier=verdict.tier,
        action_type=verdict.action_type,
        preview=verdict.preview,
        preview_hash=preview_hash(verdict.preview),
        input_hash=asker.input_hash,
        hints=verdict.hints,
        reasons=verdict.reasons,
        dialog=asker.dialog,
        asked_ms=now.wall_ms,
        deadline=now.after(book.policy.approval_timeout_seconds),
        evidence=rated.evidence,
        marks=verdict.marks,
        options=ruling.options_for(rated, offers),
        offers=offers,
        inquiry=rated.inquiry,
        asked_by=rules if effect == "ask" else (),
    )
    if fault := _fault_on_arrival(book, rated):
        return [request, Abandoned(approval_id, fault)]
    if effect == "ask" or rated.inquiry:
        return [request]
    if effect == "deny":
        return [request, Decided(approval_id, "deny", "rule", rules=rules)]
    is_smart = verdict.tier == "A" and book.policy.smart_approvals_tier_a
    if is_smart and ruling.may_allow_unasked(book, rated):
        return [request, Decided(approval_id, "allow", "smart")]
    if effect == "allow":
        return [request, Decided(approval_id, "allow", "rule", rules=rules)]
    if verdict.tier == "A" and asker.dialog == "held":
        return [request, HandedBack(approval_id)]
    return [request]


def _fault_on_arrival(book: Book, rated: Rated) -> Fault | None:
    if book.stopping:
        return "shutdown"
    if rated.project.project_id not in book.projects:
        return "project_removed"
    if rated.too_large:
        return "too_large"
    if len(book.open) >= MAX_OPEN_APPROVALS:
        return "overloaded"
    return None


def _respond(book: Book, reply: Respond, now: Moment) -> list[Event]:
    approval_id = reply.echo.approval_id
    approval = book.find(approval_id)
    cause = _refusal(approval, reply, book.policy, now) if approval else "unknown_approval"
    if cause is None:
        request = book.open[approval_id].request
        rules = ruling.rules_chosen(book, request, reply.option, now)
        return [
            Decided(
                approval_id,
                reply.decision,
                reply.by,
                echo=reply.echo,
                command_id=reply.command_id,
                channel=reply.channel,
                message=reply.message,
                option=reply.option,
                rules=rules,
                selections=reply.selections,
            ),
            *ruling.add_rules(book, rules),
        ]
    refused = DecisionRefused(approval_id, cause, reply.decision, reply.command_id)
    return [Expired(approval_id), refused] if approval and _overdue(approval, now) else [refused]


def _refusal(
    approval: Approval, reply: Respond, policy: Policy, now: Moment
) -> RefusalCause | None:
    request, echo = approval.request, reply.echo
    if echo.session_id != request.session_id:
        return "wrong_session"
    if echo.provider_request_id != request.provider_request_id:
        return "wrong_request"
    if echo.preview_hash != request.preview_hash:
        return "wrong_preview"
    if isinstance(approval.ending, Expired) or _overdue(approval, now):
        return "late"
    if approval.ending is not None:
        return "already_settled"
    chosen = find_option(request.options, reply.option or reply.decision)
    if chosen is None or chosen.decision != reply.decision:
        return "not_offered"
    if not fits(reply.selections, request.inquiry):
        return "not_offered"
    high_risk_allow = request.tier == "C" and reply.decision == "allow"
    if high_risk_allow and not policy.high_risk_by_text and reply.by != "step_up":
        return "needs_step_up"
    return None


def _overdue(approval: Approval, now: Moment) -> bool:
    return approval.ending is None and now.reached(approval.request.deadline)


def _follow_up(
    approval: Approval,
    message: SeenInTerminal | AnswerTaken | WaiterLost | Disowned | HandBack | Due,
    now: Moment,
) -> list[Event]:
    approval_id, phase = message.approval_id, phase_of(approval)
    match message:
        case SeenInTerminal():
            return _note_terminal(approval, message, now)
        case Due() if _overdue(approval, message.seen):
            return [Expired(approval_id)]
        case AnswerTaken() if phase == "settled":
            return [Delivered(approval_id)]
        case WaiterLost(fault="refused_with_another") if phase == "settled":
            return [Unconfirmed(approval_id, message.fault)]
        case WaiterLost() if phase == "settled":
            return [Unconfirmed(approval_id)]
        case WaiterLost() if phase == "pending":
            return _unheard(approval, Abandoned(approval_id, message.fault))
        case Disowned() if phase == "pending":
            return [HandedBack(approval_id, disowned=True)]
        case HandBack() if phase == "pending":
            return [HandedBack(approval_id)]
    return []


def _unheard(approval: Approval, ending: Expired | Abandoned) -> list[Event]:
    """An ending that no agent is left to hear of."""
    has_an_answer = phase_of(advance(approval, ending)) == "settled"
    return [ending, *[Unconfirmed(ending.approval_id)] * has_an_answer]


def _note_terminal(approval: Approval, seen: SeenInTerminal, now: Moment) -> list[Event]:
    approval_id, phase = seen.approval_id, phase_of(approval)
    vague = seen.answer == "unknown"
    if vague and _overdue(approval, now):
        # After a long sleep the hook's own deadline can fire first, and it leaves with a deny.
        return _unheard(approval, Expired(approval_id))
    if vague and approval.request.dialog == "none":  # No terminal could have answered.
        return _follow_up(approval, WaiterLost(approval_id, "asker_left"), now)
    if phase == "pending":
        return [AnsweredInTerminal(approval_id, seen.answer, seen.sign)]
    if vague and phase == "settled" and not isinstance(approval.ending, Decided):
        return [Unconfirmed(approval_id)]
    known = ("allowed" if seen.answer == "allow" else "denied", "terminal")
    if phase == "closed" and (vague or outcome_of(approval) == known):
        return []
    return [Superseded(approval_id, seen.answer, seen.sign)]


def _reconcile_projects(book: Book, projects: tuple[Project, ...]) -> list[Event]:
    current = {project.project_id for project in projects}
    orphans = [request for request in book.pending() if request.project_id not in current]
    return [
        *(ProjectRegistered(new) for new in projects if book.projects.get(new.project_id) != new),
        *(ProjectRemoved(known) for known in book.projects if known not in current),
        *_abandon(orphans, "project_removed"),
    ]


def _note_run(book: Book, event: RunChange) -> list[Event]:
    try:
        run = advance_run(book.runs.get(event.session_id), event)
    except IllegalMove:
        return []
    is_welcome = not book.stopping and run.start.project_id in book.projects
    return [event] if is_welcome or not isinstance(event, RunStarted | RunInstructed) else []


def _set_policy(book: Book, policy: Policy) -> list[Event]:
    return [] if policy == book.policy else [PolicyChanged(policy)]


def _abandon(requests: list[Requested], fault: Fault) -> list[Event]:
    return [Abandoned(request.approval_id, fault) for request in requests]
