"""The gateway's database in this machine's Pagr folder."""

import os
import sqlite3
from contextlib import ExitStack, closing, suppress
from typing import Literal, cast

from msgspec.structs import replace

from actors.ports import Entropy
from events.errors import PagrError
from events.policy import Policy
from pagr.gateway.store.database import Store
from pagr.gateway.store.stamp import Stamp, read_stamp, save_stamp
from pagr.services import locks
from pagr.state.home import Home
from pagr.state.policy_file import NEW_HOME_POLICY, PolicyFile
from pagr.state.role import Role
from pagr.system.files import write_json

NO_PROOF = "Step-up is on, but there is no password or passkey, so Tier C cannot be allowed."
NO_PROOF_FIX = "Set one with `pagr password`."


class DatabaseLost(PagrError):
    def __init__(self, home: Home, how: Literal["deleted", "replaced"]) -> None:
        fate = "deleted or moved" if how == "deleted" else "replaced by another or an older copy"
        start = "pagr up"
        with suppress(PagrError):
            start = Role.of(home).start_command
        super().__init__(
            f"{home.database} was {fate}.",
            f"Put it back if you can. Then, or to go on without it, run `{start}`.",
        )


class _StampedStore(Store):
    home: Home

    def close(self) -> None:
        """Settings that were changed through it must show in the stamp."""
        with suppress(PagrError, sqlite3.Error):
            stamp, known = Stamp.of(self.owner), read_stamp(self.home)
            if known and stamp != known and stamp.follows(known):
                save_stamp(self.home, stamp)
        super().close()


def open_store(home: Home) -> Store:
    """Never one that takes the place of a lost database: `accept_loss` must come first."""
    known = read_stamp(home)
    if not home.database.exists() and (known or _is_served_by_another(home)):
        raise DatabaseLost(home, "deleted")
    with ExitStack() as on_failure:
        store = on_failure.enter_context(closing(_open(home)))
        stamp = Stamp.of(store.owner)
        if known and not stamp.follows(known):
            raise DatabaseLost(home, "replaced")
        if stamp != known or not home.stamp.exists():
            save_stamp(home, stamp)
        on_failure.pop_all()
    return store


def find_loss(home: Home) -> DatabaseLost | None:
    """Makes no database where there never was one."""
    if home.database.exists() or read_stamp(home):
        try:
            open_store(home).close()
        except DatabaseLost as loss:
            return loss
    return None


def had_step_up(home: Home) -> bool:
    """As far as the files beside a lost database tell."""
    known = read_stamp(home)
    return bool(known and known.step_up) or not _stored_policy(home).high_risk_by_text


def lacks_proof(store: Store) -> bool:
    return not (store.owner.settings().policy.high_risk_by_text or store.credentials.count())


def accept_loss(home: Home) -> list[str]:
    """Go on with what is there, and return what the person must be told. No gateway may have it."""
    loss = find_loss(home)
    if loss is None:
        return []
    sequel = (
        "Pagr goes on with that one, and its channels, password, settings and paired machines."
        if home.database.exists()
        else "Pagr begins a new one, without its channels, password, history and paired machines."
    )
    notes, step_up = [f"{loss.message} {sequel}"], had_step_up(home)
    with closing(_open(home)) as store:
        if step_up:
            with store.transaction():
                settings = store.owner.settings()
                policy = replace(settings.policy, high_risk_by_text=False)
                store.owner.save_settings(replace(settings, policy=policy))
        if lacks_proof(store):
            notes.append(f"{NO_PROOF} {NO_PROOF_FIX}")
        write_json(home.stamp, Stamp.of(store.owner))
    return notes


def _is_served_by_another(home: Home) -> bool:
    return locks.holder(home, "gateway") not in (None, os.getpid())


def _open(home: Home) -> Store:
    """A new database starts from the policy that this machine already has."""
    home.create()
    store = cast(_StampedStore, _StampedStore.open(home.database))
    store.home = home
    store.owner.establish(Entropy(os.urandom), _stored_policy(home))
    return store


def _stored_policy(home: Home) -> Policy:
    try:
        return PolicyFile(home).load()
    except PagrError:
        # The bridge reports the file, and stays strict until it is mended.
        return Policy() if read_stamp(home) else NEW_HOME_POLICY
