"""What the person is shown. It leaves the machine, so it holds no secret, root or file contents."""

import re
from collections.abc import Sequence

from actors.classifier.credentials.masker import CommandMasker
from actors.classifier.description import describe
from actors.classifier.judging.contents import FileContents
from actors.classifier.judging.findings import Finding
from actors.classifier.shell.origins import Written, spans_of
from actors.classifier.shell.values import UNKNOWN, UNKNOWN_VALUE
from events.actions import Action, Place, RunCommand, UseTool
from events.base import Tier
from events.containment import is_under
from events.edits import Span, TrackedText, merged
from events.patterns import lazily
from events.redaction import WINDOW, Redactor
from events.roots import Resolve
from events.text import make_visible, one_line, utf16_length, utf16_prefix, visible
from events.verdict import MAX_PREVIEW_UNITS, Marks, Reason

MAX_PART_LENGTH = 200
_MAX_PATH_LENGTH = 80
_MAX_DECIDING_UNITS = 600
_PADDING = lazily(r"[ \t]{40,}|\n(?:[ \t]*+\n){5,}")


class RequestRedactor(Redactor):
    """For one request, whose parts and paths are shown more than once."""

    def __init__(self, place: Place, masker: CommandMasker, resolve: Resolve | None = None) -> None:
        self.place, self.masker = place, masker
        super().__init__(place.root, place.other_roots, place.home, resolve, masker)
        self._done: dict[str, str] = {}
        self._described = self._unread = ""
        self._is_untouched = False  # Then no command of the request has anything to hide either.

    def is_clear(self, text: str) -> bool:
        return (
            self._is_untouched
            and isinstance(text, Written)
            and text.verbatim
            and text in self._described
        )

    def redact(self, text: str) -> str:
        if self.is_clear(text):
            return str(text)
        if text not in self._done:
            self.conceal_excerpt(TrackedText(str(text)))
        return self._done[text]

    def conceal_request(self, tracked: TrackedText, action: Action, command_start: int) -> None:
        text = self._described = tracked.text
        if isinstance(action, RunCommand):
            self._unread = "" if text.endswith(action.command) else action.command
            self.masker.hide_words(tracked, command_start)
        elif isinstance(action, UseTool):
            self.masker.hide_in_arguments(tracked)
        self.conceal(tracked)
        self._is_untouched = tracked.text == text
        self._done[text] = tracked.text

    def conceal_excerpt(self, tracked: TrackedText) -> None:
        text = tracked.text
        if self._unread and text not in self._described:  # It may come from a folded heredoc.
            self.masker.hide_words(TrackedText(self._unread))
            self._unread = ""
        self.masker.hide_in_excerpt(tracked)
        self.conceal(tracked)
        self._done[text] = tracked.text

    def path(self, path: str) -> str:
        root = self.place.root
        relative = path[len(root) + 1 :] if is_under(path, root) else ""
        return self.name(self.redact(relative or path))

    def reason(self, finding: Finding) -> Reason:
        rule, phrase = finding.rule, finding.rule.phrase
        if finding.only_text:
            phrase = f"holds text that {phrase}"
        if finding.path:
            path = self.path(_spelled(finding.path))
            phrase = f"{phrase}: {one_line(path, _MAX_PATH_LENGTH)}"
        part = one_line(self.redact(finding.part)[: MAX_PART_LENGTH + 1], MAX_PART_LENGTH)
        return Reason(rule.id, rule.tier, phrase, part)


def build(
    action: Action,
    redactor: RequestRedactor,
    contents: FileContents,
    deciding: Finding,
    spans: list[Span],
) -> tuple[str, Marks]:
    """The preview, and where `spans` are in it."""
    tier, own = deciding.rule.tier, spans_of(deciding.part)
    # A Tier C finding may rest on text that is far from its command, such as a heredoc's line.
    needed = [*own, *(deciding.where if tier == "C" else ())]
    tracked, command_start = _described(
        action, redactor, contents, [*needed, *merged(spans)] if spans else needed
    )
    text, in_text = tracked.text, tracked.spans
    redactor.conceal_request(tracked, action, command_start)
    _display(tracked)
    shown, marked = tracked.text, tracked.spans[len(needed) :]
    if len(text) <= WINDOW and utf16_length(shown) <= MAX_PREVIEW_UNITS:
        return shown, _marks(shown, marked, tier)
    ending, kept = f"\n[cut: the whole is {len(text):,} characters]", TrackedText("")
    room = len(utf16_prefix(shown, MAX_PREVIEW_UNITS - utf16_length(ending)))
    lost = next((at for at in range(len(needed)) if tracked.spans[at][1] > room), None)
    if lost is not None:
        part = deciding.part if lost < len(own) else text[slice(*in_text[lost])].strip()
        kept = _shorten(part, redactor, deciding.path, _words_in(part, spans))
        ending += f"\n[Tier {tier} for] {kept.text}"
    start = utf16_prefix(shown, MAX_PREVIEW_UNITS - utf16_length(ending))
    shown = start + ending
    marked = [(begin, min(end, len(start))) for begin, end in marked if begin < len(start)]
    at = len(shown) - len(kept.text)
    marked += [(at + begin, at + end) for begin, end in kept.spans or [(0, len(kept.text))]]
    return shown, _marks(shown, marked, tier, len(start))


def after_fault(action: Action, place: Place) -> str:
    """Heredocs can no longer be told from commands, so only the first line is shown."""
    try:
        redactor = RequestRedactor(place, CommandMasker())
        tracked, command_start = _described(action, redactor, FileContents(), [])
        redactor.conceal_request(tracked, action, command_start)
        first, _, rest = tracked.text.partition("\n")
        return one_line(first, 600) + ("\n[cut: more lines follow]" if rest else "")
    except Exception:
        return "[this request could not be shown]"


def _described(
    action: Action, redactor: RequestRedactor, contents: FileContents, spans: list[Span]
) -> tuple[TrackedText, int]:
    """The action in words, and where in them a command starts, after any notes."""
    tracked = describe(action, redactor.place, contents, redactor.path, [*spans, (0, 1)])
    *tracked.spans, (start, _) = tracked.spans
    return tracked, start


def _marks(shown: str, spans: Sequence[Span], tier: Tier, length: int | None = None) -> Marks:
    """Where no one part set the tier, as in a loop of harmless commands, the whole did."""
    if tier == "A":
        return ()
    return _trimmed(shown, spans) or _trimmed(shown, [(0, length or len(shown))])


def _trimmed(shown: str, spans: Sequence[Span]) -> Marks:
    marks = []
    for start, end in merged(spans):
        part = shown[start:end]
        if words := part.strip():
            begin = start + len(part) - len(part.lstrip())
            marks.append((begin, begin + len(words)))
    return tuple(marks)


def _words_in(part: str, spans: list[Span]) -> list[Span]:
    """What is marked in `part`, counted from its start, unless that is all of it."""
    if not isinstance(part, Written) or not part.verbatim:
        return []
    first, last = part.span
    inside = [(a - first, b - first) for a, b in merged(spans) if first <= a and b <= last]
    return [] if inside == [(0, len(part))] else inside


def _shorten(part: str, redactor: RequestRedactor, path: str, words: list[Span]) -> TrackedText:
    tracked = TrackedText(str(part), words)
    if not redactor.is_clear(part):
        redactor.conceal_excerpt(tracked)
    _display(tracked)
    shown = tracked.text
    if utf16_length(shown) <= _MAX_DECIDING_UNITS:
        return tracked
    # What matters in a long command is the path that was named, or else likely to be at one end.
    named = redactor.path(_spelled(path))
    last = visible(named) if named else shown if len(part) <= WINDOW else ""
    start = utf16_prefix(shown, _MAX_DECIDING_UNITS // 2)
    last = last[-_MAX_DECIDING_UNITS // 4 :]
    short = f"{start} […] {last}"
    return TrackedText(short, [(len(short) - len(last), len(short))] if words and named else [])


def _spelled(path: str) -> str:
    return path.replace(UNKNOWN_VALUE, "…").replace(UNKNOWN, "")


def _display(tracked: TrackedText) -> None:
    text = tracked.text.replace("\t", " ")
    if " " * 40 in text or ("\n" in text and "\n" * 6 in text.replace(" ", "")):
        tracked.sub(_PADDING, _name_padding)
    make_visible(tracked)


def _name_padding(blanks: re.Match[str]) -> str:
    """A long run of blanks could push the rest of a command out of sight."""
    return "\n[blank lines]\n" if blanks[0][0] == "\n" else f" [{len(blanks[0])} blanks] "
