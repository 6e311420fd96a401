"""Text that knows where in the request it was written."""

from collections.abc import Sequence

from events.edits import Span


class Written(str):
    """It is `verbatim` if it is the very text of its span, and not only made from it."""

    __slots__ = ("span", "verbatim")
    span: Span
    verbatim: bool


def written(text: str, span: Span, verbatim: bool = False) -> Written:
    placed = Written(text)
    placed.span, placed.verbatim = span, verbatim
    return placed


def piece(text: str, start: int, end: int) -> str:
    """A slice, placed as finely as the whole allows."""
    part = text[start:end]
    if not isinstance(text, Written):
        return part
    if not text.verbatim:
        return written(part, text.span)
    start += text.span[0]
    placed = Written(part)  # Every word comes this way, and a call to `written` would show.
    placed.span, placed.verbatim = (start, start + len(part)), True
    return placed


def pieces(text: str, start: int, words: list[str]) -> Sequence[str]:
    """Places words that follow one another from `start`, with one blank between."""
    if not isinstance(text, Written):
        return words
    if not text.verbatim:
        return [written(word, text.span) for word in words]
    placed, start = list(map(Written, words)), start + text.span[0]
    for word in placed:
        word.span, word.verbatim = (start, start + len(word)), True
        start += len(word) + 1
    return placed


def made_from(source: str, value: str) -> str:
    """`value` in the place of `source`. Losing only the quotes around it keeps it verbatim."""
    if not isinstance(source, Written) or type(value) is not str:
        return value
    if value == source:
        return source
    if len(value) == len(source) - 2 and source.startswith(value, 1):
        return piece(source, 1, len(source) - 1)
    return written(value, source.span)


def within(word: str, value: str) -> str:
    """`value` was taken or built from `word`, and has the place of the whole word."""
    return written(value, word.span) if isinstance(word, Written) else value


def spans_of(text: str) -> tuple[Span, ...]:
    return (text.span,) if isinstance(text, Written) else ()
