"""What helps a person decide on a tool call: its counts of lines, its change and its claim."""

from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

from msgspec.structs import replace

from actors.transport.port import Details
from events.actions import AccessFiles, Action
from pagr.agents import changes
from pagr.agents.changes import Counts
from pagr.agents.claude.payloads import ToolCall, action_for

_MOST_COUNTED_EDITS = 20


class _Passage(NamedTuple):
    old: str | None  # None if the call does not say what it replaces.
    new: str
    note: str = ""
    repeats: bool = False


def described(call: ToolCall) -> tuple[Action, Details]:
    """The action has only counts. What was counted stays in the details."""
    action, claim = action_for(call), _claim(call)
    passages = _passages(call.tool_name, call.tool_input)
    if not (passages and isinstance(action, AccessFiles)):
        return action, Details(claim)
    (file,) = action.files
    if sum(len(one.old or "") + len(one.new) + 1 for one in passages) > changes.MOST_CHARACTERS:
        return action, Details(claim, lambda: changes.TOO_LARGE)
    added, removed = Counts() if _may_overlap(passages) else changes.total(map(_count, passages))
    counted = AccessFiles((replace(file, added=added, removed=removed),))
    return counted, Details(claim, partial(_diff, file.path, passages))


def _claim(call: ToolCall) -> str:
    """To an MCP tool, `description` is an argument like any other."""
    is_mcp = call.tool_name.startswith("mcp__")
    return "" if is_mcp else changes.claim_in(call.tool_input.get("description"))


def _passages(tool: str, given: dict[str, Any]) -> list[_Passage]:
    """Empty unless all of the change can be read."""
    match tool, given:
        case "Write", {"content": str(content)}:
            return [_Passage(None, content, changes.WHOLE_FILE)]
        case "Edit", {"old_string": str(old), "new_string": str(new)}:
            repeats = bool(given.get("replace_all"))
            return [_Passage(old, new, "wherever it occurs" * repeats, repeats)]
        case "MultiEdit", {"edits": list(edits)}:
            each = [_passages("Edit", edit) for edit in edits]
            return [one for (one,) in each] if all(each) else []
        case "NotebookEdit", {"edit_mode": "delete"}:
            return [_Passage(None, "", "a cell is deleted")]
        case "NotebookEdit", {"edit_mode": "insert", "new_source": str(source)}:
            return [_Passage("", source, "a new cell")]
        case "NotebookEdit", {"new_source": str(source)}:
            return [_Passage(None, source, "a whole cell, in place of the one that is there")]
    return []


def _count(passage: _Passage) -> Counts:
    old, new = passage.old, passage.new
    if passage.repeats:
        return Counts()
    if old is None:
        return Counts(added=changes.count_lines(new))
    counts = changes.count_replacement(old, new)
    # Deleting part of a line leaves the rest of it, and deleting all of it leaves nothing.
    return counts._replace(added=None) if not new and not old.endswith("\n") else counts


def _may_overlap(passages: list[_Passage]) -> bool:
    """An edit of what an earlier edit wrote would be counted twice."""
    return len(passages) > _MOST_COUNTED_EDITS or any(
        (later.old or "") in earlier.new or (earlier.new and earlier.new in (later.old or ""))
        for earlier, later in combinations(passages, 2)
    )


def _diff(path: str, passages: list[_Passage]) -> str:
    parts = (changes.hunks(one.old or "", one.new, one.note) for one in passages)
    return changes.file_diff(path, parts)
