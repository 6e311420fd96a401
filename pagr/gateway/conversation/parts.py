"""Fitting a text to a channel, so that all of it arrives and none of it can pass for Pagr's own."""

from bisect import bisect_right
from collections.abc import Callable

from pagr.gateway.conversation.model import Span, Text

QUOTE = "│ "

_GOES_ON = " …"
_RESERVED = 100  # For a part's number and marks, and a word that it is being sent again.


def fit(
    text: Text, size: Callable[[str], int], max_size: int, has_styles: bool, label: str = ""
) -> list[Text]:
    """Where there are no styles, each further line of an agent's text goes behind a bar."""
    if has_styles:
        return _split(text, size, max_size, label)
    return [
        tuple(Span(_quoted(s.text), "code") if s.style == "code" else s for s in part)
        for part in _split(text, lambda piece: size(_quoted(piece)), max_size, label)
    ]


def first_only(parts: list[Text]) -> Text:
    """Cut to one message, with no number."""
    return parts[0] if len(parts) == 1 else parts[0][1:]


def _quoted(text: str) -> str:
    return text.replace("\n", f"\n{QUOTE}")


def _split(text: Text, size: Callable[[str], int], max_size: int, label: str) -> list[Text]:
    """Numbered parts, if it must be. A span of Pagr's own stays whole if any part can hold it."""
    room = max_size - _RESERVED
    parts: list[list[Span]] = [[]]
    left = room
    for span in text:
        rest = span.text
        if span.style != "code" and left < size(rest) <= room:
            parts.append([])
            left = room
        while size(rest) > left:
            length = bisect_right(range(1, left + 1), left, key=lambda n: size(rest[:n]))
            parts[-1].append(Span(rest[:length], span.style))
            parts.append([Span(QUOTE)] if span.style == "code" else [])
            rest, left = rest[length:], room
        parts[-1].append(Span(rest, span.style))
        left -= size(rest)
    if len(parts) == 1:
        return [text]
    return [
        (
            Span(f"{label}({number}/{len(parts)})\n"),
            *part,
            Span(_GOES_ON if number < len(parts) else ""),
        )
        for number, part in enumerate(parts, 1)
    ]
