"""The files that a patch touches, with counts of lines, and its text for whoever asks to see it.

Only the paths and counts go into an action. The text stays in memory while the request waits.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from events.actions import FileAccess, FileOp
from pagr.agents import changes

# Codex trims a line before it looks for a header.
_HEADER = re.compile(r"\*\*\* (Add File|Update File|Delete File|Move to): (.+)", re.DOTALL)
_OPS: dict[str, FileOp] = {
    "Add File": "write",
    "Update File": "edit",
    "Delete File": "delete",
    "Move to": "write",
}
_MARKERS = ("*** End Patch", "*** End of File")


@dataclass(frozen=True)
class FilePatch:
    path: str
    op: FileOp
    hunks: str = field(repr=False)  # Empty where Codex does not say what the file held.
    destination: str | None = None


def whole_file(path: str, op: FileOp, contents: str) -> FilePatch:
    """The app-server gives an added or deleted file's contents, with no signs."""
    sign = "-" if op == "delete" else "+"
    signed = sign + contents.removesuffix("\n").replace("\n", f"\n{sign}")
    return FilePatch(path, op, f"@@\n{signed}" if contents else "")


def parse(patch: str) -> tuple[FilePatch, ...]:
    """From the input of `apply_patch`."""
    files: list[FilePatch] = []
    bodies: list[list[str]] = []
    for line in patch.removesuffix("\n").split("\n"):
        header = _HEADER.fullmatch(line.strip())
        is_movable = bool(files) and files[-1].op == "edit" and not files[-1].destination
        if header and header[1] == "Move to" and is_movable:
            files[-1] = replace(files[-1], destination=header[2])
        elif header:
            files.append(FilePatch(header[2], _OPS[header[1]], ""))
            bodies.append([])
        elif bodies and line.rstrip() not in _MARKERS:
            bodies[-1].append(line)
    return tuple(replace(one, hunks=_hunks(body)) for one, body in zip(files, bodies, strict=True))


def files_of(patches: Iterable[FilePatch]) -> tuple[FileAccess, ...]:
    return tuple(file for patch in patches for file in _files(patch))


def diff_of(patches: Iterable[FilePatch]) -> str:
    return "\n".join(
        changes.file_diff(one.destination or one.path, [one.hunks or "@@"]) for one in patches
    )


def _hunks(lines: list[str]) -> str:
    """A file's first hunk needs no heading in a patch, and does in a diff."""
    return "\n".join(["@@", *lines] if lines and not lines[0].startswith("@@") else lines)


def _files(patch: FilePatch) -> tuple[FileAccess, ...]:
    added, removed = changes.count_hunks(patch.hunks)
    if patch.destination:
        counts = (added, removed) if added or removed else ()
        return FileAccess(patch.path, "delete"), FileAccess(patch.destination, "write", *counts)
    if patch.op == "write":  # It may replace a file, whose lines nobody has counted.
        return (FileAccess(patch.path, "write", added or None),)
    if patch.op == "delete":
        return (FileAccess(patch.path, "delete", removed=removed or None),)
    return (FileAccess(patch.path, patch.op, added, removed),)
