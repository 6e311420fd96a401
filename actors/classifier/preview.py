"""What the person is shown. It leaves the machine, so it holds no secret, root or file contents."""

import json
import posixpath
import re

from actors.classifier.contents import FileContents
from actors.classifier.findings import Finding
from actors.classifier.shell.values import UNKNOWN, UNKNOWN_VALUE
from events.actions import (
    AccessFiles,
    Action,
    Fetch,
    FileAccess,
    OtherAction,
    Place,
    RunCommand,
    UseTool,
    WidenSandbox,
)
from events.containment import is_under
from events.excerpts import folder_pattern
from events.masking import Masker
from events.text import one_line, utf16_length, utf16_prefix, visible
from events.verdict import MAX_PREVIEW_UNITS, Reason

ROOT_MARKER = "[project]"
MAX_PART_LENGTH = 200
_MAX_PATH_LENGTH = 80
_MAX_DECIDING_UNITS = 600
_WINDOW = 12_000  # Text past this is never shown, so it need not be masked.
_PARTIAL_WORD = re.compile(r"\S{1,512}\Z")
_PADDING = re.compile(r"[ \t]{40,}|\n(?:[ \t]*+\n){5,}")
_CONTENT_KEY = re.compile(r"(?i)contents?|(?:new|old|file)_?(?:str(?:ing)?|text|source)|patch|diff")


class Redactor:
    """Give it the whole request first: what is secret there is then hidden in each excerpt."""

    def __init__(self, place: Place) -> None:
        self.place = place
        self._masker = Masker()
        self._done: dict[str, str] = {}

    def redact(self, text: str) -> str:
        """At most the first `_WINDOW` characters, masked and without the root or home."""
        if text not in self._done:
            shown = text
            if len(text) > _WINDOW:  # Half of a secret might not be recognised.
                self._masker.learn(text)
                shown = text[: _WINDOW - 512] + _PARTIAL_WORD.sub("", text[_WINDOW - 512 : _WINDOW])
            for folder, marker in ((self.place.root, ROOT_MARKER), (self.place.home, "~")):
                if folder in shown and folder != "/":
                    shown = folder_pattern(folder).sub(marker, shown)
            self._done[text] = self._masker.mask(shown)
        return self._done[text]

    def path(self, path: str) -> str:
        root = self.place.root
        relative = path[len(root) + 1 :] if is_under(path, root) else ""
        return self._masker.mask_name(self.redact(relative or path))

    def reason(self, finding: Finding) -> Reason:
        rule, phrase = finding.rule, finding.rule.phrase
        if finding.only_text:
            phrase = f"holds text that {phrase}"
        if finding.path:
            path = self.path(_spelled(finding.path))
            phrase = f"{phrase}: {one_line(path, _MAX_PATH_LENGTH)}"
        part = one_line(self.redact(finding.part)[: MAX_PART_LENGTH + 1], MAX_PART_LENGTH)
        return Reason(rule.id, rule.tier, phrase, part)


def build(action: Action, redactor: Redactor, contents: FileContents, deciding: Finding) -> str:
    text = _describe(action, redactor, contents)
    shown = _displayed(redactor.redact(text))
    if len(text) <= _WINDOW and utf16_length(shown) <= MAX_PREVIEW_UNITS:
        return shown
    ending = f"\n[cut: the whole is {len(text):,} characters]"
    part = _displayed(redactor.redact(deciding.part))
    if part not in utf16_prefix(shown, MAX_PREVIEW_UNITS - utf16_length(ending)):
        ending += f"\n[Tier {deciding.rule.tier} for] {_shorten(part, redactor, deciding)}"
    return utf16_prefix(shown, MAX_PREVIEW_UNITS - utf16_length(ending)) + ending


def after_fault(action: Action, place: Place) -> str:
    """Heredocs can no longer be told from commands, so only the first line is shown."""
    try:
        redactor = Redactor(place)
        first, _, rest = _describe(action, redactor, FileContents()).partition("\n")
        return one_line(redactor.redact(first), 600) + (
            "\n[cut: more lines follow]" if rest else ""
        )
    except Exception:
        return "[this request could not be shown]"


def _shorten(part: str, redactor: Redactor, deciding: Finding) -> str:
    if utf16_length(part) <= _MAX_DECIDING_UNITS:
        return part
    # What matters in a long command is the path that was named, or else likely to be at one end.
    named = redactor.path(_spelled(deciding.path))
    last = visible(named) if named else part if len(deciding.part) <= _WINDOW else ""
    return f"{utf16_prefix(part, _MAX_DECIDING_UNITS // 2)} […] {last[-_MAX_DECIDING_UNITS // 4 :]}"


def _spelled(path: str) -> str:
    return path.replace(UNKNOWN_VALUE, "…").replace(UNKNOWN, "")


def _displayed(text: str) -> str:
    may_be_padded = "\t" in text or " " * 40 in text or "\n\n\n" in text or " \n" in text
    return visible(_PADDING.sub(_name_padding, text) if may_be_padded else text)


def _name_padding(blanks: re.Match[str]) -> str:
    """A long run of blanks could push the rest of a command out of sight."""
    return "\n[blank lines]\n" if blanks[0][0] == "\n" else f" [{len(blanks[0])} blanks] "


def _describe(action: Action, redactor: Redactor, contents: FileContents) -> str:
    place = redactor.place
    match action:
        case RunCommand(command, leaves_sandbox):
            notes = "[outside the sandbox] " if leaves_sandbox else ""
            if place.cwd.rstrip("/") != place.root:
                notes += f"[in {one_line(redactor.path(place.cwd), 200)}] "
            return notes + contents.fold(command)
        case AccessFiles(files):
            return "\n".join(_file_line(file, place) for file in files) or "[no files]"
        case WidenSandbox(network, files):
            wanted = ["network access"] * network + [_file_line(file, place) for file in files]
            return "\n".join(["widen the sandbox", *wanted])
        case Fetch(target):
            return f"fetch {target}"
        case UseTool(name, arguments):
            return f"{name} {_without_contents(arguments)}".rstrip()
        case OtherAction(description):
            return description


def _file_line(file: FileAccess, place: Place) -> str:
    path = file.path if file.path.startswith("~/") else posixpath.join(place.cwd, file.path)
    if is_under(path, place.root):  # `..` stays: after a symlink it cannot be folded away.
        path = path[len(place.root) :].lstrip("/").removeprefix("./") or "."
    return f"{file.op} " + path.replace("\n", "⏎")


def _without_contents(arguments: str) -> str:
    def summarise(members: dict[str, object]) -> dict[str, object]:
        return {
            key: f"[{len(value)} characters]"
            if isinstance(value, str) and _CONTENT_KEY.fullmatch(key)
            else value
            for key, value in members.items()
        }

    try:
        return json.dumps(json.loads(arguments, object_hook=summarise), ensure_ascii=False)
    except (ValueError, RecursionError):
        return arguments
