"""Every call on the control sockets, and its reply. Both ends use these.

The service may be of an earlier release than the CLI, so a new field needs a default.
"""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Generic, Literal, TypeVar

import msgspec

from events.base import Value
from events.errors import NotRunning, PagrError
from events.policy import Policy
from events.standing import StandingRule
from pagr.services import control
from pagr.state.home import Home
from pagr.state.role import Service

R = TypeVar("R")
Answering = Callable[[Mapping[str, str]], Awaitable[R]]
AwakeFor = Literal["work", "away"]


class PendingSummary(Value, frozen=True):
    approval_id: str
    tier: str
    preview: str
    project: str
    provider: str
    expires_at: str
    kind: str = "approval"


class ServiceStatus(Value, frozen=True):
    pid: int
    version: str


class BridgeStatus(ServiceStatus, frozen=True):
    connected: bool
    link_problem: str | None
    policy: Policy
    problems: list[str]
    pending: list[PendingSummary]
    unregistered: dict[str, int]  # How many requests came from each folder that is in no project.
    disowned: bool = False
    log_is_lost: bool | None = None  # None if it does not look.
    awake_for: AwakeFor | None = None  # Why it is keeping the machine awake, if it is.
    awake_problem: str | None = None  # Why its last try at that failed.


class RulesInForce(Value, frozen=True):
    temporary: list[StandingRule]  # The others are in the file.
    uses: dict[str, int]


class GatewayStatus(ServiceStatus, frozen=True):
    url: str
    bridges: int
    channel_problems: dict[str, str]


class SettingsPushed(Value, frozen=True):
    problems: list[str]  # Why a bridge refused them.
    bridges: int


class SignInLinks(Value, frozen=True):
    url: str
    local_url: str


class TypedCall(Generic[R]):
    def __init__(self, service: Service, method: str, reply: type[R], patience: float = 15) -> None:
        self._service: Service = service
        self._method = method
        self._reply = reply
        self._patience = patience

    def __call__(self, home: Home, **params: str) -> R:
        result = control.call(home, self._service, self._method, self._patience, **params)
        try:
            return msgspec.convert(result, self._reply)
        except msgspec.ValidationError:
            message = f"The running {self._service}'s answer cannot be read."
            raise PagrError(message, control.RESTART_AFTER_UPGRADE) from None

    def if_running(self, home: Home) -> R | None:
        with suppress(NotRunning):
            return self(home)
        return None

    def answered_by(self, method: Answering[R]) -> tuple[str, Answering[object]]:
        """An item of a service's table of methods."""
        return self._method, method


BRIDGE_STATUS = TypedCall("bridge", "status", BridgeStatus)
REFRESH_PROJECTS = TypedCall("bridge", "projects.refresh", type(None))
RECONNECT = TypedCall("bridge", "reconnect", type(None))
CATCH_UP = TypedCall("bridge", "catch_up", type(None))
OBEY_SWITCH = TypedCall("bridge", "runs.obey_switch", type(None))
RULES_IN_FORCE = TypedCall("bridge", "rules.in_force", RulesInForce)
REMOVE_RULE = TypedCall("bridge", "rules.remove", type(None))  # Takes `id`.

GATEWAY_STATUS = TypedCall("gateway", "status", GatewayStatus)
PAIR_OWN_BRIDGE = TypedCall("gateway", "bridge.pair", type(None))
PUSH_SETTINGS = TypedCall("gateway", "settings.push", SettingsPushed)
NEW_SIGN_IN_LINKS = TypedCall("gateway", "dashboard.link", SignInLinks)
RELOAD_CHANNELS = TypedCall("gateway", "channels.reload", type(None))
TEST_CHANNEL = TypedCall("gateway", "channels.test", type(None), patience=40)  # Takes `kind`.


def status_if_running(home: Home, service: Service) -> BridgeStatus | GatewayStatus | None:
    return (BRIDGE_STATUS if service == "bridge" else GATEWAY_STATUS).if_running(home)
