"""Who this bridge is, and which gateway it trusts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from events.signing import Signer, is_signed
from events.wire.frames import KeySignature
from events.wire.heads import LogHead


@dataclass(frozen=True)
class Pairing:
    device_id: str
    gateway_url: str
    server_keys: Mapping[str, str]
    device_key: Signer
    gateway_proves_itself: bool
    gateway_understands: tuple[str, ...] = ()  # Known once signed in, and not stored.
    kept_head: LogHead | None = None  # Likewise.

    def vouches_for(self, message: bytes, claim: KeySignature | None) -> bool:
        """Whether one of the pinned keys signed `message`."""
        if claim is None or claim.key_id not in self.server_keys:
            return False
        return is_signed(self.server_keys[claim.key_id], message, claim.signature)


class PairingStore(Protocol):
    """Both methods may raise PagrError or OSError. Only `pin` may wait."""

    def load(self) -> Pairing | None: ...

    def pin(self, server_keys: Mapping[str, str]) -> None: ...
