"""Events, from bridge to gateway. Fields after a blank line are our own."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from events.base import (
    ActionType,
    ApprovalId,
    CommandId,
    DecidedBy,
    DeviceId,
    Outcome,
    ProjectId,
    Provider,
    Receipt,
    SessionId,
    Sha256,
    Tier,
    Value,
)
from events.inquiries import Inquiry, Selections
from events.moments import from_iso
from events.options import YES_OR_NO, Options
from events.policy import Policy
from events.projects import MAX_NAME_LENGTH, Project
from events.standing import NO_OFFERS, Effect, Offers, RuleId
from events.verdict import MAX_PREVIEW_UNITS, Hints, Marks, Reason
from events.wire.heads import ReportedHead

Delivery = Literal["waiting", "confirmed", "unconfirmed"]
AckStatus = Literal["accepted", "rejected", "completed", "failed", "duplicate"]
ErrorCode = Literal[
    "bad_signature",
    "expired",
    "replayed",
    "wrong_device",
    "unknown_project",
    "unknown_session",
    "unknown_approval",
    "capability_unsupported",
    "provider_error",
    "invalid_payload",
]
SessionStatus = Literal[
    "idle",
    "starting",
    "working",
    "waiting_for_user",
    "waiting_for_approval",
    "completed",
    "failed",
    "stopped",
    "offline",
    "unknown",
]
SessionEventKind = Literal[
    "started",
    "progress",
    "agent_message",
    "needs_input",
    "completed",
    "failed",
    "stopped",
    "queued_followup",
    "followup_delivered",
]

MAX_ADDED_AGENTS = 20
MAX_TASK_UNITS = 500
MAX_SUMMARY_UNITS = 2000
MAX_LISTED_RULES = 200


class _Payload(Value, frozen=True, omit_defaults=True):
    pass


class Session(_Payload, frozen=True):
    """A run that the gateway started. Each instruction given to an idle one begins a turn."""

    session_id: SessionId
    project_id: ProjectId
    provider: Provider
    status: SessionStatus
    started_at: str
    updated_at: str
    active_turn: bool = False
    display_name: Annotated[str, Meta(max_length=120)] | None = None
    task_summary: Annotated[str, Meta(max_length=MAX_TASK_UNITS)] | None = None
    ended_at: str | None = None

    project_name: Annotated[str, Meta(max_length=MAX_NAME_LENGTH)] = ""
    turn: Annotated[int, Meta(ge=0, lt=1 << 31)] = 0  # Counts from 1.
    # Once a turn has ended: the agent's closing message, or why it failed.
    result: Annotated[str, Meta(max_length=MAX_SUMMARY_UNITS)] | None = None
    copy_of: SessionId | None = None  # The terminal session that it goes on from.
    conversation: Annotated[str, Meta(max_length=200)] | None = None  # A copy's, to resume it by.


class SessionEvent(_Payload, frozen=True):
    """News that is not repeated: a started run's `progress`, or a terminal run's `completed`."""

    session_id: SessionId
    project_id: ProjectId
    provider: Provider
    kind: SessionEventKind
    summary: Annotated[str, Meta(max_length=MAX_SUMMARY_UNITS)]
    at: str


class Hello(_Payload, frozen=True):
    bridge_version: str
    protocol_version: Literal[1]
    platform: str
    agents: tuple[Any, ...]
    projects: tuple[Project, ...]
    sessions: tuple[Session, ...]

    pending_approvals: tuple[ApprovalId, ...]
    policy: Policy | None = None  # Absent when `policy.json` cannot be read.
    understands: tuple[str, ...] = ()
    added_agents: Annotated[tuple[Provider, ...], Meta(max_length=MAX_ADDED_AGENTS)] = ()


class Heartbeat(_Payload, frozen=True):
    active_sessions: int


class Ack(_Payload, frozen=True):
    command_id: CommandId
    status: AckStatus
    error_code: ErrorCode | None = None
    message: Annotated[str, Meta(max_length=500)] | None = None
    result: Any = None


class ProjectGone(_Payload, frozen=True):
    project_id: ProjectId


class ListedRule(_Payload, frozen=True):
    rule_id: RuleId
    effect: Effect
    pattern: Annotated[str, Meta(max_length=300)]  # With its secrets and roots hidden.
    project_id: ProjectId | None = None
    for_session: bool = False
    uses: Annotated[int, Meta(ge=0, lt=1 << 53)] = 0
    is_unsaved: bool = False  # It is not in the file, and ends within twelve hours.


class RuleList(_Payload, frozen=True):
    """The newest of a machine's rules, oldest first."""

    rules: Annotated[tuple[ListedRule, ...], Meta(max_length=MAX_LISTED_RULES)]
    total: Annotated[int, Meta(ge=0, lt=1 << 31)]
    unreadable: bool = False  # The file is, so nothing is allowed automatically.


STOPPED = "stopped"
DISK_FULL = "disk_full"


class MachineState(_Payload, frozen=True):
    working: bool
    # Why the bridge is about to exit. Open-ended, so that a later bridge can name a new cause.
    leaving: Annotated[str, Meta(max_length=40)] | None = None


class Prompt(_Payload, frozen=True):
    approval_id: ApprovalId
    session_id: SessionId
    project_id: ProjectId
    provider: Provider
    provider_request_id: Annotated[str, Meta(min_length=1, max_length=200)]
    action_type: ActionType
    preview: Annotated[str, Meta(max_length=MAX_PREVIEW_UNITS)]
    preview_hash: Sha256
    hints: Hints
    expires_at: str

    tier: Tier
    reasons: tuple[Reason, ...]
    project_name: Annotated[str, Meta(max_length=MAX_NAME_LENGTH)]
    requested_at: str
    dialog_open: bool
    branch: str | None = None
    marks: Marks = ()
    options: Options = YES_OR_NO
    offers: Offers = NO_OFFERS
    asked_by: tuple[ListedRule, ...] = ()  # With one, even Tier A is texted.
    inquiry: Inquiry | None = None  # It comes again, with its words, if consent is given later.

    def __post_init__(self) -> None:
        from_iso(self.requested_at)
        from_iso(self.expires_at)


class Resolution(_Payload, frozen=True):
    approval_id: ApprovalId
    resolution: Outcome

    decided_by: DecidedBy
    request: Prompt  # For a gateway that never saw it pending.
    # Whether the agent took Pagr's answer. Absent when the terminal's stood.
    delivery: Delivery | None = None
    receipt: Receipt | None = None
    # Why nobody's answer ended it. Open-ended, so that a later bridge can name a new cause.
    cause: Annotated[str, Meta(max_length=40)] | None = None
    rules: tuple[ListedRule, ...] = ()  # Those that decided it, or that its answer added.
    selections: Selections = ()


class _Report(Value, frozen=True, tag_field="type", omit_defaults=True, kw_only=True):
    version: Literal[1]
    event_id: Annotated[str, Meta(min_length=8, max_length=64)]
    device_id: DeviceId
    at: str
    in_reply_to: CommandId | None = None

    head: ReportedHead | None = None

    def __post_init__(self) -> None:
        from_iso(self.at)


class DeviceHello(_Report, frozen=True, tag="device.hello"):
    payload: Hello


class DeviceHeartbeat(_Report, frozen=True, tag="device.heartbeat"):
    payload: Heartbeat


class CommandAck(_Report, frozen=True, tag="command.ack"):
    payload: Ack


class ProjectAnnounced(_Report, frozen=True, tag="project.registered"):
    payload: Project


class ProjectWithdrawn(_Report, frozen=True, tag="project.removed"):
    payload: ProjectGone


class ApprovalRequested(_Report, frozen=True, tag="approval.requested"):
    payload: Prompt


class ApprovalResolved(_Report, frozen=True, tag="approval.resolved_locally"):
    payload: Resolution


class SessionUpdated(_Report, frozen=True, tag="session.updated"):
    payload: Session


class SessionNews(_Report, frozen=True, tag="session.event"):
    payload: SessionEvent


class RulesListed(_Report, frozen=True, tag="rules.listed"):
    payload: RuleList


class DeviceState(_Report, frozen=True, tag="device.state"):
    payload: MachineState


Report = (
    DeviceHello
    | DeviceHeartbeat
    | CommandAck
    | ProjectAnnounced
    | ProjectWithdrawn
    | ApprovalRequested
    | ApprovalResolved
    | SessionUpdated
    | SessionNews
    | RulesListed
    | DeviceState
)
Payload = (
    Hello
    | Heartbeat
    | Ack
    | Project
    | ProjectGone
    | Prompt
    | Resolution
    | Session
    | SessionEvent
    | RuleList
    | MachineState
)

_REPORTS: dict[type[Payload], Any] = {
    Hello: DeviceHello,
    Heartbeat: DeviceHeartbeat,
    Ack: CommandAck,
    Project: ProjectAnnounced,
    ProjectGone: ProjectWithdrawn,
    Prompt: ApprovalRequested,
    Resolution: ApprovalResolved,
    Session: SessionUpdated,
    SessionEvent: SessionNews,
    RuleList: RulesListed,
    MachineState: DeviceState,
}


def report(
    payload: Payload, event_id: str, device_id: str, at: str, head: ReportedHead | None = None
) -> Report:
    made: Report = _REPORTS[type(payload)](
        payload,
        version=1,
        event_id=event_id,
        device_id=device_id,
        at=at,
        in_reply_to=payload.command_id if isinstance(payload, Ack) else None,
        head=head,
    )
    return made
