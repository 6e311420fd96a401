"""Making an instruction or an agent's own words fit to be stored and sent."""

from collections.abc import Iterable

from events.actions import OtherRoot
from events.edits import TrackedText
from events.redaction import WINDOW, Redactor
from events.roots import ANOTHER_PROJECT
from events.text import utf16_length, utf16_prefix, visible

_CUT = " […]"


class Excerpts:
    """Keep one for a conversation: a secret in the instruction is then hidden in the answer."""

    def __init__(self, root: str, other_roots: Iterable[str], home: str) -> None:
        others = (OtherRoot(path, ANOTHER_PROJECT) for path in other_roots)
        self._redactor = Redactor(root, others, home)

    def of(self, text: str, units: int) -> str:
        """Without secrets, roots or control characters, and at most `units` long."""
        text = text.strip()
        shown = TrackedText(text)
        self._redactor.conceal(shown)
        return cut_to(visible(shown.text) + _CUT * (len(text) > WINDOW), units)


def cut_to(text: str, units: int) -> str:
    return text if utf16_length(text) <= units else utf16_prefix(text, units - len(_CUT)) + _CUT
