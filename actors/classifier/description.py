"""An action in words, before anything is masked or cut."""

import posixpath
from collections.abc import Callable

from actors.classifier.judging.contents import FileContents
from actors.classifier.judging.tool_arguments import shown_arguments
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
from events.edits import Span, TrackedText
from events.text import one_line

# A finding's spans count from the start of the command, target, tool's name or list of lines.
SANDBOX_NOTE: Span = (-2, -1)  # Stands for the note before a command that leaves its sandbox.
_LEAVES_SANDBOX = "[outside the sandbox] "


def describe(
    action: Action,
    place: Place,
    contents: FileContents,
    show_path: Callable[[str], str],
    spans: list[Span],
) -> TrackedText:
    match action:
        case RunCommand():
            tracked = TrackedText(action.command, spans)
            contents.fold(tracked)
            if place.cwd.rstrip("/") != place.root:
                tracked.prepend(f"[in {one_line(show_path(place.cwd), 200)}] ")
            if action.leaves_sandbox:
                tracked.prepend(_LEAVES_SANDBOX)
                note = 0, len(_LEAVES_SANDBOX)
                pairs = zip(spans, tracked.spans, strict=True)
                tracked.spans = [note if given == SANDBOX_NOTE else span for given, span in pairs]
            return tracked
        case AccessFiles() | WidenSandbox():
            return TrackedText("\n".join(lines_of(action, place)) or "[no files]", spans)
        case Fetch(target):
            tracked = TrackedText(target, spans)
            tracked.prepend("fetch ")
            return tracked
        case UseTool(name):
            return TrackedText(f"{name} {shown_arguments(action)}".rstrip(), spans)
        case OtherAction(description):
            return TrackedText(description, spans)


def lines_of(action: AccessFiles | WidenSandbox, place: Place) -> list[str]:
    """One for each thing asked for. The files come last."""
    lines = [_file_line(file, place) for file in action.files]
    if isinstance(action, AccessFiles):
        return lines
    return ["widen the sandbox", *["network access"] * action.network, *lines]


def _file_line(file: FileAccess, place: Place) -> str:
    path = file.path if file.path.startswith("~/") else posixpath.join(place.cwd, file.path)
    if is_under(path, place.root):  # `..` stays: after a symlink it cannot be folded away.
        path = path[len(place.root) :].lstrip("/").removeprefix("./") or "."
    counts = zip("+-", (file.added, file.removed), strict=True)
    lines = " ".join(f"{sign}{count}" for sign, count in counts if count is not None)
    return f"{file.op} " + path.replace("\n", "⏎") + (lines and f" ({lines})")
