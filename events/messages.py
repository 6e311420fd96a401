"""What the actors say to each other. None of it is stored."""

from events.actions import Action, Place
from events.base import Decision, Provider, Receipt, RemoteRoute, Value
from events.moments import Moment
from events.policy import Policy
from events.projects import Project
from events.stored import (
    Binding,
    CommandAccepted,
    CommandRefused,
    Dialog,
    Event,
    Fault,
    RunChange,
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
    smart_allowed: bool = True


class Site(Value, frozen=True):
    """Where a project is. None of its paths may reach the gateway."""

    project: Project
    root: str
    tree: str  # The working tree that holds the root.
    all_roots: tuple[str, ...]
    home: str


class _Message(Value, frozen=True, tag=True, array_like=True):
    pass


class Errand(_Message, frozen=True):
    """A message that its receiver answers with `Finished`."""

    ticket: int


# To the registry.


class Ask(_Message, frozen=True):
    asker: Asker
    action: Action
    project_dir: str  # Where the agent was started. It alone picks the project.
    cwd: str  # Chosen by the model. It only resolves relative paths.
    screen_only: bool = False  # Answered with `Screened`: nobody is asked and nothing is stored.


class RefreshProjects(Errand, frozen=True):
    pass


class RemoveProject(Errand, frozen=True):
    project_id: str


class FindSite(Errand, frozen=True):
    """By id, to start an agent there, or else by the folder that one was started in."""

    project_id: str
    folder: str


ToRegistry = Ask | RefreshProjects | RemoveProject | FindSite

# To the classifier.


class Placed(_Message, frozen=True):
    asker: Asker
    action: Action
    place: Place
    project: Project
    branch: str | None
    screen_only: bool = False


# To the ledger.


class Rated(_Message, frozen=True):
    asker: Asker
    project: Project
    branch: str | None
    verdict: Verdict
    evidence: Evidence | None
    too_large: bool = False


class Respond(Errand, frozen=True):
    command_id: str
    echo: Binding
    decision: Decision
    by: RemoteRoute
    channel: str | None = None
    message: str | None = None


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


class Due(_Message, frozen=True):
    approval_id: str
    seen: Moment  # The wall clock may step back before the ledger looks.


class ProjectsSeen(_Message, frozen=True):
    projects: tuple[Project, ...]


class SetPolicy(Errand, frozen=True):
    policy: Policy


class NoteCommand(Errand, frozen=True):
    event: CommandAccepted | CommandRefused


class NoteRun(Errand, frozen=True):
    event: RunChange


class Stop(Errand, frozen=True):
    pass


ToLedger = (
    Rated
    | Respond
    | SeenInTerminal
    | SeenRunning
    | AnswerTaken
    | WaiterLost
    | Due
    | ProjectsSeen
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


class Committed(_Message, frozen=True):
    """One batch, now on disk. The first that a follower gets holds only a snapshot."""

    events: tuple[Event, ...]
    finished: tuple[Finished, ...] = ()


ToTransport = Committed | Finished | NotTaken | Screened
