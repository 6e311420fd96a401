"""How the CLI reaches the running bridge and gateway: one JSON line each way on a Unix socket.

`calls` lists what can be asked.
No method answers an approval, since an agent runs as the same user and can call them too.
"""

import socket
from typing import Any

import msgspec

from events.base import Value
from events.errors import NotRunning, PagrError
from pagr.services import locks
from pagr.state.home import Home
from pagr.state.role import Service

RESTART_AFTER_UPGRADE = "If Pagr was upgraded, restart it with `pagr up`."
# Neither says `pagr down`, which would deny what is waiting.
_WAIT = "If it is frozen, Pagr restarts it within half a minute and keeps what is waiting."
_RESTART = "`pagr up` restarts it, and keeps what is waiting."


class ControlCall(Value, frozen=True):
    method: str
    params: dict[str, str] = msgspec.field(default_factory=dict)


class Failure(Value, frozen=True):
    message: str
    hint: str


class ControlReply(Value, frozen=True):
    result: Any = None
    error: Failure | None = None


def call(home: Home, service: Service, method: str, patience: float = 15, **params: str) -> Any:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(patience)
        try:
            connection.connect(str(home.socket(service)))
            connection.sendall(msgspec.json.encode(ControlCall(method, params)) + b"\n")
            with connection.makefile("rb") as lines:
                reply = msgspec.json.decode(lines.readline(), type=ControlReply)
        except TimeoutError:
            hint = _WAIT if locks.is_held(home, "supervisor") else _RESTART
            raise PagrError(f"The {service} does not answer.", hint) from None
        except (OSError, msgspec.DecodeError):
            raise unreachable(home, service) from None
    if reply.error:
        raise PagrError(reply.error.message, reply.error.hint)
    return reply.result


def unreachable(home: Home, service: Service, start_command: str = "pagr up") -> NotRunning:
    if locks.is_held(home, service):
        message = f"The {service} is starting or stopping, or its socket was deleted."
        return NotRunning(message, f"If that lasts, run `pagr down`, then `{start_command}`.")
    return NotRunning(f"The {service} is not running.", f"Start it with `{start_command}`.")


def call_if_running(home: Home, service: Service, method: str, **params: str) -> Any:
    """As `call`, but None when the service is down."""
    try:
        return call(home, service, method, 15, **params)
    except NotRunning:
        return None
