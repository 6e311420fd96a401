"""What the gateway's parts share."""

from collections.abc import Callable
from dataclasses import dataclass, field

from actors.ports import Entropy
from actors.wakeup import Wakeup
from pagr.gateway.store.database import Store


@dataclass(frozen=True)
class Context:
    """The database is the only state that matters. Wake-ups just say where to look again."""

    store: Store
    now_ms: Callable[[], int]
    entropy: Entropy
    outbox_changed: Wakeup = field(default_factory=Wakeup)
    devices_changed: Wakeup = field(default_factory=Wakeup)
    # The connected devices, each with the wake-up that has its commands sent.
    online: dict[str, Wakeup] = field(default_factory=dict)
