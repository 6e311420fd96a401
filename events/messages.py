"""What the actors say to each other. None of it is stored."""

from events.actions import Action, Place
from events.base import Decision, Provider, Receipt, RemoteRoute, Value
from events.inquiries import Inquiry, Selections
from events.moments import Moment
from events.options import YES_OR_NO, Options
from events.policy import Policy
from events.projects import Project
from events.records import Head
from events.standing import NO_OFFERS, Offers, Ruling, StandingRule
from events.stored import (
    Binding,
    CommandAccepted,
    CommandRefused,
    Dialog,
    Event,
    Fault,
    RunChange,
    SessionContinued,
    TerminalAnswer,
)
from events.verdict import Evidence, Verdict


class Asker(Value, frozen=True):
    """Who is waiting, and what may be done for them."""

    provider: Provider
    session_id: str
    request_id: str
    input_hash: str
    dialog: Dialog
    smart_allowed: bool = True  # If not, no rule allows it either.
    options: Options = YES_OR_NO
    has_session: bool = True  # Whether later requests can share its session.
    is_certain: bool = True  # Whether the action is what will run, and not only a description.


class Site(Value, frozen=True):
    """Where a project is. None of its paths may reach the gateway."""

    project: Project
    root: str
    tree: str  # The working tree that holds the root.
    all_roots: tuple[str, ...]
    home: str


class _Message(Value, frozen=True, tag=True, array_like=True):
    pass


class Ticketed(_Message, frozen=True):
    """A message that its receiver answers with `Finished`."""

    ticket: int


# To the registry.


class Ask(_Message, frozen=True):
    asker: Asker
    action: Action | Inquiry
    project_dir: str  # Where the agent was started. It alone picks the project.
    cwd: str  # Chosen by the model. It only resolves relative paths.
    screen_only: bool = False  # Answered with `Screened`: nobody is asked and nothing is stored.
    rules: tuple[StandingRule, ...] = ()  # Those that hold for it and are not in the file.


class RefreshProjects(Ticketed, frozen=True):
    pass


class RemoveProject(Ticketed, frozen=True):
    project_id: str


class FindSite(Ticketed, frozen=True):
    """By id, to start an agent there, or else by the folder that one was started in."""

    project_id: str
    folder: str


class EditRules(Ticketed, frozen=True):
    """With nothing to add or remove, the file is only read again."""

    add: tuple[StandingRule, ...] = ()
    remove: tuple[str, ...] = ()


ToRegistry = Ask | RefreshProjects | RemoveProject | FindSite | EditRules

# To the classifier.


class Placed(_Message, frozen=True):
    asker: Asker
    action: Action | Inquiry
    place: Place
    project: Project
    branch: str | None
    screen_only: bool = False
    rules: tuple[StandingRule, ...] = ()


class RulesSeen(_Message, frozen=True):
    """All that the file holds. The ledger is sent them too, with their secrets masked."""

    rules: tuple[StandingRule, ...]
    unreadable: bool = False


ToClassifier = Placed | RulesSeen

# To the ledger.


class Rated(_Message, frozen=True):
    asker: Asker
    project: Project
    branch: str | None
    verdict: Verdict
    evidence: Evidence | None
    too_large: bool = False
    ruling: Ruling | None = None
    offers: Offers = NO_OFFERS
    inquiry: Inquiry | None = None


class Respond(Ticketed, frozen=True):
    command_id: str
    echo: Binding
    decision: Decision
    by: RemoteRoute
    channel: str | None = None
    message: str | None = None
    option: str | None = None
    selections: Selections = ()


class SeenInTerminal(_Message, frozen=True):
    approval_id: str
    answer: TerminalAnswer
    sign: str


class SeenRunning(_Message, frozen=True):
    approval_id: str
    receipt: Receipt


class AnswerTaken(_Message, frozen=True):
    approval_id: str


class WaiterLost(_Message, frozen=True):
    approval_id: str
    fault: Fault = "waiter_lost"


class Disowned(_Message, frozen=True):
    approval_id: str


class HandBack(_Message, frozen=True):
    """Its terminal is to ask instead, unless it has an answer by now."""

    approval_id: str


class Due(_Message, frozen=True):
    approval_id: str
    seen: Moment  # The wall clock may step back before the ledger looks.


class ProjectsSeen(_Message, frozen=True):
    projects: tuple[Project, ...]


class DropRules(Ticketed, frozen=True):
    rule_ids: tuple[str, ...]


class SetPolicy(Ticketed, frozen=True):
    policy: Policy


class NoteCommand(Ticketed, frozen=True):
    event: CommandAccepted | CommandRefused | SessionContinued


class NoteRun(Ticketed, frozen=True):
    event: RunChange


class Stop(Ticketed, frozen=True):
    pass


ToLedger = (
    Rated
    | Respond
    | SeenInTerminal
    | SeenRunning
    | AnswerTaken
    | WaiterLost
    | Disowned
    | HandBack
    | Due
    | ProjectsSeen
    | RulesSeen
    | DropRules
    | SetPolicy
    | NoteCommand
    | NoteRun
    | Stop
)

# To the transport and the expiry timers.


class Finished(_Message, frozen=True):
    ticket: int
    error: str | None = None
    site: Site | None = None


class NotTaken(_Message, frozen=True):
    request_id: str
    unregistered: str | None = None  # The folder, if the cause is that it is in no project.


class Screened(_Message, frozen=True):
    request_id: str
    verdict: Verdict
    ruling: Ruling | None = None


class Committed(_Message, frozen=True):
    """One batch, now on disk. The first that a follower gets holds only a snapshot."""

    events: tuple[Event, ...]
    finished: tuple[Finished, ...] = ()
    head: Head | None = None  # The log's last record, after this batch.


ToTransport = Committed | Finished | NotTaken | Screened
