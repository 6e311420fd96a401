"""What a notification says, and which buttons it may have."""

from bisect import bisect_right
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from events.base import Value
from events.text import one_line
from pagr.gateway.channels.base import Button
from pagr.gateway.conversation import wording
from pagr.gateway.conversation.buttons import read_button
from pagr.gateway.conversation.model import Request, Text
from pagr.gateway.conversation.naming import facts_line, heading
from pagr.gateway.conversation.parts import QUOTE

MAX_BYTES = 3993  # With its header, padding and tag, the 4096 that every service takes.
# A banner can show its buttons under one line of text, and never says that it has clipped it.
MAX_ALLOWED_LENGTH = 40

_MAX_TITLE_LENGTH = 160
_LABELS = {"allow": "Allow", "deny": "Deny"}


class Notification(Value, frozen=True):
    """As static/worker.js reads it."""

    tag: str  # It replaces an earlier one with the same tag,
    at: int  # unless that one is newer.
    title: str
    body: str
    page: str = "/"
    buttons: tuple[Button, ...] = ()
    silent: bool = False
    waits: bool = False  # It stays on the screen until it is dealt with.
    csrf: str = ""


def is_read_at_a_glance(request: Request) -> bool:
    """Other scripts are left out, since their letters can be several times as wide."""
    preview = wording.preview(request)
    return len(preview) <= MAX_ALLOWED_LENGTH and preview.isascii() and preview.isprintable()


def takes(request: Request, option_id: str) -> bool:
    """Whether a notification's button may give this answer. Any other needs the page."""
    if request.kind != "approval" or request.decision_of(option_id) != option_id:
        return False
    return option_id == "deny" or (request.prompt.tier != "C" and is_read_at_a_glance(request))


def prompt(request: Request, offered: Sequence[Button], key: bytes, at: int) -> Notification:
    buttons = tuple(
        Button(_LABELS[meant[1]], token)
        for _, token in offered
        if (meant := read_button(key, token)) and takes(request, meant[1])
    )
    lines = [_gist(request)]
    if request.kind == "approval":
        wish = "⚠️ " * (request.prompt.tier == "C") + wording.wish(request)
        lines += [f"Why: {one_line(reason.phrase, 200)}" for reason in request.prompt.reasons[:1]]
        lines += [wording.TIER_C_LINE] * (request.prompt.tier == "C")
    else:
        wish = f"Has a {request.kind}"
    lines += facts_line(request), "Tap to open it."
    return replace(about(request, wish, at), body="\n".join(lines), buttons=buttons, waits=True)


def about(request: Request, news: str, at: int) -> Notification:
    """The news comes first, where no phone clips it."""
    title = one_line(f"{news.removesuffix('.')} · {heading(request)}", _MAX_TITLE_LENGTH)
    body = f"{_gist(request)}\n{facts_line(request)}"
    return Notification(request.id, at, title, body, f"/requests/{request.id}")


def note(key: str, text: Text, at: int) -> Notification:
    return Notification(key, at, "Pagr", "".join(span.text for span in text))


def payload(notification: Notification) -> bytes:
    """Its body is cut to fit. One that has an Allow button is far too short for that."""

    def cut(length: int) -> bytes:
        return msgspec.json.encode(replace(notification, body=f"{notification.body[:length]}…"))

    whole = msgspec.json.encode(notification)
    if len(whole) <= MAX_BYTES:
        return whole
    return cut(bisect_right(range(1, MAX_BYTES), MAX_BYTES, key=lambda length: len(cut(length))))


def _gist(request: Request) -> str:
    """Each further line of an agent's text goes behind a bar, so that it cannot pass for Pagr's."""
    if request.withheld:
        return "Its words were not sent."
    if request.plan:
        return one_line(request.plan.text, 300)
    if request.questions:
        return one_line(request.questions[0].text, 300)
    return wording.preview(request).replace("\n", f"\n{QUOTE}")
