"""The files in a call of `apply_patch`. OpenCode reads a header more loosely than Codex does."""

import re

from events.actions import FileAccess, FileOp
from pagr.agents import changes

_HEADER = re.compile(r"^\*\*\* (Add File|Update File|Delete File|Move to):(.*)\n?", re.MULTILINE)
_END = re.compile(r"^\*\*\* End (?:Patch|of File).*\n?", re.MULTILINE)
_OPS: dict[str, FileOp] = {
    "Add File": "write",
    "Update File": "edit",
    "Delete File": "delete",
    "Move to": "write",
}
# What JavaScript's `trim` removes, which is not quite what Python's `strip` does.
_SPACE = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)


def parse(patch: str) -> list[tuple[FileAccess, str]]:
    """Each file, with its hunks."""
    _, *parts = _HEADER.split(patch)
    files: list[tuple[FileAccess, str]] = []
    for verb, path, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if verb == "Move to" and files and files[-1][0].op == "edit":
            files[-1] = FileAccess(files[-1][0].path, "delete"), files[-1][1]
        hunks = _END.sub("", body).rstrip("\n")
        hunks = hunks if hunks.startswith("@@") else f"@@\n{hunks}".rstrip("\n")
        added, removed = changes.count_hunks(hunks)
        counts = {"Add File": (added, None), "Delete File": (None, None)}.get(
            verb, (added, removed)
        )
        files.append((FileAccess(path.strip(_SPACE), _OPS[verb], *counts), hunks))
    return files
