"""The one person whom a gateway serves, its signing key and their settings."""

import hmac

import msgspec

from actors.ports import Entropy
from events.moments import Moment
from events.policy import Policy
from pagr.gateway.settings import Settings
from pagr.gateway.store.connections import Queries


class Owner:
    def __init__(self, db: Queries) -> None:
        self._db = db

    def establish(self, entropy: Entropy, policy: Policy) -> None:
        """Does nothing after the first time."""
        self._db.execute(
            "INSERT OR IGNORE INTO gateway (id, user_id, signing_seed, settings, settings_revision)"
            " VALUES (1, ?, ?, ?, 0)",
            (entropy.new_id("usr"), entropy.random_bytes(32), _encode(Settings(policy))),
        )

    def user_id(self) -> str:
        return str(self._db.execute("SELECT user_id FROM gateway").fetchone()[0])

    def signing_seed(self) -> bytes:
        return bytes(self._db.execute("SELECT signing_seed FROM gateway").fetchone()[0])

    def key_for(self, purpose: str) -> bytes:
        return hmac.digest(self.signing_seed(), f"pagr.key.v1:{purpose}".encode(), "sha256")

    def boot_ms(self, now: Moment) -> int:
        """When the machine booted, by the wall clock as it stood when first asked."""
        self._db.execute(
            "UPDATE gateway SET boot = ?, boot_ms = ? WHERE boot IS NOT ?",
            (now.boot, now.wall_ms - now.uptime_ms, now.boot),
        )
        return int(self._db.execute("SELECT boot_ms FROM gateway").fetchone()[0])

    def settings(self) -> Settings:
        text = self._db.execute("SELECT settings FROM gateway").fetchone()[0]
        return msgspec.json.decode(text, type=Settings)

    def revision(self) -> int:
        return int(self._db.execute("SELECT settings_revision FROM gateway").fetchone()[0])

    def save_settings(self, settings: Settings) -> None:
        self._db.execute(
            "UPDATE gateway SET settings = ?, settings_revision = settings_revision + 1",
            (_encode(settings),),
        )


def _encode(settings: Settings) -> str:
    return msgspec.json.encode(settings).decode()
