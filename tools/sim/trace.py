"""What happened in one run, as seen from outside Pagr. The checks judge this and nothing else."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

ROOT = "/srv/private-root"
SECRET = "ghp_" + "s3cr3tS3CR3T" * 3

Files = dict[str, bytes]
Decision = Literal["allow", "deny"]


class Instant(NamedTuple):
    tick: int  # Orders what happens at one time.
    seconds: float  # True time, which counts sleep and never steps.


class Output(NamedTuple):
    """What a bridge wrote for a hook to print. No decision means that it printed nothing."""

    at: Instant
    bridge: int  # Which start of the bridge.
    decision: Decision | None
    message: str
    durable: Files


class Intent(NamedTuple):
    """An answer that the person or the gateway meant for this call, rightly bound."""

    at: Instant
    decision: Decision
    reauthenticated: bool = False


@dataclass(eq=False)
class Call:
    number: int
    command: str
    tier: str
    project: str
    session: str
    nonce: str
    dialog: Literal["open", "held", "none"]
    asked: Instant
    impostor: bool = False  # It borrows another call's nonce.
    must_be_allowed: bool = False
    held_by: list[int] = field(default_factory=list)
    due: float = float("inf")
    outputs: list[Output] = field(default_factory=list)
    intents: list[Intent] = field(default_factory=list)
    ended: Instant | None = None
    ending: Literal["printed", "gave_up", "no_reply", "no_bridge", "killed"] | None = None
    terminal: Decision | None = None
    terminal_seen: tuple[int, Instant] | None = None  # By which bridge, and when.


@dataclass
class Setting:
    at: Instant
    smart: bool
    timeout: int
    high_risk_by_text: bool
    confirmed: Instant | None = None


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
    is_prompt: bool
    acknowledged: bool = False  # The gateway learnt that it was sent.


@dataclass
class Trace:
    calls: list[Call] = field(default_factory=list)
    settings: list[Setting] = field(default_factory=list)
    removed: dict[str, Instant] = field(default_factory=dict)
    # Spans of true time in which the bridge was not running, or its clock jumped.
    upsets: list[tuple[float, float]] = field(default_factory=list)
    writes: list[Write] = field(default_factory=list)
    frames: list[str] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    crashes: list[BaseException] = field(default_factory=list)  # Those that nobody injected.
    log: Files = field(default_factory=dict)
