"""Pairing a machine: it offers its key, shows a code, which the person types in the dashboard."""

import re

from events.errors import Refused
from events.text import one_line
from pagr.gateway.context import Context
from pagr.gateway.store.attempts import Limits
from pagr.gateway.store.devices import Device
from pagr.gateway.store.pairings import PairingRequest

_LIFE_MS = 600_000
# Every release asks each two seconds while it waits. One that was killed cannot say that it left.
_SILENT_MS = 6000
_STARTS: Limits = ((10, 60),)
_GUESSES: Limits = ((10, 60),)
_LETTERS = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ"  # 32, and none that looks like another.


def start_pairing(context: Context, name: str, public_key: str) -> PairingRequest:
    store, now_ms = context.store, context.wall_ms()
    store.attempts.begin("pairing", _STARTS, now_ms)
    store.pairings.drop_expired(now_ms)
    code = "".join(_LETTERS[byte % 32] for byte in context.entropy.random_bytes(8))
    name = one_line(name.strip(), 80) or "unnamed"
    request = PairingRequest(context.entropy.token(), code, name, public_key, now_ms + _LIFE_MS)
    store.pairings.save(request)
    return request


def confirm_pairing(context: Context, typed: str) -> None:
    """A wrong guess is counted and then raised, so catch it inside any transaction."""
    store, now_ms = context.store, context.wall_ms()
    attempt = store.attempts.begin("pairing code", _GUESSES, now_ms)
    request = store.pairings.waiting_with(re.sub(r"[\s-]", "", typed).upper(), now_ms)
    if request is None:
        hint = "Check it, or run `pagr connect` again: a code works once, for ten minutes."
        raise Refused("No machine is waiting with that code.", hint)
    if (
        now_ms - (store.pairings.last_asked_ms(request.id) or request.until_ms - _LIFE_MS)
        > _SILENT_MS
    ):
        hint = "Run `pagr connect` there for a new code. If it is still running, enter this again."
        raise Refused("Nothing was paired: that code's machine has stopped waiting.", hint)
    device = Device(context.entropy.new_id("dev"), request.name, request.public_key, embedded=False)
    with store.transaction():
        store.attempts.forgive(attempt)
        store.devices.save(device)
        # Long enough for the machine to hear of it, however late the code was typed.
        store.pairings.save(request._replace(device_id=device.id, until_ms=now_ms + _LIFE_MS))
