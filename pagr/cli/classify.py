"""`pagr classify`: the tier of a command or a tool call, and why."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from events.errors import BadUsage, PagrError
from pagr.system.terminal import TIER_COLOURS, JsonFlag, print_json, say, warn

if TYPE_CHECKING:
    from actors.registry.catalog import Catalog
    from events.actions import Action, Place
    from events.verdict import Verdict
    from pagr.cli.classify_rules import HomeRules

_MEANINGS = {
    "A": "low risk. Never texted; smart approvals allow it",
    "B": "ordinary but consequential. Asked by text, unless a rule answers it",
    "C": "high risk. Asked by text with a warning, unless a rule denies it",
}
_LINE_FORMS = (
    'Write {"command": "…"}, {"path": "…", "op": "read|edit|write|delete"},'
    ' or {"tool": "mcp__server__name", "input": {…}}.'
)
_TOOL_EXAMPLE = """For example: pagr classify --tool mcp__db__query -- '{"sql": "SELECT 1"}'"""


def classify(
    command: Annotated[
        list[str] | None,
        typer.Argument(metavar="-- COMMAND", help="One quoted command line, or its words."),
    ] = None,
    project: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="The project's root. Default: the enclosing project or repository."
        ),
    ] = None,
    batch: Annotated[
        bool, typer.Option("--batch", help="Read JSON lines, and print one verdict for each.")
    ] = False,
    as_json: JsonFlag = False,
    tool: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Rate a call of this tool. COMMAND is its JSON input."),
    ] = None,
) -> None:
    """Show the tier of a command or a tool call, and the reasons for it. Nothing is run."""
    if batch and tool is not None:
        raise BadUsage("Give either --tool or --batch.", _TOOL_EXAMPLE)
    if batch == bool(command) and tool is None:
        raise BadUsage(
            "Give either a command or --batch." if batch else "There is no command to classify.",
            "For example: pagr classify -- 'git push origin main'",
        )
    from events.actions import RunCommand
    from pagr.cli.classify_rules import HomeRules

    catalog = _catalog()
    rules = HomeRules(_place(project, catalog), catalog)
    if tool is not None:
        action = _given_tool_call(tool, command or ["{}"])
    elif command:
        action = RunCommand(command[0] if len(command) == 1 else shlex.join(command))
    else:
        _classify_lines(rules)
        return
    found = rules.assess(action)
    if as_json:
        print_json(_as_json(found.verdict) | rules.as_json(found))
    else:
        _explain(found.verdict)
        rules.explain(found)


def _given_tool_call(name: str, words: list[str]) -> Action:
    try:
        if len(words) > 1:
            raise ValueError("has an input of several words, not one quoted JSON object")
        return _tool_call(name, _read_json(words[0], "has an input that is not JSON"))
    except ValueError as problem:
        raise BadUsage(f"The call {problem}.", _TOOL_EXAMPLE) from None


def _place(project: Path | None, catalog: Catalog) -> Place:
    from actors.registry.repository import enclosing_repository, repo_hint
    from actors.registry.rule_scopes import linked_rules_file
    from events.actions import Place
    from events.containment import is_under
    from pagr.state.home import Home, user_home
    from pagr.system.filesystem import LocalFilesystem

    disk, home = LocalFilesystem(), str(Home.locate().root)
    here = disk.resolve(os.getcwd())
    if project is None:
        location = catalog.locate(here, disk)
        root = location.root if location else enclosing_repository(here, disk) or here
    else:
        root = disk.resolve(os.path.join(here, os.path.expanduser(project)))
        if disk.kind(root) != "folder":
            raise BadUsage(f"{project} is not a folder.", "Give --project the project's root.")
        location = catalog.locate(root, disk)
    if location and location.root == root:
        branch = location.default_branch
    else:
        branch = hint.default_branch if (hint := repo_hint(root, disk)) else None
    cwd = here if is_under(here, root) else root
    others = catalog.other_roots(root, disk)
    return Place(root, cwd, user_home(), home, branch, others, linked_rules_file(home, disk))


def _catalog() -> Catalog:
    """A tier needs no registry, so a damaged one costs only the names of other projects."""
    from actors.registry.catalog import Catalog
    from actors.registry.refused_roots import RefusedRoots
    from pagr.state.home import Home, user_home
    from pagr.state.project_file import ProjectFile

    home = Home.locate()
    try:
        return ProjectFile(home).load()
    except (PagrError, OSError) as error:
        warn(f"Registered projects are left out: {error}")
        return Catalog({}, RefusedRoots(user_home(), str(home.root)))


def _classify_lines(rules: HomeRules) -> None:
    """A bad line gets an error in its place, so that every later verdict keeps its position."""
    errors = []
    for number, line in enumerate(_without_blank_end(sys.stdin.buffer), 1):
        try:
            action = _read_action(line)
        except ValueError as problem:
            errors.append(f"Line {number} {problem}.")
            print_json({"error": errors[-1], "line": number})
        else:
            found = rules.assess(action)
            print_json(_as_json(found.verdict) | rules.as_json(found))
    if errors:
        others = f" Bad lines in all: {len(errors)}." if len(errors) > 1 else ""
        raise BadUsage(errors[0] + others, _LINE_FORMS)


def _without_blank_end(lines: Iterable[bytes]) -> Iterator[bytes]:
    blanks = 0
    for line in lines:
        if line.strip():
            yield from [b""] * blanks
            yield line
            blanks = 0
        else:
            blanks += 1


def _read_json(text: str, complaint: str) -> object:
    import json

    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"{complaint} ({error.msg}: column {error.pos + 1})") from None
    except (ValueError, RecursionError):
        raise ValueError(complaint) from None


def _tool_call(name: object, arguments: object) -> Action:
    from pagr.agents import inputs, tool_calls

    if not isinstance(name, str) or not name.strip():
        raise ValueError("has no name for its tool")
    if not isinstance(arguments, dict):
        raise ValueError("has an input that is not a JSON object")
    try:
        return tool_calls.action_for(name, arguments)
    except (inputs.UnreadableInput, RecursionError):
        raise ValueError("has an input that no agent could send") from None


def _read_action(line: bytes) -> Action:
    from events.actions import AccessFiles, FileAccess, RunCommand

    if not line:
        raise ValueError("is blank")
    match _read_json(line.decode("utf-8-sig", "surrogateescape"), "is not JSON"):
        case {"command": _, "path": _}:
            raise ValueError("has both a command and a path")
        case {"tool": _, "command": _} | {"tool": _, "path": _}:
            raise ValueError('has a command or a path beside its tool, not inside "input"')
        case {"tool": name, "input": arguments}:
            return _tool_call(name, arguments)
        case {"tool": name, **others}:
            if others:  # Rated without its arguments, a call could seem harmless.
                raise ValueError('has a tool but no "input"')
            return _tool_call(name, {})
        case {"command": str(command)}:
            return RunCommand(command)
        case {"path": str(path), "op": "read" | "edit" | "write" | "delete" as op}:
            return AccessFiles((FileAccess(path, op),))
        case {"path": str(), "op": str(unknown)}:
            raise ValueError(f"has the unknown op {unknown[:40]!a}")
        case {"command": _}:
            raise ValueError("has a command that is not a string")
        case {"path": str()}:
            raise ValueError("has a path but no op")
        case list():
            raise ValueError("is a list, but each request needs a line of its own")
    raise ValueError("has no command, tool, or path with a known op")


def _as_json(verdict: Verdict) -> dict[str, object]:
    import msgspec

    from events.verdict import preview_hash

    return {**msgspec.to_builtins(verdict), "previewHash": preview_hash(verdict.preview)}


def _explain(verdict: Verdict) -> None:
    import msgspec

    say(f"Tier {verdict.tier}: {_MEANINGS[verdict.tier]}.", TIER_COLOURS[verdict.tier])
    say()
    for reason in verdict.reasons:
        say(f"  {reason.tier}  {reason.phrase}  ({reason.rule})")
        if reason.part and reason.part != verdict.preview:
            say(f"       {reason.part}")
    say()
    if hints := [name for name, is_set in msgspec.to_builtins(verdict.hints).items() if is_set]:
        say(f"Hints:   {', '.join(hints)}")
    say("Preview: " + verdict.preview.replace("\n", "\n         "))
