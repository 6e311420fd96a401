"""What can be seen of a run from outside Pagr."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class HookRun:
    command: str
    printed: bytes = b""
    log_bytes: int = 0  # The log's size as the hook began to print.
    harmless: bool = False  # Smart approvals may allow it.
    terminal: bool = False  # The person also answered at the terminal.
    hung: bool = False
    complaint: str = ""  # An exit code or an error output that the run did not cause.


@dataclass
class Observed:
    hooks: list[HookRun] = field(default_factory=list)
    log: bytes = b""  # Every segment, in order.
    texts: list[str] = field(default_factory=list)  # As Telegram received them.
    replies: list[tuple[str, str]] = field(default_factory=list)  # A command, and "yes" or "no".
    gateway_kills: list[int] = field(default_factory=list)  # How many texts came before each.
    downs: list[int] = field(default_factory=list)  # The log's size after each `pagr down`.
    failed_commands: list[str] = field(default_factory=list)  # Restarts, and the closing audits.
