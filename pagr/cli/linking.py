"""The steps of `pagr channel add` that need this machine's gateway."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

import msgspec

from events.base import Value
from events.errors import PagrError
from pagr.cli.where import need_own_gateway
from pagr.gateway.admin import GatewayAdmin, LinkState
from pagr.gateway.channels.linking import LINK_SECONDS, read_secret, trusted_address
from pagr.gateway.channels.spec import ChannelSpec
from pagr.gateway.settings import Settings
from pagr.services import calls
from pagr.services.processes import wait_for
from pagr.state.home import Home
from pagr.system.clock import wall_ms
from pagr.system.terminal import say, warn


class TerminalLinker:
    def __init__(self, home: Home, spec: ChannelSpec) -> None:
        self._home = home
        self._spec = spec

    def prepare(self, api_url: str | None = None) -> str:
        return prepare(self._home, api_url)

    def settings(self) -> Settings:
        return GatewayAdmin(self._home).settings()

    def read_token(self, question: str, optional: bool = False, variable: str = "") -> str:
        variables = [variable] if variable else list(self._spec.token_variables)
        return read_secret(variables, question, optional)

    def sign_in_link(self, local: bool = False) -> str:
        links = calls.NEW_SIGN_IN_LINKS(self._home)
        return f"{links.local_url if local else links.url}?to=channels"

    def offering_link(self, config: Value, code: str) -> AbstractContextManager[None]:
        return offering_link(self._home, self._spec.kind, config, code)


def prepare(home: Home, api_url: str | None) -> str:
    address = "" if api_url is None else trusted_address(api_url)
    need_own_gateway(home, "the channels", running=True)
    return address


@contextmanager
def offering_link(home: Home, kind: str, config: Value, code: str) -> Iterator[None]:
    stored, until_ms = msgspec.json.encode(config).decode(), wall_ms() + LINK_SECONDS * 1000
    with GatewayAdmin(home).offering_link(kind, stored, code, until_ms) as look:
        yield
        sys.stdout.flush()
        try:
            _await_person(home, kind, look)
        except KeyboardInterrupt:
            say("\nStopped waiting. You can still finish until the code is 15 minutes old.")
            raise


def _await_person(home: Home, kind: str, look: Callable[[], LinkState]) -> None:
    reported: set[str] = set()
    again = f"Run `pagr channel add {kind}` again."

    def linked() -> bool:
        if (state := look()) == "withdrawn":
            raise PagrError("This link was withdrawn.", again)
        problem = calls.GATEWAY_STATUS(home).channel_problems.get(kind)
        if problem and problem not in reported:
            reported.add(problem)
            warn(problem)
        return state == "linked"

    if not wait_for(linked, LINK_SECONDS, step=0.1):
        raise PagrError("The phone did not answer in time.", again)
