"""What is known about arguments and about the data that flows between commands."""

from typing import NamedTuple

from actors.classifier.shell.origins import made_from
from actors.classifier.shell.script import Heredoc

# No real argument holds a NUL, so one marks the place where a value stops being known. What
# follows it is a variable's name, which is unknown again when the text is read as a script.
UNKNOWN = "\0"
UNKNOWN_VALUE = UNKNOWN + "${_}"
DOWNLOADED_NAME = "${_downloaded}"
DOWNLOADED = UNKNOWN + DOWNLOADED_NAME

MAX_GIST = 16 * 1024
STANDARD_INPUT = ("-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0")

# Every folder that the shell may be in. None is one that cannot be known.
Folders = tuple[str | None, ...]


class Stream(NamedTuple):
    """`unread` marks a heredoc's text that no command has yet taken as code or as a message."""

    text: str | None = None
    downloaded: bool = False
    unread: bool = False
    heredoc: Heredoc | None = None
    saved_to: tuple[str, ...] = ()
    resembles: str = ""  # Text that it was made from, when its own is not known.

    @property
    def gist(self) -> str:
        """Good enough to search for Tier C, but not to use as a value."""
        return self.text or self.resembles


NOTHING = Stream()


def merge(first: Stream, second: Stream) -> Stream:
    if second is NOTHING:
        return first
    texts = dict.fromkeys(filter(None, (first.gist, second.gist)))
    text = "\n".join(texts)[:MAX_GIST]
    if len(texts) == 1:
        text = made_from(first.gist or second.gist, text)
    return Stream(downloaded=first.downloaded or second.downloaded, resembles=text)
