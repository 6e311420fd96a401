"""What every channel provides."""

from typing import NamedTuple, Protocol

from pagr.gateway.conversation.model import Inbound, Text


class Sent(NamedTuple):
    ref: str
    service_ms: int


class ChannelError(Exception):
    """Its message is shown to the owner and logged, so it never holds a token or a URL."""

    def __init__(
        self,
        problem: str,
        *,
        retry_after: float | None = None,
        maybe_sent: bool = False,
        message_rejected: bool = False,
    ) -> None:
        super().__init__(problem)
        self.retry_after = retry_after
        self.maybe_sent = maybe_sent
        self.message_rejected = message_rejected  # Sending this one again cannot help.


class Channel(Protocol):
    """Every method may raise ChannelError."""

    async def send(self, person: str, text: Text) -> Sent: ...

    async def edit(self, person: str, ref: str, text: Text) -> None: ...

    async def poll(self, cursor: str | None) -> tuple[list[Inbound], str | None]:
        """Wait a while for messages after `cursor`. Returns them and the next cursor."""

    async def aclose(self) -> None: ...
