"""The one way in which a person changes a setting, at the command line or in the dashboard."""

from typing import NamedTuple

from events.errors import Refused
from pagr.gateway.access.stranding import stranding
from pagr.gateway.settings import Change, Settings, check_step_up_is_possible, needs_password
from pagr.gateway.store.database import Store


class ProofNeeded(Refused):
    """Nothing was changed. Ask for the password or a passkey, and try again."""

    def __init__(self) -> None:
        super().__init__("This change needs your password or passkey.", "Confirm it is you.")


class Consequences(NamedTuple):
    settings: Settings
    needs_proof: bool
    warning: str | None  # For the person to see beforehand.


def weigh_change(store: Store, change: Change) -> Consequences:
    """Changes nothing. Raises if the change cannot be made, even with proof."""
    old, credentials = store.owner.settings(), store.credentials.count()
    new = change(old)
    check_step_up_is_possible(old, new, credentials)
    warning = stranding(store.credentials, old, new)
    return Consequences(new, credentials > 0 and needs_password(old, new), warning)


def change_settings(store: Store, change: Change, proven: bool = False) -> Settings:
    """`proven` says that the person has just given the password or a passkey."""
    with store.transaction():
        new, needs_proof, _ = weigh_change(store, change)
        if needs_proof and not proven:
            raise ProofNeeded
        store.owner.save_settings(new)
    return new
