"""Making an instruction or an agent's own words fit to be stored and sent."""

import re
from collections.abc import Iterable
from functools import lru_cache

from events.masking import Masker
from events.text import utf16_length, utf16_prefix, visible

_WINDOW = 12_000  # Text past this is never shown, so it need not be masked.
_PARTIAL_WORD = re.compile(r"\S{1,512}\Z")
_CUT = " […]"


@lru_cache(maxsize=64)
def folder_pattern(folder: str) -> re.Pattern[str]:
    # A short name such as `/app` is also the end of many other paths.
    start = "" if folder.count("/") > 1 else r"(?<![\w.\]~-])"
    return re.compile(rf"{start}{re.escape(folder)}(?![\w-]|\.\w)")


class Excerpts:
    """Keep one for a conversation: a secret in the instruction is then hidden in the answer."""

    def __init__(self, root: str, other_roots: Iterable[str], home: str) -> None:
        markers = {home: "~"} | dict.fromkeys(other_roots, "[another project]")
        markers[root] = "[project]"
        self._markers = sorted(markers.items(), key=lambda pair: -len(pair[0]))
        self._masker = Masker()

    def of(self, text: str, units: int) -> str:
        """Without secrets, roots or control characters, and at most `units` long."""
        shown = text = text.strip()
        if len(text) > _WINDOW:  # Half of a secret might not be recognised.
            self._masker.learn(text)
            shown = text[: _WINDOW - 512] + _PARTIAL_WORD.sub("", text[_WINDOW - 512 : _WINDOW])
        for folder, marker in self._markers:
            if folder in shown and folder != "/":
                shown = folder_pattern(folder).sub(marker, shown)
        shown = visible(self._masker.mask(shown))
        return cut_to(shown + _CUT * (len(text) > _WINDOW), units)


def cut_to(text: str, units: int) -> str:
    return text if utf16_length(text) <= units else utf16_prefix(text, units - len(_CUT)) + _CUT
