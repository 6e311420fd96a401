"""Masking a command by its words, and then whatever else is shown or kept of the request."""

from collections.abc import Callable, Iterator

from actors.classifier.credentials.search import find_secrets, find_secrets_in_json
from actors.classifier.credentials.spelling import Spelled
from events.edits import Edit, TrackedText, merged
from events.masking import MASK, Masker
from events.patterns import lazily
from events.secret_signs import may_be_secret

_MAX_READ = 24_000  # Well past all that is shown or kept, so that no secret there is cut in two.
_MAX_EXCERPTED = 64
_LITERAL = lazily(r"[^\0]++")
_PORTS = lazily(r"(?:[\d.]++:)?\d{2,5}:\d{2,5}")
_QUOTING = "'\"\\"
_NO_QUOTING = str.maketrans("", "", _QUOTING)
_FRAGMENT = lazily(r"[^\W_]{4,}+")


class CommandMasker(Masker):
    def __init__(self, must_show: Callable[[str], bool] | None = None) -> None:
        super().__init__(must_show)
        self._gone: dict[str, None] = {}  # Hidden wherever the command had them, without quotes.
        self._read = self._shown = ""
        self._found: list[Edit] = []

    def hide_words(self, tracked: TrackedText, start: int = 0) -> None:
        """The command begins at `start`."""
        self._hide_found(tracked, start, find_secrets)

    def hide_in_arguments(self, tracked: TrackedText) -> None:
        """Those of a tool, as JSON."""
        self._hide_found(tracked, 0, find_secrets_in_json)

    def _hide_found(
        self, tracked: TrackedText, start: int, find: Callable[[str], list[Spelled]]
    ) -> None:
        command = tracked.text[start : start + _MAX_READ]
        secrets = []
        if command != self._read:
            self._read, self._found = command, []
            if found := find(command):
                secrets = [secret for secret in found if self._is_secret(secret.text)]
                self._found = list(_edits(command, secrets))
        if edits := self._found:
            tracked.edit([(start + begin, start + end, new) for begin, end, new in edits])
            self._shown = tracked.text[start : start + _MAX_READ].translate(_NO_QUOTING)
            self._note(secrets)

    def hide_in_excerpt(self, tracked: TrackedText) -> None:
        """An excerpt may be quoted in another way than the command, or hold part of a secret."""
        if not self._gone:
            return
        places = [at for at, char in enumerate(tracked.text[:_MAX_READ]) if char not in _QUOTING]
        bare = TrackedText(tracked.text[:_MAX_READ].translate(_NO_QUOTING))
        spans = [
            (places[at], places[at + len(secret) - 1] + 1)
            for secret in self._gone
            for at in bare.starts_of(secret)
        ]
        tracked.edit([(start, end, MASK) for start, end in merged(spans)])

    def mask_name(self, name: str) -> str:
        bare = name.translate(_NO_QUOTING)
        if len(bare) > 3 and bare not in self._shown and any(bare in gone for gone in self._gone):
            return MASK  # A rule took some of a secret for a path.
        tracked = TrackedText(name)
        self.hide_in_excerpt(tracked)
        return super().mask_name(tracked.text)

    def _is_secret(self, value: str) -> bool:
        return may_be_secret(value) and not _PORTS.fullmatch(value) and not self._runs(value)

    def _note(self, secrets: list[Spelled]) -> None:
        for secret in secrets[:_MAX_EXCERPTED]:
            for literal in _LITERAL.findall(secret.text):
                self._remember(literal)
                bare = literal.translate(_NO_QUOTING)
                for piece in (bare, *_FRAGMENT.findall(literal)[:8]):
                    if piece not in self._shown and len(self._gone) < 4 * _MAX_EXCERPTED:
                        self._gone[piece] = None


def _edits(command: str, secrets: list[Spelled]) -> Iterator[Edit]:
    """Expansions stay, and so do quotes that the rest of the command needs to read the same."""
    literals = [literal for secret in secrets for literal in secret.matches(_LITERAL)]
    if len(literals) > len(
        secrets
    ):  # What joins two expansions, as in `$USER:$PASS`, is no secret.
        literals = [literal for literal in literals if any(map(str.isalnum, literal.text))]
    own = {at for literal in literals for at in _places(literal) if command[at] in _QUOTING}
    for start, end in merged((literal.starts[0], literal.ends[-1]) for literal in literals):
        quotes = "".join(
            command[at] for at in range(start, end) if command[at] in _QUOTING and at not in own
        )
        is_balanced = not (quotes.count("'") % 2 or quotes.count('"') % 2)
        yield start, end, MASK if is_balanced else MASK + quotes


def _places(literal: Spelled) -> Iterator[int]:
    for start, end in zip(literal.starts, literal.ends, strict=True):
        yield from range(start, end)
