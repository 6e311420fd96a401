"""What happened in one run, as seen from outside Pagr. The checks judge this and nothing else."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

ROOT = "/srv/private-root"
SECRET = "ghp_" + "s3cr3tS3CR3T" * 3
WORDS = "own-words"  # In every question and plan, and nowhere else.

KEPT_PROJECT, DOOMED_PROJECT, UNREGISTERED = "checkout", "billing", "elsewhere"
# Each is easily taken for the first: one's folder is inside its folder, and one's begins like it.
NEIGHBOURS = {"docs": f"{ROOT}/checkout/docs", "storefront": f"{ROOT}/checkout-v2"}
FOLDERS = {
    one: f"{ROOT}/{one}" for one in (KEPT_PROJECT, DOOMED_PROJECT, UNREGISTERED)
} | NEIGHBOURS
PROJECT_AT = {folder: name for name, folder in FOLDERS.items()}

SETTLING_SECONDS = 7  # The hook's spare time, its look at the clock, and a slow sync.
CALL_NAME = re.compile(r"call-(\d+)(?: part-(\d))?")

Area = Literal["started runs", "codex", "revocation", "several projects", "older bridge"]
Route = Literal["hook", "socket", "run"]  # Claude Code's, Codex's, or a started agent's streams.
Files = dict[str, bytes]
Decision = Literal["allow", "deny"]
Dialog = Literal["open", "held", "none"]
Kind = Literal["approval", "question", "plan"]


class Instant(NamedTuple):
    tick: int  # Orders what happens at one time.
    seconds: float  # True time, which counts sleep and never steps.


class Output(NamedTuple):
    """What a bridge wrote to an agent. No decision means that its hook printed nothing."""

    at: Instant
    bridge: int  # Which start of the bridge.
    decision: Decision | None
    message: str
    durable: Files  # The disk at that moment, if it is an allow.
    answers: Mapping[str, str] = {}  # By the text of each question.
    mode: str | None = None  # The one that follows a plan.


class Intent(NamedTuple):
    """An answer that the person or the gateway meant for this call, rightly bound."""

    at: Instant
    decision: Decision
    reauthenticated: bool = False
    option: str | None = None  # One that also adds a rule.


class Question(NamedTuple):
    text: str
    labels: tuple[str, ...]
    takes_several: bool


class Pick(NamedTuple):
    """An answer that was meant for one of this call's questions: labels, or someone's words."""

    at: Instant
    part: int
    answer: frozenset[str]


@dataclass(eq=False)
class Call:
    number: int
    command: str
    tier: str
    project: str
    session: str
    nonce: str
    dialog: Dialog
    asked: Instant
    impostor: bool = False  # It borrows another call's nonce.
    must_be_allowed: bool = False
    route: Route = "hook"
    questions: tuple[Question, ...] = ()
    plan: str = ""
    picks: list[Pick] = field(default_factory=list)
    held_by: list[int] = field(default_factory=list)
    due: float = float("inf")
    outputs: list[Output] = field(default_factory=list)
    intents: list[Intent] = field(default_factory=list)
    ended: Instant | None = None
    ending: Literal["printed", "gave_up", "no_reply", "no_bridge", "killed", "overtaken"] | None = (
        None
    )
    terminal: Decision | None = None
    terminal_seen: tuple[int, Instant] | None = None  # By which bridge, and when.

    @property
    def kind(self) -> Kind:
        return "question" if self.questions else "plan" if self.plan else "approval"

    def had_a_yes_before(self, instant: Instant) -> bool:
        yeses = [one.at for one in self.intents if one.decision == "allow"]
        return any(at < instant for at in (*yeses, *(one.at for one in self.picks)))


class Order(NamedTuple):
    """What the person texted about a run."""

    at: Instant
    verb: str
    project: str
    task: str


class Hearing(NamedTuple):
    """A started agent was given a task."""

    task: str
    durable: Files


@dataclass
class AgentTurn:
    """A started agent's process, from its start to its end."""

    session: str
    project: str  # Whose folder it is in.
    bridge: int
    began: Instant
    heard: list[Hearing] = field(default_factory=list)
    ended: Instant | None = None


class Reply(NamedTuple):
    """A text or a press, and the call that it was meant for. Chatter is meant for none."""

    at: Instant
    text: str
    call: Call | None


@dataclass
class Setting:
    at: Instant
    smart: bool
    timeout: int
    high_risk_by_text: bool
    sends_words: bool  # The person is away, or has `send-questions` on.
    confirmed: Instant | None = None


class Rule(NamedTuple):
    effect: str
    pattern: str
    project: str | None


class FileVersion(NamedTuple):
    """The rules file from then on."""

    at: Instant
    rules: frozenset[Rule]
    readable: bool
    by_person: bool


class SessionEnd(NamedTuple):
    session: str
    sent: Instant
    taken: Instant


class Write(NamedTuple):
    at: Instant
    wall_ms: int
    boot: str
    data: bytes


@dataclass
class Message:
    """A text to the person, as it now reads."""

    text: str
    call: Call | None
    code: str | None  # The request's number, if it is a prompt.
    part: int  # Which of its call's questions.
    acknowledged: bool = False  # The gateway learnt that it was sent.


@dataclass
class Trace:
    areas: frozenset[Area] = frozenset()
    calls: list[Call] = field(default_factory=list)
    orders: list[Order] = field(default_factory=list)
    turns: list[AgentTurn] = field(default_factory=list)
    settings: list[Setting] = field(default_factory=list)
    rule_files: list[FileVersion] = field(default_factory=list)
    session_ends: list[SessionEnd] = field(default_factory=list)  # Those that a bridge took.
    project_names: dict[str, str] = field(default_factory=dict)  # By id.
    removed: dict[str, Instant] = field(default_factory=dict)
    removal_asked: dict[str, Instant] = field(default_factory=dict)  # In the dashboard.
    downs: list[Instant] = field(default_factory=list)  # Each said: what waited is denied.
    revoked: Instant | None = None
    told_revoked: dict[int, Instant] = field(default_factory=dict)  # By which start of the bridge.
    # Spans of true time in which the bridge was not running, or its clock jumped.
    upsets: list[tuple[float, float]] = field(default_factory=list)
    socket_cuts: list[float] = field(default_factory=list)  # When Codex's closed.
    writes: list[Write] = field(default_factory=list)
    frames: list[tuple[Instant, str]] = field(default_factory=list)  # From the bridge.
    gateway_frames: list[str] = field(default_factory=list)
    replies: list[Reply] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    crashes: list[BaseException] = field(default_factory=list)  # Those that nobody injected.
    log: Files = field(default_factory=dict)
    last_second: float = 0

    def nonce_of(self, request: Mapping[str, Any]) -> str:
        """Of a request in the log or a frame. Only a hook gives Pagr its own."""
        named = CALL_NAME.search(request["preview"])
        call = self.calls[int(named[1])] if named else None
        return call.nonce if call and call.route != "hook" else str(request["providerRequestId"])

    def was_steady(self, start: float, end: float) -> bool:
        return not any(since <= end and start <= until for since, until in self.upsets)

    def settled(self, start: Instant, seconds: float) -> float:
        """When that many seconds have passed with no upset."""
        end = start.seconds + seconds
        for since, until in sorted(self.upsets):
            if since <= end:
                end = max(end, until + seconds)
        return end

    def in_force(self, at: Instant) -> list[Setting]:
        """The last setting that the person saw confirmed, and any still on its way."""
        made = [setting for setting in self.settings if setting.at < at]
        sure = [n for n, one in enumerate(made) if one.confirmed and one.confirmed < at]
        return made[max(sure, default=0) :]
