"""What the CLI can ask of a running gateway. The CLI writes changes to the database itself."""

import os
from collections.abc import Mapping

import trio

from events.errors import PagrError
from pagr import __version__
from pagr.gateway.access.links import new_sign_in_path
from pagr.gateway.bridges import Bridges
from pagr.gateway.context import Context
from pagr.gateway.couriers import Couriers
from pagr.sockets import Method

_SYNC_SECONDS = 10


def gateway_methods(
    context: Context, bridges: Bridges, couriers: Couriers, url: str
) -> dict[str, Method]:
    async def status(_: Mapping[str, str]) -> object:
        return {
            "pid": os.getpid(),
            "version": __version__,
            "url": url,
            "bridges": len(context.online),
            "channelProblems": couriers.problems(),
        }

    async def reload_channels(_: Mapping[str, str]) -> None:
        couriers.reload()

    async def push_settings(_: Mapping[str, str]) -> object:
        context.requests_changed.notify()
        context.outbox_changed.notify()
        with trio.move_on_after(_SYNC_SECONDS):
            return {"problems": await bridges.push_settings(), "bridges": len(context.online)}
        raise PagrError(
            "The settings are saved, but a connected bridge has not confirmed them.",
            "Look at `pagr status`. The bridge gets them as soon as it answers.",
        )

    async def test_channel(params: Mapping[str, str]) -> None:
        await couriers.send_test(params.get("kind", ""))

    async def sign_in_link(_: Mapping[str, str]) -> object:
        path, base = new_sign_in_path(context), context.link_base()
        return {"url": base + path, "localUrl": url + path}

    return {
        "status": status,
        "channels.reload": reload_channels,
        "channels.test": test_channel,
        "dashboard.link": sign_in_link,
        "settings.push": push_settings,
    }
