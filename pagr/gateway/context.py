"""What the gateway's parts share."""

from functools import partial

from actors.bounded import Bounded
from actors.ports import Clock, Entropy
from actors.wakeup import Wakeup
from pagr.gateway.conversation.model import NOTICE, AskedDetail, Text
from pagr.gateway.store.database import Store
from pagr.gateway.store.notes import Handling
from pagr.gateway.store.patience import StoreWakeup

_REMEMBERED_REFUSALS = 100
_UNSTORED_TEXTS = 20


class Context:
    """The database is the only state that matters. Wake-ups just say where to look again."""

    def __init__(self, store: Store, clock: Clock, entropy: Entropy, port: int = 0) -> None:
        self.store = store
        self.entropy = entropy
        self.port = port
        self.requests_changed = StoreWakeup(store)
        self.outbox_changed = StoreWakeup(store)
        self.devices_changed = StoreWakeup(store)
        # The connected devices, each with the wake-up that has its commands sent.
        self.online: dict[str, Wakeup] = {}
        # By device, when its link began, or when it was lost.
        self.link_changed_ms: dict[str, int] = {}
        # In order, the devices whose absence or return may yet be news. Only these are watched.
        self.unsettled: dict[str, None] = {}
        # By device, the agents of its own that it last said it can start.
        self.added_agents: dict[str, tuple[str, ...]] = {}
        self.own_disk_is_full = False  # The person has been told so, and not yet otherwise.
        self.channels_that_edit: set[str] = set()
        # Why a bridge would not take an answer or order.
        self.refusals = Bounded[str, str](_REMEMBERED_REFUSALS)
        # By topic, the texts of notes that must not be stored, such as a file's changes.
        self.unstored = Bounded[str, Text](_UNSTORED_TEXTS)
        # By key, what a person has asked to see of a request. A restart only makes them ask again.
        self.detail_queries = Bounded[str, AskedDetail](_UNSTORED_TEXTS)
        # The address that the person was using when they changed it, and until when it answers.
        self.address_left = ("", 0)
        self._clock = clock
        self._boot_ms = store.owner.boot_ms(clock.now())

    def tell(
        self, channel: str, text: Text, session_id: str | None = None, topic: str | None = None
    ) -> None:
        self.store.notes.add(channel, text, self.now_ms(), session_id, Handling(topic))
        self.outbox_changed.notify()

    def give_notice(self, subject: str, text: Text, channel: str | None = None) -> None:
        """On that channel, or on all. It takes the place of an unsent one on the same subject."""
        linked = self.store.channels.linked()
        for kind in [channel] if channel in linked else linked:
            self.tell(kind, text, topic=NOTICE + subject)

    def note_presence_changed(self, device_id: str) -> None:
        """Its link has begun or ended, or it has said something of its state."""
        self.store.connections.after_commit(partial(self.unsettled.setdefault, device_id))
        self.devices_changed.notify()

    def note_refusal(self, subject: str, cause: str) -> None:
        self.refusals[subject] = cause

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
