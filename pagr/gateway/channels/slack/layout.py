"""A text as Slack's blocks. None of it is markup, so an agent mentions nobody and links nowhere."""

import re
from collections.abc import Iterator, Sequence

from events.text import utf16_prefix
from pagr.gateway.channels.base import Button, Text
from pagr.gateway.conversation.model import Span
from pagr.gateway.conversation.parts import QUOTE

MAX_UNITS = 3000  # Slack states none for rich text. This is its limit for a section.
MAX_BUTTONS = 25

_MAX_LABEL_UNITS = 75
_MAX_NOTIFICATION_BYTES = 3900  # An edit's holds 4000, in a unit that Slack does not name.
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# Within each thing that Slack or a phone would take for an address or a mention.
_JOINTS = re.compile(r"(?<=:)(?=//)|(?<=\w\.)(?=\w)|(?<=@)(?=\w)")
_WORD_JOINER = "\u2060"

Json = dict[str, object]


def content(text: Text, buttons: Sequence[Button] = (), own_address: str | None = None) -> Json:
    """Only Pagr's own mentions of `own_address` become links."""
    blocks: list[Json] = [{"type": "rich_text", "elements": _paragraphs(text, own_address)}]
    if buttons:
        keys = [_button(place, button) for place, button in enumerate(buttons)]
        blocks.append({"type": "actions", "elements": keys})
    return {"blocks": blocks, "text": _notification(text), "parse": "none", "link_names": False}


def _paragraphs(text: Text, own_address: str | None) -> list[Json]:
    paragraphs: list[Json] = []
    section: list[Json] = []
    for span in (span for span in text if span.text):  # Slack refuses an empty element.
        if span.style == "code" and "\n" in span.text:
            paragraphs.append({"type": "rich_text_preformatted", "elements": [_words(span.text)]})
            section = []
            continue
        if not section:
            paragraphs.append({"type": "rich_text_section", "elements": section})
        section += _elements(span, own_address)
    return paragraphs


def _elements(span: Span, own_address: str | None) -> Iterator[Json]:
    if span.style != "plain":
        yield _words(span.text, span.style)
    elif not own_address:
        yield _words(span.text)
    else:
        own_link = rf"(?<!\S)({re.escape(own_address)}(?:/[\w/-]*)?)(?!\S)"
        for place, piece in enumerate(re.split(own_link, span.text)):
            if piece:
                yield {"type": "link", "url": piece} if place % 2 else _words(piece)


def _words(text: str, *styles: str) -> Json:
    return {"type": "text", "text": text, "style": dict.fromkeys((*styles, "unlink"), True)}


def _button(place: int, button: Button) -> Json:
    label = utf16_prefix(button.label, _MAX_LABEL_UNITS)
    return {
        "type": "button",
        "text": {"type": "plain_text", "text": label, "emoji": False},
        "action_id": f"answer-{place}",
        "value": button.token,
    }


def _notification(text: Text) -> str:
    """Slack reads this as markup, and shows it without styles."""
    words = "".join(
        span.text.replace("\n", f"\n{QUOTE}") if span.style == "code" else span.text
        for span in text
    )
    inert = _JOINTS.sub(_WORD_JOINER, words).translate(_ENTITIES).encode(errors="replace")
    if len(inert) <= _MAX_NOTIFICATION_BYTES:
        return inert.decode()
    start = inert[:_MAX_NOTIFICATION_BYTES].decode(errors="ignore")
    return re.sub(r"&\w*\Z", "", start) + "…"
