"""How the CLI reaches the running bridge and gateway: one JSON line each way on a Unix socket.

No method answers an approval, since an agent runs as the same user and can call them too.
"""

import socket
from typing import Any, Literal

import msgspec

from events.base import Value
from events.errors import NotRunning, PagrError
from pagr.home import Home

Service = Literal["bridge", "gateway"]


class Call(Value, frozen=True):
    method: str
    params: dict[str, str] = msgspec.field(default_factory=dict)


class Failure(Value, frozen=True):
    message: str
    hint: str


class Reply(Value, frozen=True):
    result: Any = None
    error: Failure | None = None


def call(home: Home, service: Service, method: str, patience: float = 15, **params: str) -> Any:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(patience)
        try:
            connection.connect(str(home.socket(service)))
            connection.sendall(msgspec.json.encode(Call(method, params)) + b"\n")
            with connection.makefile("rb") as lines:
                reply = msgspec.json.decode(lines.readline(), type=Reply)
        except TimeoutError:
            hint = "Restart it with `pagr down` and `pagr up`."
            raise PagrError(f"The {service} does not answer.", hint) from None
        except (OSError, msgspec.DecodeError):
            raise NotRunning(f"The {service} is not running.", "Start it with `pagr up`.") from None
    if reply.error:
        raise PagrError(reply.error.message, reply.error.hint)
    return reply.result


def call_if_running(home: Home, service: Service, method: str, **params: str) -> Any:
    """As `call`, but None when the service is down."""
    try:
        return call(home, service, method, 15, **params)
    except NotRunning:
        return None
