"""A bridge that starts only to deny what a dead one left waiting."""

import trio

from actors.transport.actor import Transport
from actors.transport.waiting.answers import fault_answer
from actors.transport.waiting.waiters import RETURN_SECONDS
from events.errors import PagrError
from pagr.audit.chain import segments
from pagr.bridge.daemon import running_bridge
from pagr.bridge.router import read_hook
from pagr.state.home import Home
from pagr.system.sockets import Connection, serve_socket

_RETRIES_SECONDS = 1  # A waiting hook tries again five times in this.


async def close_bridge(home: Home, _stop: trio.Event) -> None:
    try:
        if not segments(home.event_log):
            raise PagrError(
                f"The log is gone from {home.event_log}.", "`pagr up` begins a new one."
            )
        async with running_bridge(home, closing=True) as transport, trio.open_nursery() as nursery:
            # For a hook whose allow was withheld: it is no longer expected.
            nursery.start_soon(trio.sleep, _RETRIES_SECONDS)
            await _await_listeners(transport)
    except Exception:
        await _deny_off_the_record(home)
        raise


async def _await_listeners(transport: Transport) -> None:
    for approval in list(transport.book.open.values()):
        await transport.waiters.roll_called(approval.request.provider_request_id)
    with trio.move_on_after(RETURN_SECONDS):
        while not (transport.uplink.connected or transport.uplink.problem):  # noqa: ASYNC110
            await trio.sleep(0.02)


async def _deny_off_the_record(home: Home) -> None:
    """A deny is safe without a log, and a hook would otherwise wait for its deadline."""
    answer = fault_answer("Pagr was stopped before anyone answered")

    async def deny(connection: Connection) -> None:
        hook = await read_hook(await connection.line(), connection)
        await hook.finish(hook.spell_answer(answer) if hook.returning else b"")

    with trio.move_on_after(_RETRIES_SECONDS):
        await serve_socket(home.socket("bridge"), deny, trio.TASK_STATUS_IGNORED)
