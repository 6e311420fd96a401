"""The events in the log. Tags and fields are a stored format: add, but never rename or remove."""

from typing import Literal

from events.base import ActionType, Agent, Decision, Provider, Receipt, RemoteRoute, Tier, Value
from events.inquiries import Inquiry, Selections
from events.moments import Moment
from events.options import YES_OR_NO, Options
from events.policy import Policy
from events.projects import Project
from events.standing import NO_OFFERS, Offers, StandingRule
from events.verdict import Evidence, Hints, Marks, Reason

FORMAT_VERSION = 1

# Whether the terminal shows its own prompt: now, only once Pagr lets go, or never.
Dialog = Literal["open", "held", "none"]
TerminalAnswer = Literal["allow", "deny", "unknown"]
Fault = Literal[
    "shutdown",
    "project_removed",
    "waiter_lost",
    "torn_log",
    "overloaded",
    "too_large",
    "run_ended",
    "asker_left",
    "refused_with_another",
]
RunStatus = Literal["completed", "failed", "stopped"]
RefusalCause = Literal[
    "unknown_approval",
    "wrong_session",
    "wrong_request",
    "wrong_preview",
    "already_settled",
    "late",
    "needs_step_up",
    "not_offered",
]


class Binding(Value, frozen=True):
    """The four things that a decision must echo."""

    approval_id: str
    session_id: str
    provider_request_id: str
    preview_hash: str


class _Event(Value, frozen=True, tag_field="type", omit_defaults=True):
    pass


class ApprovalEvent(_Event, frozen=True):
    approval_id: str


class Requested(ApprovalEvent, frozen=True, tag="approval.requested"):
    session_id: str
    provider_request_id: str
    provider: Provider
    project_id: str
    project: str
    tier: Tier
    action_type: ActionType
    preview: str
    preview_hash: str
    input_hash: str  # Keyed, and over the whole input: the preview may be cut or masked.
    hints: Hints
    reasons: tuple[Reason, ...]
    dialog: Dialog
    asked_ms: int
    deadline: Moment
    branch: str | None = None
    evidence: Evidence | None = None
    marks: Marks = ()
    options: Options = YES_OR_NO
    offers: Offers = NO_OFFERS
    asked_by: tuple[StandingRule, ...] = ()  # The person's rules that say to ask.
    inquiry: Inquiry | None = None  # Masked. With one, it is a question or a plan, and no action.

    @property
    def binding(self) -> Binding:
        return Binding(
            self.approval_id, self.session_id, self.provider_request_id, self.preview_hash
        )


class Decided(ApprovalEvent, frozen=True, tag="approval.decided"):
    decision: Decision
    by: RemoteRoute | Literal["smart", "rule"]
    echo: Binding | None = None
    command_id: str | None = None
    channel: str | None = None
    message: str | None = None
    option: str | None = None  # Left out for the option that is named as its decision.
    rules: tuple[StandingRule, ...] = ()  # Those that decided it, or that its option added.
    selections: Selections = ()


class Expired(ApprovalEvent, frozen=True, tag="approval.expired"):
    pass


class Abandoned(ApprovalEvent, frozen=True, tag="approval.abandoned"):
    """A fault ended it. An agent that still waits is told deny."""

    fault: Fault


class AnsweredInTerminal(ApprovalEvent, frozen=True, tag="approval.answered_in_terminal"):
    answer: TerminalAnswer
    sign: str  # How Pagr could tell.


class HandedBack(ApprovalEvent, frozen=True, tag="approval.handed_back"):
    """Nobody could have seen it while Pagr held it, so the terminal asks instead."""

    disowned: bool = False  # Because the gateway no longer accepts this machine.


class Delivered(ApprovalEvent, frozen=True, tag="approval.delivered"):
    pass


class Unconfirmed(ApprovalEvent, frozen=True, tag="approval.unconfirmed"):
    """The agent never confirmed that it got the answer."""

    fault: Fault | None = None  # Why the answer cannot have counted, where that is known.


class Superseded(ApprovalEvent, frozen=True, tag="approval.superseded"):
    """News that came after the ending: this is the terminal's answer, and it stood."""

    answer: TerminalAnswer
    sign: str


class Ran(ApprovalEvent, frozen=True, tag="approval.ran"):
    receipt: Receipt


class DecisionRefused(_Event, frozen=True, tag="decision.refused"):
    approval_id: str
    cause: RefusalCause
    decision: Decision
    command_id: str


class CommandAccepted(_Event, frozen=True, tag="command.accepted"):
    """Remembered until `keep_until_ms`, so that a restart does not make it replayable."""

    command_id: str
    command: str
    nonce: str
    keep_until_ms: int


class CommandRefused(_Event, frozen=True, tag="command.refused"):
    cause: str
    command_id: str | None = None


class PolicyChanged(_Event, frozen=True, tag="policy.changed"):
    policy: Policy


class ProjectRegistered(_Event, frozen=True, tag="project.registered"):
    project: Project


class ProjectRemoved(_Event, frozen=True, tag="project.removed"):
    project_id: str


class RulesChanged(_Event, frozen=True, tag="rules.changed"):
    """A rule that is added again replaces the one with its id. Patterns are masked."""

    added: tuple[StandingRule, ...] = ()
    removed: tuple[str, ...] = ()
    unreadable: bool = False  # Whether the rules file is, from here on.


class BridgeStarted(_Event, frozen=True, tag="bridge.started"):
    version: str


class BridgeStopping(_Event, frozen=True, tag="bridge.stopping"):
    pass


class LogRecovered(_Event, frozen=True, tag="log.recovered"):
    set_aside: str  # The file that holds the bytes of the interrupted write.


class SessionContinued(_Event, frozen=True, tag="session.continued"):
    """A message for a terminal session's own thread, on disk before it is sent. It is masked."""

    session_id: str
    provider: Agent
    project_id: str
    instruction: str


class RunEvent(_Event, frozen=True):
    session_id: str
    at_ms: int


class RunStarted(RunEvent, frozen=True, tag="run.started"):
    """On disk before any process exists. Like all words in these events, it is masked and cut."""

    provider: Agent
    project_id: str
    project: str
    instruction: str
    read_only: bool = False
    display_name: str | None = None
    copy_of: str | None = None  # The terminal session whose conversation it goes on from.
    folder: str | None = None  # Where that session ran. Like evidence, it stays on the machine.


class RunOpened(RunEvent, frozen=True, tag="run.opened"):
    conversation: str  # The agent's own id, by which a later turn resumes it.


class RunInstructed(RunEvent, frozen=True, tag="run.instructed"):
    turn: int
    instruction: str
    order: str  # From the command's idempotency key, so that a resend is known after a restart.


class RunEnded(RunEvent, frozen=True, tag="run.ended"):
    """The end of a turn. A later instruction begins another."""

    status: RunStatus
    result: str  # The closing message, or the cause.


RunChange = RunStarted | RunOpened | RunInstructed | RunEnded


class Run(Value, frozen=True, omit_defaults=True):
    """Where a started run stands."""

    start: RunStarted
    turn: int
    task: str  # The instruction that began this turn.
    updated_ms: int
    opened: bool = False
    conversation: str | None = None
    orders: tuple[str, ...] = ()
    ending: RunEnded | None = None


Ending = Decided | Expired | Abandoned | AnsweredInTerminal | HandedBack


class Approval(Value, frozen=True, omit_defaults=True):
    """All that has happened to one request."""

    request: Requested
    ending: Ending | None = None
    delivery: Delivered | Unconfirmed | None = None
    superseded: Superseded | None = None
    ran: Ran | None = None


class Snapshot(_Event, frozen=True, tag="log.segment"):
    """Opens each segment with the state so far, so that start-up reads one segment only."""

    format: int
    policy: Policy
    projects: tuple[Project, ...]
    approvals: tuple[Approval, ...]
    commands: tuple[CommandAccepted, ...]
    runs: tuple[Run, ...] = ()
    rules: tuple[StandingRule, ...] = ()
    rule_uses: tuple[tuple[str, int], ...] = ()
    rules_unreadable: bool = False


Event = (
    Requested
    | Ending
    | Delivered
    | Unconfirmed
    | Superseded
    | Ran
    | DecisionRefused
    | CommandAccepted
    | CommandRefused
    | PolicyChanged
    | ProjectRegistered
    | ProjectRemoved
    | RulesChanged
    | BridgeStarted
    | BridgeStopping
    | LogRecovered
    | SessionContinued
    | RunChange
    | Snapshot
)


def tag_of(event: Event | ApprovalEvent | RunEvent) -> str:
    return str(event.__struct_config__.tag)
