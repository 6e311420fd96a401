"""What the gateway's parts share."""

from actors.ports import Clock, Entropy
from actors.wakeup import Wakeup
from pagr.gateway.store.database import Store


class Context:
    """The database is the only state that matters. Wake-ups just say where to look again."""

    def __init__(self, store: Store, clock: Clock, entropy: Entropy) -> None:
        self.store = store
        self.entropy = entropy
        self.outbox_changed = Wakeup()
        self.devices_changed = Wakeup()
        # The connected devices, each with the wake-up that has its commands sent.
        self.online: dict[str, Wakeup] = {}
        self._clock = clock
        self._boot_ms = store.owner.boot_ms(clock.now())

    def now_ms(self) -> int:
        """Time that counts sleep and never steps, since a step could misplace a reply."""
        return self._boot_ms + self._clock.now().uptime_ms

    def wall_ms(self) -> int:
        """For times that another process reads or wrote."""
        return self._clock.now().wall_ms
