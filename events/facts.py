"""The questions that may be asked of a filesystem, so that answers can be recorded and replayed."""

from typing import Literal, Protocol

from events.base import Value

PathKind = Literal["missing", "file", "folder", "other"]


class Facts(Protocol):
    """Paths are absolute. No method raises for a path that is missing, unreadable or malformed."""

    def resolve(self, path: str) -> str:
        """Follow symlinks and take the disk's spelling while the path exists; append the rest."""

    def kind(self, path: str) -> PathKind:
        """What is there, after following symlinks."""

    def entries(self, folder: str) -> tuple[str, ...] | None:
        """The sorted names in a folder, none if it is missing, or None if they cannot be listed."""


class Filesystem(Facts, Protocol):
    def read_text(self, path: str) -> str | None:
        """A small regular file's text, or None. Only the registry reads contents."""


class Fact(Value, frozen=True, array_like=True):
    question: Literal["resolve", "kind", "entries"]
    path: str
    answer: str | tuple[str, ...] | None
