"""What a signed-in phone does: turn notifications on, remove a phone, and tap a button."""

import re
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import replace
from starlette.responses import JSONResponse, Response

from events.errors import BadUsage, PagrError, Refused
from events.text import one_line
from pagr.gateway.channels.panel import Desk, Panel
from pagr.gateway.channels.push import KIND, notifications
from pagr.gateway.channels.push.phones import (
    Address,
    PushConfig,
    address_of,
    all_phones,
    from_base64url,
    service_of,
    why_off,
)
from pagr.gateway.conversation.buttons import button_key, read_button
from pagr.gateway.conversation.wording import plain
from pagr.gateway.store.subscriptions import Subscription
from pagr.net.addresses import is_loopback

MAX_PHONES = 10

_ID = re.compile(r"[0-9a-f-]{8,40}")


def _values(desk: Desk) -> dict[str, object]:
    from pagr.gateway.channels.push.keys import public_server_key

    host = desk.host
    return {
        "phones": [(phone, why_off(host, phone)) for phone in all_phones(host)],
        "own": host.store.subscriptions.of_session(KIND, desk.session),
        "key": public_server_key(host.store.owner),
        "is_local": is_loopback(urlsplit(desk.origin).hostname),  # Any other address is https.
    }


async def _subscribe(desk: Desk) -> None:
    host, address = desk.host, _read_address(desk)
    name = one_line(desk.field("name"), 40) or "A browser"
    new = Subscription(
        desk.field("id"), name, msgspec.json.encode(address).decode(), host.wall_ms(), desk.csrf
    )

    def record() -> None:
        for phone in all_phones(host):
            if not phone.lost and address_of(phone).endpoint == address.endpoint:
                host.store.subscriptions.remove(KIND, phone.id)
        host.store.subscriptions.add(KIND, desk.session, new)
        if len(all_phones(host)) > MAX_PHONES:
            raise Refused(f"Pagr notifies at most {MAX_PHONES} phones.", "Remove one first.")

    # Every phone is told, so that none is added unnoticed.
    greeting = plain(f"Notifications are on for {name}.")
    await desk.link(msgspec.json.encode(PushConfig()).decode(), greeting, record)


def _read_address(desk: Desk) -> Address:
    from pagr.gateway.channels.push.keys import check_keys

    if not service_of(desk.field("endpoint")):
        raise Refused(
            "This browser's push service is not one that Pagr posts to.",
            "Use Safari, Chrome, Firefox or Edge.",
        )
    try:
        p256dh, auth = from_base64url(desk.field("p256dh")), from_base64url(desk.field("auth"))
        check_keys(p256dh, auth)
    except ValueError:
        raise _unusable() from None
    if not _ID.fullmatch(desk.field("id")):
        raise _unusable()
    return Address(desk.field("endpoint"), p256dh, auth, desk.origin)


def _unusable() -> PagrError:
    return BadUsage("This browser's subscription cannot be used.", "Reload, and try again.")


async def _remove(desk: Desk) -> None:
    def record() -> bool:
        desk.host.store.subscriptions.remove(KIND, desk.field("id"))
        return not all_phones(desk.host)

    await desk.unlink(record)


async def _press(desk: Desk) -> Response:
    """Answers with the notification to show next, or with why nothing was done."""
    store = desk.host.store
    if not store.subscriptions.of_session(KIND, desk.session):
        return _refusal("notifications are off for this phone")
    meant = read_button(button_key(store.owner.key_for, KIND), desk.field("token"))
    request = store.approvals.find(meant[0]) if meant else None
    if not (meant and request):
        return _refusal("Pagr does not know this request")
    if not notifications.takes(request, meant[1]):
        return _refusal("this must be answered on its page")
    in_vain, state, request = await desk.answer(request, meant[1])
    news = "Nothing was done" if in_vain else state or "Your answer is on its way."
    shown = notifications.about(request, news, desk.host.now_ms())
    if in_vain:
        # At a glance, these marks would say that the tap counted.
        earlier = (state or "").lstrip("✅🚫 ")
        # Its own tag, or the outcome's push could replace it before it is read.
        body = f"{in_vain} {earlier}\n{shown.body}"
        shown = replace(shown, tag=f"late-{request.id}", body=body, waits=True)
    body_bytes = notifications.payload(replace(shown, silent=not in_vain))
    return Response(body_bytes, media_type="application/json")


def _refusal(why: str) -> Response:
    return JSONResponse({"refusal": why}, 409)


PANEL = Panel(
    "pagr.gateway.channels.push",
    _values,
    {"subscribe": _subscribe, "remove": _remove, "press": _press},
)
