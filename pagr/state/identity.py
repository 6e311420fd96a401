"""This machine's keys (`secrets.json`) and its pairing with a gateway (`config.json`)."""

import secrets
from collections.abc import Callable, Mapping
from typing import Any

import msgspec
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from actors.transport.uplink.pairing import Pairing
from events.errors import PagrError
from events.signing import Signer
from pagr.state.config_file import CONFIG_HINT, Config, read_config
from pagr.state.home import Home
from pagr.system.files import locked, read_json, write_json

_DEVICE_KEY = "device.private_key"
_SECRETS_HINT = "Restore that file, or delete it and run `pagr up` to make new keys."


class Identity:
    def __init__(self, home: Home) -> None:
        self._home = home

    def config(self) -> Config:
        return read_config(self._home)

    def update(self, changes: Config) -> None:
        """Set the fields that `changes` sets, and keep every other key."""
        with locked(self._home.lock("identity")):
            stored = read_json(self._home.config, dict[str, Any], CONFIG_HINT) or {}
            write_json(self._home.config, stored | msgspec.to_builtins(changes))

    def pair(self, config: Config, device_key: str) -> None:
        """Replace the pairing whole, so that nothing of the last gateway is trusted."""
        with locked(self._home.lock("identity")):
            stored = self._secrets()
            write_json(self._home.secrets, stored | {_DEVICE_KEY: device_key})
            write_json(self._home.config, config)

    def forget(self) -> None:
        """The log's own key stays, since the log does."""
        with locked(self._home.lock("identity")):
            self._home.config.unlink(missing_ok=True)
            self._home.authority.unlink(missing_ok=True)
            stored = self._secrets()
            if stored.pop(_DEVICE_KEY, None):
                write_json(self._home.secrets, stored)

    def load(self) -> Pairing | None:
        config = self.config()
        if not (config.device_id and config.gateway_url):
            return None
        # It runs on the bridge's loop, so it takes no lock. Any key will do to be refused with.
        pem = self._secrets().get(_DEVICE_KEY) or new_device_key()
        return Pairing(
            config.device_id,
            config.gateway_url,
            config.server_keys,
            self._signer(pem),
            config.gateway_proves_itself,
        )

    def pin(self, server_keys: Mapping[str, str]) -> None:
        self.update(Config(server_keys=dict(server_keys)))

    def device_key(self) -> Signer:
        return self._signer(self._secret(_DEVICE_KEY, new_device_key))

    def _signer(self, pem: str) -> Signer:
        try:
            return read_device_key(pem)
        except (ValueError, TypeError):
            message = f"{self._home.secrets} holds no Ed25519 device key."
            raise PagrError(message, _SECRETS_HINT) from None

    def input_key(self) -> bytes:
        """Keys the hash of each request's input, so the log cannot confirm a guessed secret."""
        return self._secret("log.input_key", lambda: secrets.token_hex(32)).encode()

    def _secrets(self) -> dict[str, str]:
        return read_json(self._home.secrets, dict[str, str], _SECRETS_HINT) or {}

    def _secret(self, name: str, make: Callable[[], str]) -> str:
        if known := self._secrets().get(name):
            return known
        with locked(self._home.lock("identity")):
            stored = self._secrets()
            if name not in stored:
                stored[name] = make()
                write_json(self._home.secrets, stored)
            return stored[name]


def read_device_key(pem: str) -> Signer:
    key = serialization.load_pem_private_key(pem.encode(), password=None)
    if not isinstance(key, Ed25519PrivateKey):
        raise ValueError("not an Ed25519 key")
    return Signer(key.private_bytes_raw())


def new_device_key() -> str:
    pem = Ed25519PrivateKey.generate().private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return pem.decode()
