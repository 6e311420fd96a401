"""What the gateway's parts share."""

from actors.ports import Clock, Entropy
from actors.wakeup import Wakeup
from pagr.gateway.conversation.model import Text
from pagr.gateway.store.database import Store

_REMEMBERED_REFUSALS = 100


class Context:
    """The database is the only state that matters. Wake-ups just say where to look again."""

    def __init__(self, store: Store, clock: Clock, entropy: Entropy, port: int = 0) -> None:
        self.store = store
        self.entropy = entropy
        self.port = port
        self.requests_changed = Wakeup()
        self.outbox_changed = Wakeup()
        self.devices_changed = Wakeup()
        # The connected devices, each with the wake-up that has its commands sent.
        self.online: dict[str, Wakeup] = {}
        self.refusals: dict[str, str] = {}  # Why a bridge would not take an answer or order.
        self._clock = clock
        self._boot_ms = store.owner.boot_ms(clock.now())

    def tell(self, channel: str, text: Text, session_id: str | None = None) -> None:
        self.store.notes.add(channel, text, self.now_ms(), session_id)
        self.outbox_changed.notify()

    def note_refusal(self, subject: str, cause: str) -> None:
        self.refusals[subject] = cause
        if len(self.refusals) > _REMEMBERED_REFUSALS:
            del self.refusals[next(iter(self.refusals))]

    def link_base(self) -> str:
        """Where links point. A passkey is bound to a name, and an address is not one."""
        host = "localhost" if self.store.credentials.passkeys("localhost") else "127.0.0.1"
        return self.store.owner.settings().public_url or f"http://{host}:{self.port}"

    def now_ms(self) -> int:
        """Time that counts sleep and never steps, since a step could misplace a reply."""
        return self._boot_ms + self._clock.now().uptime_ms

    def wall_ms(self) -> int:
        """For times that another process reads or wrote."""
        return self._clock.now().wall_ms
