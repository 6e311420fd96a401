"""The one place where text loses its roots and secrets before it leaves the machine."""

import re
from collections.abc import Iterable

from events.actions import OtherRoot
from events.edits import TrackedText
from events.masking import Masker, mask_secrets
from events.roots import Resolve, RootMarkers
from events.text import visible

WINDOW = 12_000  # Text past this is never shown, so it need not be masked.
_PARTIAL_WORD = re.compile(r"\S{1,512}\Z")


class Redactor:
    """Give it the whole text first: what is secret there is then hidden in each excerpt."""

    def __init__(
        self,
        root: str,
        others: Iterable[OtherRoot],
        home: str,
        resolve: Resolve | None = None,
        masker: Masker | None = None,
    ) -> None:
        self._roots = RootMarkers(root, others, home, resolve)
        self._masker = masker or Masker()

    def conceal(self, tracked: TrackedText) -> None:
        """Keep at most `WINDOW` characters. Later spans stay past the end."""
        text = tracked.text
        if len(text) > WINDOW:  # Half of a secret might not be recognised.
            self._masker.learn(text)
            tracked.text = text[: WINDOW - 512] + _PARTIAL_WORD.sub("", text[WINDOW - 512 : WINDOW])
        self._roots.hide(tracked)
        self._masker.hide(tracked)

    def name(self, concealed: str) -> str:
        """A path cannot be code, so it can lose even a secret that looks like a word."""
        return self._masker.mask_name(concealed)


def redact_words(words: str) -> str:
    """For the person's own words, which belong to no project."""
    return visible(mask_secrets(words))
