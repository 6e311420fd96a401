"""A plan's Markdown, as pieces for a template to escape. Nothing in it is live or hidden."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from events.text import visible

# Each of these would hide what was written, or turn it into something else. They stay as text.
_OFF = ["html_block", "html_inline", "image", "link", "autolink", "reference", "entity", "escape"]
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(_OFF)
_CACHED = 128  # The live list is rendered again at every change.


class Piece(NamedTuple):
    kind: Literal["open", "close", "text"]
    value: str  # A tag that the parser named, or the agent's text.
    number: str = ""  # A list item's, as it was written.


@lru_cache(maxsize=_CACHED)
def plan_pieces(source: str) -> tuple[Piece, ...]:
    """The parser drops surplus table cells and deep nesting. Such a plan is shown as written."""
    source = visible(source)
    pieces = tuple(_pieces(_PARSER.parse(source)))
    shown = "".join(piece.value if piece.kind == "text" else piece.number for piece in pieces)
    return pieces if _substance(shown) == _substance(source) else tuple(_within("pre", source))


def _pieces(tokens: Sequence[Token]) -> Iterator[Piece]:
    for token in tokens:
        if token.type == "inline":
            yield from _pieces(token.children or ())
        elif token.type in ("fence", "code_block"):
            if token.info:
                yield from _within("small", token.info)
            yield from _within("pre", token.content)
        elif token.type == "code_inline":
            yield from _within("code", token.content)
        elif token.tag in ("em", "strong") and token.markup.startswith("_"):
            yield Piece("text", token.markup)  # More often `__init__.py` than emphasis.
        elif token.tag in ("br", "hr"):
            yield Piece("open", token.tag)
        elif not token.nesting:
            yield Piece("text", token.content)
        elif not token.hidden:  # As the paragraphs of a tight list are.
            # A plan's headings rank below its card's.
            tag = token.tag
            if token.type.startswith("heading"):
                tag = "h3" if tag == "h1" else "h4"
            yield Piece("open", tag, token.info) if token.nesting > 0 else Piece("close", tag)


def _within(tag: str, text: str) -> Iterator[Piece]:
    yield from (Piece("open", tag), Piece("text", text), Piece("close", tag))


def _substance(text: str) -> str:
    """What is left without Markdown's own signs."""
    return "".join(sign for sign in text if not (sign.isspace() or sign in "#*_`~>|:.)+=-"))
