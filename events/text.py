"""Measuring and showing text that came from an agent or a person."""

import json
import re

from events.edits import TrackedText

# Controls, characters that reorder or hide text, and the surrogates of undecodable bytes.
_MISLEADING = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u00ad\u061c\u180e\u200b\u200e\u200f\u2028-\u202e"
    "\u2060-\u206f\ud800-\udfff\ufeff\ufff9-\ufffb\U000e0000-\U000e007f]"
)
_PLAIN_ASCII = b"\t\n" + bytes(range(0x20, 0x7F))


def utf16_length(text: str) -> int:
    """Length as JavaScript, Telegram and the wire protocol count it."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def utf16_prefix(text: str, units: int) -> str:
    """The longest start of `text` within `units`, never splitting a character."""
    return text[:units].encode("utf-16-le", "replace")[: units * 2].decode("utf-16-le", "ignore")


def visible(text: str) -> str:
    """Escape whatever could mislead a reader or drive a terminal. Newlines and tabs stay."""
    return text if _is_plain(text) else _MISLEADING.sub(_escape, text)


def make_visible(tracked: TrackedText) -> None:
    if not _is_plain(tracked.text):
        tracked.sub(_MISLEADING, _escape)


def _is_plain(text: str) -> bool:
    return text.replace("\n", "").replace("\t", "").isprintable()  # Nothing misleading is.


def _escape(found: re.Match[str]) -> str:
    return found[0].encode("unicode_escape").decode()


def one_line(text: str, width: int | None = None) -> str:
    """`visible` text for a place that has one line, cut to `width` characters if given."""
    line = str(text) if text.isprintable() else visible(text).replace("\n", "⏎").replace("\t", " ")
    return line if width is None or len(line) <= width else line[: width - 1] + "…"


def visible_json(document: str) -> str:
    """The same JSON, with whatever `visible` would escape spelled as JSON escapes."""
    if document.isascii() and not document.encode().translate(None, _PLAIN_ASCII):
        return document
    return _MISLEADING.sub(lambda found: json.dumps(found[0])[1:-1], document)
