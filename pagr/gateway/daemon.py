"""The gateway process that runs beside a bridge, on loopback."""

import errno
import logging
import os
import socket
import sqlite3
from contextlib import closing
from functools import partial
from urllib.parse import urlsplit

import hypercorn
import hypercorn.trio
import structlog
import trio
from starlette.types import ASGIApp, Receive, Scope, Send

from actors.ports import Entropy
from events.errors import Refused
from events.wire.frames import MAX_FRAME_BYTES
from pagr.clock import SystemClock
from pagr.faults import is_storage_fault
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
from pagr.identity import Config, Identity
from pagr.sockets import Connection, answer_call, serve_socket

_USUAL_PORT = 7247

log = structlog.get_logger()


async def serve_gateway(home: Home, port: int | None, stop: trio.Event) -> None:
    identity = Identity(home)
    with closing(open_store(home)) as store:
        listening = _listen(port, identity.config())
        context = Context(store, SystemClock(), Entropy(os.urandom), listening.getsockname()[1])
        bridges = Bridges(context)
        address = f"127.0.0.1:{context.port}"
        _pair_with_own_bridge(context, bridges, identity, f"ws://{address}{BRIDGE_ROUTE}")

        async def stopping() -> None:
            await stop.wait()
            bridges.disconnect_all()  # Or the server would wait for them.

        async with trio.open_nursery() as nursery:
            couriers = Couriers(context, nursery, open_channel)
            couriers.reload()
            methods = gateway_methods(context, bridges, couriers, f"http://{address}")

            async def control(connection: Connection) -> None:
                await answer_call(await connection.line(), connection, methods)

            await nursery.start(serve_socket, home.socket("gateway"), control)
            log.info("gateway ready", address=address)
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


def _listen(port: int | None, config: Config) -> socket.socket:
    """Without a chosen port: the one used last time, or the usual one, or any that is free."""
    wanted = port if port is not None else urlsplit(config.gateway_url or "").port or _USUAL_PORT
    try:
        return socket.create_server(("127.0.0.1", wanted), backlog=1024)
    except OSError as error:
        if error.errno not in (errno.EADDRINUSE, errno.EACCES):
            raise
        if port is None:
            return _listen(0, config)
        cause = os.strerror(error.errno).lower()
        raise Refused(f"Port {port} cannot be used: {cause}.", "Choose another `--port`.") from None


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


def _server_config(listening: socket.socket) -> hypercorn.Config:
    config = hypercorn.Config()
    config.bind = [f"fd://{listening.detach()}"]
    config.backlog = 1024
    config.errorlog = logging.getLogger("hypercorn")
    config.graceful_timeout = 1
    config.include_server_header = False
    config.websocket_max_message_size = MAX_FRAME_BYTES
    return config
