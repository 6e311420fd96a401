"""A service's end of the calls that `control` makes."""

from collections.abc import Awaitable, Callable, Mapping

import msgspec

from events.errors import PagrError
from events.wire.frames import MALFORMED
from pagr.services.control import RESTART_AFTER_UPGRADE, ControlCall, ControlReply, Failure
from pagr.system.sockets import BadClient, Connection

Method = Callable[[Mapping[str, str]], Awaitable[object]]


async def answer_call(line: bytes, connection: Connection, methods: Mapping[str, Method]) -> None:
    try:
        call = msgspec.json.decode(line, type=ControlCall)
    except MALFORMED:
        raise BadClient("the request is not a call") from None
    try:
        if call.method not in methods:
            raise PagrError("The running Pagr does not know this request.", RESTART_AFTER_UPGRADE)
        reply = ControlReply(await methods[call.method](call.params))
    except PagrError as error:
        reply = ControlReply(error=Failure(error.message, error.hint))
    await connection.stream.send_all(msgspec.json.encode(reply) + b"\n")
