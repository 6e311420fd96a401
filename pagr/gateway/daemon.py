"""The gateway process, beside a bridge or on its own."""

import logging
import os
import socket
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import partial
from typing import NamedTuple
from urllib.parse import urlsplit

import hypercorn
import hypercorn.trio
import structlog
import trio
from msgspec.structs import replace
from starlette.types import ASGIApp, Receive, Scope, Send

from actors.ports import Entropy
from events.errors import Refused
from events.wire.frames import MAX_FRAME_BYTES
from pagr.clock import SystemClock
from pagr.config_file import Config
from pagr.faults import is_storage_fault
from pagr.files import write_json
from pagr.gateway.bridges import Bridges
from pagr.gateway.channels.kinds import open_channel
from pagr.gateway.context import Context
from pagr.gateway.couriers import Couriers
from pagr.gateway.local import open_store
from pagr.gateway.methods import gateway_methods
from pagr.gateway.store.devices import Device
from pagr.gateway.web.app import build_app
from pagr.gateway.web.bridge_routes import BRIDGE_ROUTE
from pagr.home import Home
from pagr.identity import Identity
from pagr.ports import LOOPBACK, listen
from pagr.role import Role, Served
from pagr.sockets import Connection, answer_call, serve_socket

_USUAL_PORT = 7247

log = structlog.get_logger()


class Standalone(NamedTuple):
    """What `pagr gateway serve` was given."""

    host: str
    public_url: str | None
    on_ready: Callable[[Context], None]


async def serve_gateway(
    home: Home, port: int | None, stop: trio.Event, alone: Standalone | None = None
) -> None:
    identity, role = Identity(home), Role.of(home)
    if not (alone or role.has_gateway):
        message = f"This machine is paired with {role.remote_url}, and needs no gateway of its own."
        raise Refused(message, "To leave that gateway, run `pagr logout`.")
    with closing(open_store(home)) as store:
        listening = _listen(home, port, alone.host if alone else None)
        context = Context(store, SystemClock(), Entropy(os.urandom), listening[0].getsockname()[1])
        bridges = Bridges(context)
        address = f"127.0.0.1:{context.port}"
        if alone and alone.public_url:
            with store.transaction():
                store.owner.save_settings(
                    replace(store.owner.settings(), public_url=alone.public_url)
                )

        async def pair_own_bridge(_: Mapping[str, str]) -> None:
            if identity.config().api_url is None:
                _pair_with_own_bridge(context, bridges, identity, f"ws://{address}{BRIDGE_ROUTE}")

        if Role.of(home).has_bridge:
            await pair_own_bridge({})

        async def stopping() -> None:
            await stop.wait()
            bridges.disconnect_all()  # Or the server would wait for them.

        async with trio.open_nursery() as nursery:
            couriers = Couriers(context, nursery, open_channel)
            couriers.reload()
            methods = gateway_methods(context, bridges, couriers, f"http://{address}")
            methods["bridge.pair"] = pair_own_bridge

            async def control(connection: Connection) -> None:
                await answer_call(await connection.line(), connection, methods)

            await nursery.start(serve_socket, home.socket("gateway"), control)
            log.info("gateway ready", address=address)
            if alone:
                alone.on_ready(context)
            serve = partial(hypercorn.trio.serve, shutdown_trigger=stopping)
            app = _ending_on_storage_faults(build_app(context, bridges, couriers), nursery)
            await serve(app, _server_config(listening))  # type: ignore[arg-type]
            nursery.cancel_scope.cancel()


def _ending_on_storage_faults(app: ASGIApp, gateway: trio.Nursery) -> ASGIApp:
    """The server would log such a fault and go on, looking healthy while it texts nothing."""

    async def end(fault: Exception) -> None:
        raise fault

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await app(scope, receive, send)
        except* sqlite3.Error as errors:
            fault = errors.subgroup(is_storage_fault)
            if fault is None:
                raise
            gateway.start_soon(end, fault)

    return guarded


def _listen(home: Home, port: int | None, host: str | None) -> list[socket.socket]:
    """Without a chosen port: the one used last time, or the usual one."""
    role, config = Role.of(home), Identity(home).config()
    last = None if role.remote_url else urlsplit(config.gateway_url or "").port
    if role.served:
        host, last = host or role.served.host, role.served.port
    try:
        listening = listen(host or LOOPBACK, port if port is not None else last or _USUAL_PORT)
    except Refused:
        if host or port is not None:
            raise
        return listen(LOOPBACK, 0)  # Only our own bridge needs to find it, so any port will do.
    if host:
        write_json(home.served, Served(host, listening[0].getsockname()[1]))
    return listening


def _pair_with_own_bridge(context: Context, bridges: Bridges, identity: Identity, url: str) -> None:
    """Both halves belong to one user on one machine, so there is nothing to confirm."""
    known = context.store.devices.embedded()
    device_id = known.id if known else context.entropy.new_id("dev")
    public_key = identity.device_key().public_key
    context.store.devices.save(Device(device_id, socket.gethostname(), public_key, embedded=True))
    identity.update(
        Config(
            device_id=device_id,
            user_id=context.store.owner.user_id(),
            gateway_url=url,
            server_keys=bridges.notary.server_keys,
            gateway_proves_itself=True,
        )
    )


def _server_config(listening: list[socket.socket]) -> hypercorn.Config:
    config = hypercorn.Config()
    config.bind = [f"fd://{each.detach()}" for each in listening]
    config.backlog = 1024
    config.errorlog = logging.getLogger("hypercorn")
    config.graceful_timeout = 1
    config.include_server_header = False
    config.websocket_max_message_size = MAX_FRAME_BYTES
    return config
