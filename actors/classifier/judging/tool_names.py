"""The words in a tool's name, and in the names of its arguments."""

from typing import NamedTuple

from events.patterns import lazily

_LONGEST = 200
_WORD = lazily(r"[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z]+[0-9]*")
_UNSPLIT = lazily(r"[a-z0-9]+")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def words_of(name: str) -> tuple[str, ...]:
    """In lower case, from snake, kebab or camel case."""
    return tuple(map(str.lower, _WORD.findall(name[:_LONGEST])))


class ToolName(NamedTuple):
    server: frozenset[str]  # With each word whole too, since `PayPal` is not camel case.
    words: tuple[str, ...]

    @classmethod
    def read(cls, name: str) -> "ToolName":
        """From `mcp__server__tool`, whatever a plugin adds to the server's name, or a bare name."""
        server, tool = "", name
        if name.startswith("mcp__") and "__" in name[5:]:
            server, _, tool = name[5:].partition("__")
        whole = _UNSPLIT.findall(server[:_LONGEST].lower())
        return cls(frozenset((*words_of(server), *whole)), words_of(tool))

    def has(self, words: frozenset[str]) -> bool:
        return not words.isdisjoint(self.words)

    def mentions(self, words: frozenset[str]) -> bool:
        """In the server's name or in the tool's."""
        return self.has(words) or not words.isdisjoint(self.server)
