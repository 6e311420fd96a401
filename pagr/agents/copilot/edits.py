"""A request to change a file. Copilot calls each an edit, and only its diff says of what kind."""

import re
from functools import partial

from actors.transport.port import Details
from events.actions import AccessFiles, FileAccess
from pagr.agents import changes

_MOST_HEADING_CHARACTERS = 20_000
# A patch that adds or deletes a file is shown with an empty last line that the file lacks.
_SPARE_LINES = ("\n+\n\n", "\n-\n\n")


def described(path: str, diff: str) -> tuple[AccessFiles, Details]:
    """The action has only counts. What was counted stays in the details."""
    *moved, file = _files(path, diff[:_MOST_HEADING_CHARACTERS])
    start = diff.find("\n@@ -")
    if len(diff) > changes.MOST_CHARACTERS:
        return AccessFiles((*moved, file)), Details(diff=lambda: changes.TOO_LARGE)
    if start < 0:
        return AccessFiles((*moved, file)), Details()
    hunks = diff[start + 1 : -3 if diff.endswith(_SPARE_LINES) else None].rstrip("\n")
    counted = FileAccess(path, file.op, *changes.count_hunks(hunks))
    return AccessFiles((*moved, counted)), Details(diff=partial(changes.file_diff, path, [hunks]))


def _files(path: str, heading: str) -> list[FileAccess]:
    if heading.startswith(f"\ndiff --git a{path} b/dev/null\n"):
        return [FileAccess(path, "delete")]
    if heading.startswith(f"\ndiff --git a{path} b{path}\nindex "):
        return [FileAccess(path, "edit")]
    moved = re.match(rf"\ndiff --git a(/.*?) b{re.escape(path)}\n", heading, re.DOTALL)
    sources = [FileAccess(moved[1], "delete")] if moved and moved[1] != path else []
    return [*sources, FileAccess(path, "write")]
