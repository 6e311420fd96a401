"""The gateway process, beside a bridge or on its own."""

import os
import resource
import socket
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import NamedTuple
from urllib.parse import urlsplit

import structlog
import trio
from starlette.types import ASGIApp, Receive, Scope, Send

from actors.ports import Entropy
from events.errors import Refused
from pagr.gateway.access.settings_change import change_settings
from pagr.gateway.bridges.outages import Outages
from pagr.gateway.bridges.sessions import Bridges
from pagr.gateway.channels.known import open_channel
from pagr.gateway.chat.disk_alarm import DiskAlarm
from pagr.gateway.chat.workers import ChannelWorkers
from pagr.gateway.context import Context
from pagr.gateway.garbage import keep_pauses_short
from pagr.gateway.methods import gateway_methods
from pagr.gateway.setting_names import SETTINGS
from pagr.gateway.store.devices import Device
from pagr.gateway.store.opening import open_store
from pagr.gateway.store.patience import patient_transaction
from pagr.gateway.upkeep import keep_pruned
from pagr.gateway.web.app import build_app
from pagr.gateway.web.bridge_routes import BRIDGE_ROUTE
from pagr.gateway.web.server import serve_http
from pagr.net.listening import LOOPBACK, listen
from pagr.services.control_server import Method, answer_call
from pagr.state.config_file import Config
from pagr.state.home import Home
from pagr.state.identity import Identity
from pagr.state.role import Role, Served
from pagr.system.clock import SystemClock
from pagr.system.faults import database_fault, is_busy, is_storage_fault
from pagr.system.files import write_json
from pagr.system.sockets import Connection
from pagr.system.standing_socket import keep_serving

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
        open_files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        bridges = Bridges(context, None if open_files == resource.RLIM_INFINITY else open_files)
        address = f"127.0.0.1:{context.port}"
        if alone and alone.public_url:  # The command has asked for the password.
            change_settings(store, SETTINGS["public-url"].to(alone.public_url), proven=True)

        async def pair_own_bridge(_: Mapping[str, str]) -> None:
            if identity.config().api_url is None:
                url = f"ws://{address}{BRIDGE_ROUTE}"
                await _pair_with_own_bridge(context, bridges, identity, url)

        if Role.of(home).has_bridge:
            await pair_own_bridge({})

        async def stopping() -> None:
            await stop.wait()
            bridges.disconnect_all()  # Or the server would wait for them.

        alarm = DiskAlarm(context, home.disk_alarm, open_channel)
        alarm.recall()
        store.connections.share(trio.Lock())
        async with alarm.sounding_at_a_fault(), trio.open_nursery() as nursery:
            nursery.start_soon(keep_pruned, context)
            nursery.start_soon(keep_pauses_short, context)
            nursery.start_soon(Outages(context).run)
            nursery.start_soon(alarm.run)
            workers = ChannelWorkers(context, nursery, open_channel, survives_bugs=True)
            workers.reload()
            methods = gateway_methods(context, bridges, workers, f"http://{address}")
            methods["bridge.pair"] = pair_own_bridge
            methods = {name: _naming_a_lock(method, home) for name, method in methods.items()}

            async def control(connection: Connection) -> None:
                await answer_call(await connection.line(), connection, methods)

            await nursery.start(keep_serving, home.socket("gateway"), control)
            log.info("gateway ready", address=address)
            if alone:
                async with patient_transaction(store):  # It may make a sign-in link.
                    alone.on_ready(context)
            app = _ending_on_storage_faults(build_app(context, bridges, workers), nursery)
            await serve_http(app, listening, until=stopping)
            nursery.cancel_scope.cancel()


def _naming_a_lock(method: Method, home: Home) -> Method:
    async def call(params: Mapping[str, str]) -> object:
        try:
            return await method(params)
        except sqlite3.OperationalError as error:
            if is_busy(error):
                raise database_fault(error, home.database) from error
            raise

    return call


def _ending_on_storage_faults(app: ASGIApp, gateway: trio.Nursery) -> ASGIApp:
    """The server would log such a fault and go on, looking healthy while it texts nothing."""

    async def end(fault: Exception) -> None:
        raise fault

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await app(scope, receive, send)
        except* sqlite3.Error as errors:
            if not is_storage_fault(errors):
                raise
            gateway.start_soon(end, errors)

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


async def _pair_with_own_bridge(
    context: Context, bridges: Bridges, identity: Identity, url: str
) -> None:
    """Both halves belong to one user on one machine, so there is nothing to confirm."""
    store = context.store
    # Each use of `identity` waits for a lock, which must not hold up a stop either.
    key = await trio.to_thread.run_sync(identity.device_key, abandon_on_cancel=True)
    async with patient_transaction(store):
        known = store.devices.embedded()
        device_id = known.id if known else context.entropy.new_id("dev")
        store.devices.save(Device(device_id, socket.gethostname(), key.public_key, embedded=True))
    config = Config(
        device_id=device_id,
        user_id=store.owner.user_id(),
        gateway_url=url,
        server_keys=bridges.notary.server_keys,
        gateway_proves_itself=True,
    )
    await trio.to_thread.run_sync(identity.update, config, abandon_on_cancel=True)
