"""The variables through which Codex reaches its model."""

import glob
import tomllib
from contextlib import suppress

import msgspec

from pagr.agents.codex.install import CODEX

_USUAL = ("OPENAI_*", "AZURE_OPENAI_*", "CODEX_API_KEY", "CODEX_CA_CERTIFICATE")


class _Provider(msgspec.Struct):
    env_key: str | None = None
    env_http_headers: dict[str, str] = {}


class _Config(msgspec.Struct):
    model_providers: dict[str, _Provider] = {}


def provider_variables() -> list[str]:
    """The usual ones, and any that a provider in `config.toml` names."""
    config = _Config()
    with suppress(OSError, ValueError):  # Codex itself says what is wrong with that file.
        text = (CODEX.folder() / "config.toml").read_text(encoding="utf-8-sig")
        config = msgspec.convert(tomllib.loads(text), _Config)
    providers = config.model_providers.values()
    named = (name for each in providers for name in (each.env_key, *each.env_http_headers.values()))
    return [*_USUAL, *(glob.escape(name) for name in named if name)]
