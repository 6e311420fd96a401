"""What a rule's pattern can stand for. Its shape decides, and a short one can have two senses."""

import re
import shlex
from typing import NamedTuple

from events.patterns import lazily

MAX_PATTERN_LENGTH = 200

LOCAL_WORK = "@local-work"
WEB_SEARCH = "@web-search"
PRESETS = {
    LOCAL_WORK: (
        "a Tier A command under a runner (uv run, npx, bundle exec, ./gradlew, .venv/bin/…),"
        " if it fetches no new package",
        "a quoted | or ; that is only a pattern, a message or printed text",
        "staging and unstaging, and git commit, with a heredoc for its message",
        "making a git branch, and git fetch",
        "reading with gh or glab",
    ),
    WEB_SEARCH: ("an agent's web searches, but not fetching a page",),
}

_QUOTED = lazily(r"""'[^']*'|"[^"]*"|\\.""")
_SHELL_SYNTAX = lazily(r"[|;&<>`$()]")
_AND_THE_REST = lazily(r"(?: \*|:\*| …| \.\.\.)\Z")
_ASSIGNMENT = lazily(r"\w+=")
_URL = lazily(r"https?://([^/?#]+)/?")
_HOST = lazily(r"(?:\*\.)?[a-z0-9-]+(?:\.[a-z0-9-]+)+|localhost", re.IGNORECASE)
_TOOL = lazily(r"mcp__[\w.*-]+|[A-Za-z][\w.-]*")
_GLOB = lazily(r"[*?\[]")
_PATH = lazily(r".*[./*?].*|[A-Z]\w*")  # `docker` is a command, though a folder has that name.


class Pattern(NamedTuple):
    """Each sense that it has."""

    words: tuple[str, ...] = ()  # A command's first words.
    tool: str = ""
    path: str = ""
    host: str = ""
    preset: str = ""


def usual_form(text: str) -> str:
    """Without what people add to say "and so on". Raises ValueError as `read_pattern` does."""
    text = _AND_THE_REST.sub("", text.strip())
    if url := _URL.fullmatch(text):
        text = url[1]
    read_pattern(text)
    return text if _QUOTED.search(text) else " ".join(text.split())


def read_pattern(text: str) -> Pattern:
    """The ValueError's message completes "The pattern …"."""
    words = _words_of(text)
    first = words[0]
    if first.startswith("@") and "/" not in first:
        if text not in PRESETS:
            raise ValueError(f"is no preset (there are {' and '.join(PRESETS)})")
        return Pattern(preset=text)
    if "://" in first:
        raise ValueError("is an address, but a rule for fetches takes only the host")
    if len(words) > 1:
        if any(map(_GLOB.search, _QUOTED.sub("", text).split()[:1])):
            raise ValueError("has a wildcard in a program's name")
        return Pattern(words)
    if first.startswith("mcp__"):
        if not _TOOL.fullmatch(first):
            raise ValueError("is not a tool's name")
        return Pattern(tool=first)
    is_glob = bool(_GLOB.search(first))
    is_a_program = first.startswith("./") and not is_glob and not first.endswith("/")
    return Pattern(
        words=() if is_glob else words,
        tool=first if _TOOL.fullmatch(first) else "",
        path=first if _PATH.fullmatch(first) and not is_a_program else "",
        host=first.lower() if _HOST.fullmatch(first) else "",
    )


def in_words(pattern: str) -> str:
    """With a sign that a command may go on, where the pattern can only be a command's start."""
    try:
        senses = read_pattern(pattern)
    except ValueError:  # Its secrets or roots have been hidden.
        return pattern
    is_a_command = len(senses.words) > 1 or (senses.words and not senses.path and not senses.host)
    return f"{pattern} …" if is_a_command else pattern


def _words_of(text: str) -> tuple[str, ...]:
    if len(text) > MAX_PATTERN_LENGTH:
        raise ValueError(f"is longer than {MAX_PATTERN_LENGTH} characters")
    if not text.isprintable():
        raise ValueError("holds a line break or an invisible character")
    if syntax := _SHELL_SYNTAX.search(_QUOTED.sub("", text)):
        raise ValueError(f"holds `{syntax[0]}`, but a rule names one command, in plain words")
    try:
        words = tuple(shlex.split(text) if re.search(r"""['"\\]""", text) else text.split())
    except ValueError:
        raise ValueError("has a quote that is not closed") from None
    if not words or not words[0]:
        raise ValueError("is empty")
    if _ASSIGNMENT.match(words[0]):
        raise ValueError("starts with a variable, which no rule covers")
    return words
