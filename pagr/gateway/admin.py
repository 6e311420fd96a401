"""How the CLI and doctor reach this machine's gateway's state, whether or not it is running."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from typing import Literal

from events.base import Value
from events.errors import PagrError, Refused
from events.wire.heads import KeptHeads, LogHead
from pagr.gateway.channels.known import specs
from pagr.gateway.settings import Change, Settings
from pagr.gateway.store import opening
from pagr.gateway.store.database import Store
from pagr.gateway.store.review import Review
from pagr.gateway.store.stamp import read_stamp
from pagr.services import calls
from pagr.state.home import Home
from pagr.system.clock import wall_ms

LinkState = Literal["waiting", "linked", "withdrawn"]


class ChannelSummary(Value, frozen=True):
    kind: str
    linked: bool
    problem: str | None
    local_only: bool = False  # It is linked, but to no phone.


class GatewayAdmin:
    """Each method opens the database for itself, and raises if that was lost.

    Password hashing and the like are imported where they are used: `pagr status` loads this.
    """

    def __init__(self, home: Home) -> None:
        self._home = home

    def settings(self) -> Settings:
        with self._store() as store:
            return store.owner.settings()

    def authorise(self, change: Change, from_stdin: bool) -> bool:
        """Warns of what a change would cost, and asks for any password. True if one was given."""
        from pagr.gateway.access.settings_change import weigh_change
        from pagr.system.terminal import warn

        with self._store() as store:
            _, needs_proof, warning = weigh_change(store, change)
        if warning:
            warn(warning)
        if needs_proof:
            self.reauthenticate(from_stdin)
        return needs_proof

    def change_settings(
        self, change: Change, from_stdin: bool = False, proven: bool = False
    ) -> Settings:
        """`proven` is what an earlier `authorise` returned. A running gateway is not told."""
        from pagr.gateway.access.settings_change import change_settings

        proven = proven or self.authorise(change, from_stdin)
        with self._store() as store:
            return change_settings(store, change, proven)

    def timeout_caution(self) -> str | None:
        from pagr.gateway.access.earlier_machines import timeout_caution

        with self._store() as store:
            return timeout_caution(store)

    def reauthenticate(self, from_stdin: bool) -> None:
        """Does nothing while there is neither a password nor a passkey."""
        from pagr.gateway.access.reauthentication import reauthenticate

        with self._store() as store:
            reauthenticate(store, from_stdin)

    def set_password(self, from_stdin: bool) -> None:
        """Asks for the current one, if there is one, and then for the new one."""
        from pagr.gateway.access.passwords import hash_password, replace_password
        from pagr.gateway.access.reauthentication import read_password

        self.reauthenticate(from_stdin)
        password_hash = hash_password(read_password("New password", from_stdin, twice=True))
        with self._store() as store:
            replace_password(store, password_hash)

    def step_up_fault(self) -> PagrError | None:
        """Step-up that nothing can pass, as after the loss of the database."""
        if not self._home.database.exists():
            return None
        with self._store() as store:
            is_stuck = opening.lacks_proof(store)
        return PagrError(opening.NO_PROOF, opening.NO_PROOF_FIX) if is_stuck else None

    def channels(self, problems: Mapping[str, str] | None = None) -> list[ChannelSummary]:
        """`problems` are those in a running gateway's status. Makes no database."""
        if not (self._home.database.exists() or read_stamp(self._home)):
            return []
        with self._store() as store:
            local = {
                spec.kind
                for spec in specs()
                if spec.is_local_only and spec.is_local_only(store, wall_ms())
            }
            return [
                ChannelSummary(
                    record.kind,
                    bool(record.person),
                    (problems or {}).get(record.kind),
                    record.kind in local,
                )
                for record in store.channels.all()
            ]

    @contextmanager
    def offering_link(
        self, kind: str, config: str, code: str, until_ms: int
    ) -> Iterator[Callable[[], LinkState]]:
        """Has the running gateway listen for `code`. Yields a look at what became of the offer."""
        with self._store() as store:
            with store.transaction():
                store.channels.offer_link(kind, config, code, until_ms)
            calls.RELOAD_CHANNELS(self._home)

            def look() -> LinkState:
                record = store.channels.find(kind)
                if record is None or record.link_code not in (code, None):
                    return "withdrawn"
                return "waiting" if record.link_code else "linked"

            yield look

    def remove_channel(self, kind: str) -> None:
        with self._store() as store, store.transaction():
            if store.channels.find(kind) is None:
                hint = "`pagr channel list` shows what there is."
                raise Refused(f"There is no {kind} channel.", hint)
            store.channels.remove(kind)
        calls.RELOAD_CHANNELS.if_running(self._home)

    @contextmanager
    def reviewing(self) -> Iterator[Review | None]:
        """None where there is no database. Makes none."""
        if not self._home.database.exists():
            yield None
            return
        with self._store() as store:
            yield store.review

    def own_heads(self) -> KeptHeads:
        """Those of this machine's own log."""
        with self._store() as store:
            device = store.devices.embedded()
            return store.heads.of(device.id) if device else KeptHeads()

    def accept_lost_heads(self, heads: tuple[LogHead, ...]) -> None:
        import os

        from actors.ports import Entropy
        from pagr.gateway.bridges.heads import accept_losses
        from pagr.gateway.context import Context
        from pagr.system.clock import SystemClock

        with self._store() as store, store.transaction():
            if device := store.devices.embedded():
                accept_losses(Context(store, SystemClock(), Entropy(os.urandom)), device.id, heads)
        with suppress(PagrError):  # It only hurries the text, which is stored.
            calls.PUSH_SETTINGS(self._home)

    def serves_other_machines(self) -> bool:
        if not self._home.database.exists():
            return False
        with self._store() as store:
            return any(not device.embedded for device in store.devices.all())

    def find_loss(self) -> PagrError | None:
        """What became of a database that was deleted or replaced."""
        return opening.find_loss(self._home)

    def had_step_up(self) -> bool:
        """As far as the files beside a lost database tell."""
        return opening.had_step_up(self._home)

    def accept_loss(self) -> list[str]:
        """Go on with what is there, and return what the person must be told. Stop it first."""
        return opening.accept_loss(self._home)

    @staticmethod
    def watching(home: Home) -> AbstractContextManager[Callable[[], PagrError | None]]:
        """For `run_service`, so that a gateway ends when its database is lost."""
        from pagr.gateway.store.watch import watching_database

        return watching_database(home)

    def _store(self) -> closing[Store]:
        return closing(opening.open_store(self._home))
