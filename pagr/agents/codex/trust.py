"""Asking Codex which hooks it loads and trusts. Only the person ever does the trusting."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct, field

from pagr.agents.codex import control_socket, own_server
from pagr.agents.codex.rpc import CallFailed, Client
from pagr.agents.lines import Disconnected


class CannotTell(Exception):
    pass


class ListedHook(Struct, rename="camel"):
    event_name: str
    trust_status: str  # "trusted", "managed", "untrusted", or "modified" since it was trusted.
    command: str | None = None
    enabled: bool = True

    @property
    def is_trusted(self) -> bool:
        return self.trust_status in ("trusted", "managed")


class _Error(Struct):
    message: str = ""


class Listing(Struct):
    """What a run in `cwd` would get."""

    cwd: str
    hooks: list[ListedHook]
    warnings: list[str] = field(default_factory=list)
    errors: list[_Error] = field(default_factory=list)

    @property
    def complaints(self) -> list[str]:
        return [*(error.message for error in self.errors), *self.warnings]


class _Listings(Struct):
    data: list[Listing]


async def list_hooks(codex_home: Path, folders: Sequence[str]) -> list[Listing]:
    """From the shared app-server if it answers, else from one started for the purpose."""
    try:
        async with control_socket.connect(codex_home) as client:
            return await _ask(client, folders)
    except (Disconnected, CallFailed) as cause:
        shared = f"its app-server does not answer ({cause})"
    program = shutil.which("codex")
    if program is None:
        raise CannotTell(f"{shared}, and `codex` is not on PATH")
    env = os.environ | {"CODEX_HOME": str(codex_home)}
    try:
        async with own_server.start(os.path.abspath(program), env) as client:
            return await _ask(client, folders)
    except (Disconnected, CallFailed) as cause:
        raise CannotTell(f"`codex app-server` failed: {cause}") from None


async def _ask(client: Client, folders: Sequence[str]) -> list[Listing]:
    await client.initialize()
    return (await client.call("hooks/list", {"cwds": folders}, _Listings)).data
