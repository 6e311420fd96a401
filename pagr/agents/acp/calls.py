"""The action that a tool call stands for, and whether the agent said it for certain."""

import shlex
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import asdict, replace

from actors.transport.port import NO_DETAILS, Details
from events.actions import (
    AccessFiles,
    Action,
    Fetch,
    FileAccess,
    FileOp,
    OtherAction,
    RunCommand,
    UseTool,
)
from events.base import Value
from pagr.agents import changes

_FOLDER_KEYS = ("workdir", "cwd")
# Any other key, such as `env` or `stdin`, may change what the command does.
_COMMAND_KEYS = {"command", "description", "timeout", *_FOLDER_KEYS}
_PATH_KEYS = ("path", "filePath", "filepath", "file_path")
_OPS: dict[str | None, FileOp] = {
    "read": "read",
    "search": "read",
    "edit": "edit",
    "delete": "delete",
    "move": "delete",
}


class ToolCall(Value, frozen=True):
    """Each message about a call has only what changed."""

    tool_call_id: str
    title: str | None = None
    kind: str | None = None
    status: str | None = None
    raw_input: Any = None
    content: list[dict[str, Any]] | None = None
    locations: list[dict[str, Any]] | None = None

    @property
    def given(self) -> dict[str, Any]:
        return self.raw_input if isinstance(self.raw_input, dict) else {}

    def updated(self, news: "ToolCall") -> "ToolCall":
        changed = {name: value for name, value in asdict(news).items() if value}
        if self.given and news.given:  # A request may repeat the command and leave out its folder.
            changed["raw_input"] = self.given | news.given
        if news.kind == "other" and self.kind:
            del changed["kind"]
        return replace(self, **changed)


class Described(NamedTuple):
    action: Action
    is_certain: bool
    details: Details = NO_DETAILS
    folder: str = ""


def describe(call: ToolCall) -> Described:
    given, title = call.given, call.title or ""
    if call.kind != "execute" and (files := _files(call)):
        return files
    if call.kind in ("execute", None) and (command := _command(call)):
        return command
    if call.kind == "fetch":
        url = given.get("url")
        return Described(Fetch(url), True) if type(url) is str else Described(Fetch(title), False)
    if call.kind == "edit" or not (title or call.raw_input):  # Its input may be a file's contents.
        return Described(OtherAction(title or "Something that the agent does not name"), False)
    arguments = msgspec.json.encode(call.raw_input).decode() if call.raw_input else ""
    return Described(UseTool(title or "tool", arguments), False)


def _command(call: ToolCall) -> Described | None:
    given = call.given
    folders = [given[key] for key in _FOLDER_KEYS if given.get(key)]
    command, claim = given.get("command"), given.get("description")
    if isinstance(command, list):
        command = shlex.join(map(str, command))
    if not isinstance(command, str):
        if call.raw_input and not isinstance(call.raw_input, str):
            return None  # It is shown and judged as a tool, with all of its input.
        said = call.raw_input or call.title
        return Described(RunCommand(said), False) if said else None
    if isinstance(more := given.get("args"), list):
        command = f"{command} {shlex.join(map(str, more))}"
    is_certain = call.kind == "execute" and given.keys() <= _COMMAND_KEYS and len(folders) < 2
    details = Details(changes.claim_in(claim))
    return Described(RunCommand(command), is_certain, details, str(folders[0]) if folders else "")


def _files(call: ToolCall) -> Described | None:
    diffs = [
        (part["path"], str(part.get("oldText") or ""), part["newText"])
        for part in call.content or ()
        if part.get("type") == "diff" and type(part.get("path")) is type(part.get("newText")) is str
    ]
    op = _OPS.get(call.kind)
    if op is None and not diffs:
        return None
    given = [path for key in _PATH_KEYS if isinstance(path := call.given.get(key), str)]
    located = [path for one in call.locations or () if isinstance(path := one.get("path"), str)]
    is_small = sum(len(old) + len(new) for _, old, new in diffs) <= changes.MOST_CHARACTERS
    files = [
        FileAccess(
            path,
            "delete" if op == "delete" else "edit" if old else "write",
            *(changes.count_replacement(old, new) if is_small else changes.Counts()),
        )
        for path, old, new in diffs
    ]
    shown = {file.path for file in files}
    others = [path for path in dict.fromkeys(given + located) if path not in shown]
    files += [FileAccess(path, op or "edit") for path in others]
    if not files:
        return None

    def diff() -> str:
        if not is_small:
            return changes.TOO_LARGE
        return "\n".join(changes.file_diff(p, [changes.hunks(old, new)]) for p, old, new in diffs)

    # `locations` is only a hint of where to look, and may leave files out.
    is_certain = (call.kind == "edit" and not others) or (call.kind == "read" and bool(given))
    return Described(AccessFiles(tuple(files)), is_certain, Details(diff=diff if diffs else None))
