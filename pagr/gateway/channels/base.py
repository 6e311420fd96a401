"""What every channel provides. Splitting, pacing, retrying and binding are done for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

from pagr.gateway.conversation.model import Inbound, Request, Text

if TYPE_CHECKING:
    import trio

    from pagr.gateway.store.database import Store

# All that a channel needs, with the two types that it shares with the conversation.
__all__ = [
    "Button",
    "Channel",
    "ChannelError",
    "Heard",
    "Host",
    "Inbound",
    "Outgoing",
    "Sent",
    "Text",
    "Traits",
]


class Button(NamedTuple):
    label: str
    token: str  # At most 64 ASCII bytes. A press comes back as `Inbound.button`.


class Outgoing(NamedTuple):
    """One message that fits."""

    text: Text
    key: str  # The same on every try: up to 48 letters, digits, "_" and "-".
    buttons: tuple[Button, ...] = ()
    urgent: bool = False
    life_seconds: int = 3600  # After this it is not worth delivering.
    request: Request | None = None  # If it is a prompt, for a channel that lays one out itself.


class Sent(NamedTuple):
    ref: str  # Without spaces.
    service_ms: int


class Heard(NamedTuple):
    messages: Sequence[Inbound]  # Oldest first. Repeats do no harm.
    cursor: str | None
    undelivered: Sequence[str] = ()  # The refs of messages that were accepted, and then failed.
    sending_problem: str | None = None  # Shown until a send succeeds.


@dataclass(frozen=True)
class Traits:
    size: Callable[[str], int]
    max_size: int
    seconds_per_message: float
    burst: int = 1
    has_styles: bool = False
    has_buttons: bool = False
    takes_typed_replies: bool = True
    can_edit: bool = False
    edits_count_as_messages: bool = False
    sender_can_be_forged: bool = False
    max_buttons: int | None = None  # A request lists the options that matter most first.
    seconds_per_edit: float | None = None  # If edits have a limit of their own that differs.


class ChannelError(Exception):
    """Its message is shown to the owner and logged, so it never holds a token or a URL."""

    def __init__(
        self,
        problem: str,
        *,
        retry_after: float | None = None,
        maybe_sent: bool = False,
        message_rejected: bool = False,
        lasting: bool = False,
        opted_out: bool = False,
        unreachable: bool = False,
        contested: bool = False,
    ) -> None:
        super().__init__(problem)
        self.retry_after = retry_after
        self.maybe_sent = maybe_sent
        self.message_rejected = message_rejected  # Sending this one again cannot help.
        self.lasting = lasting  # The owner must mend it, so it is shown until a send succeeds.
        self.opted_out = opted_out  # Nothing more is sent until the person opts in.
        self.unreachable = unreachable  # The service gave no answer, so the token is not at fault.
        self.contested = contested  # Another program is taking this channel's messages.


class Host(Protocol):
    """The gateway, for a channel that keeps more than its configuration."""

    @property
    def store(self) -> "Store": ...

    def now_ms(self) -> int: ...

    def wall_ms(self) -> int: ...

    def link_base(self) -> str:
        """How each link of Pagr's own begins."""


class Channel:
    """Every method may raise ChannelError."""

    traits: Traits

    def attach(self, host: Host) -> None:
        """A gateway calls this before all else."""

    def use_nursery(self, nursery: "trio.Nursery") -> None:
        """Before the first poll: where to run what must go on between polls, and never raises."""

    def standing_problem(self) -> str | None:
        """What the owner must know of, though sends may succeed. It never raises."""
        return None

    async def send(self, person: str, message: Outgoing) -> Sent:
        raise NotImplementedError

    async def poll(self, cursor: str | None) -> Heard:
        """Wait a while for what came after `cursor`."""
        raise NotImplementedError

    async def edit(self, person: str, ref: str, text: Text) -> None:
        """Replace a message's text, and take its buttons away. Only if `traits.can_edit`."""
        raise NotImplementedError

    async def find_sent(self, person: str, message: Outgoing, seconds: float) -> Sent | None:
        """After a send that may have worked: that message, if it went out in the last `seconds`."""
        return None

    async def acknowledge(self, messages: Sequence[Inbound]) -> None:
        """These have been acted on and stored."""

    async def aclose(self) -> None:
        pass
