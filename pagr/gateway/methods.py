"""What the CLI can ask of a running gateway. The CLI writes changes to the database itself."""

import os
from collections.abc import Mapping

import trio

from events.errors import PagrError, Refused
from pagr import __version__
from pagr.gateway.bridges import Bridges
from pagr.gateway.channels.base import ChannelError
from pagr.gateway.context import Context
from pagr.gateway.conversation import wording
from pagr.gateway.couriers import Couriers
from pagr.sockets import Method

_SYNC_SECONDS = 10


def gateway_methods(
    context: Context, bridges: Bridges, couriers: Couriers, url: str
) -> dict[str, Method]:
    async def status(_: Mapping[str, str]) -> object:
        running = {
            channel.kind: couriers.find(channel.kind) for channel in context.store.channels.all()
        }
        return {
            "pid": os.getpid(),
            "version": __version__,
            "url": url,
            "bridges": len(context.online),
            "channelProblems": {kind: c.problem for kind, c in running.items() if c and c.problem},
        }

    async def reload_channels(_: Mapping[str, str]) -> None:
        couriers.reload()

    async def push_settings(_: Mapping[str, str]) -> object:
        with trio.move_on_after(_SYNC_SECONDS):
            return {"problems": await bridges.push_settings(), "bridges": len(context.online)}
        raise PagrError(
            "The settings are saved, but a connected bridge has not confirmed them.",
            "Look at `pagr status`. The bridge gets them as soon as it answers.",
        )

    async def test_channel(params: Mapping[str, str]) -> None:
        kind = params.get("kind", "")
        record, courier = context.store.channels.find(kind), couriers.find(kind)
        if not (record and record.person and courier):
            raise Refused(f"No {kind} chat is linked.", f"Link one with `pagr channel add {kind}`.")
        try:
            await courier.channel.send(record.person, wording.TEST)
        except ChannelError as error:
            hint = "Mend that, then run `pagr channel test` again."
            raise PagrError(f"The test message was not sent: {error}.", hint) from None

    return {
        "status": status,
        "channels.reload": reload_channels,
        "channels.test": test_channel,
        "settings.push": push_settings,
    }
