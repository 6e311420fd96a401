"""A note beside the gateway's database of which one it is, so that its loss can be told."""

from contextlib import suppress

from events.base import Value
from events.errors import PagrError
from pagr.gateway.store.owner import Owner
from pagr.state.config_file import read_config
from pagr.state.home import Home
from pagr.system.files import read_json, write_json


class Stamp(Value, frozen=True):
    user_id: str | None = None
    revision: int = 0  # Of the settings. A database with a lower one is an older copy.
    step_up: bool = False

    @classmethod
    def of(cls, owner: Owner) -> "Stamp":
        return cls(owner.user_id(), owner.revision(), not owner.settings().policy.high_risk_by_text)

    def follows(self, earlier: "Stamp") -> bool:
        return earlier.user_id in (None, self.user_id) and self.revision >= earlier.revision


def read_stamp(home: Home) -> Stamp | None:
    """None if this machine never had a database. Earlier versions left only indirect signs."""
    if stamp := read_json(home.stamp, Stamp, "Delete that file."):
        return stamp
    with suppress(PagrError):  # Whoever needs that file reports it.
        config = read_config(home)
        if config.user_id and config.gateway_proves_itself and config.api_url is None:
            return Stamp(config.user_id)
    return Stamp() if home.served.exists() else None


def save_stamp(home: Home, stamp: Stamp) -> None:
    with suppress(OSError):  # On a full disk the database can still be read.
        write_json(home.stamp, stamp)
