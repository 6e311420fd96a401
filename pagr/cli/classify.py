"""`pagr classify`: the tier of a command, and why."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from events.errors import BadUsage
from pagr.cli.output import TIER_COLOURS, JsonFlag, print_json, say

if TYPE_CHECKING:
    from events.actions import Action, Place
    from events.verdict import Verdict

_MEANINGS = {
    "A": "low risk. Never texted; smart approvals allow it",
    "B": "ordinary but consequential. Asked by text",
    "C": "high risk. Asked by text, with a warning",
}
_LINE_FORMS = 'Write {"command": "…"}, or {"path": "…", "op": "read|edit|write|delete"}.'


def classify(
    command: Annotated[
        list[str] | None,
        typer.Argument(metavar="-- COMMAND", help="One quoted command line, or its words."),
    ] = None,
    project: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The project's root. Default: the enclosing repository."),
    ] = None,
    batch: Annotated[
        bool, typer.Option("--batch", help="Read JSON lines, and print one verdict for each.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show a command's tier and the reasons for it. Nothing is run."""
    if batch == bool(command):
        raise BadUsage(
            "Give either a command or --batch." if batch else "There is no command to classify.",
            "For example: pagr classify -- 'git push origin main'",
        )
    from actors.classifier import core
    from events.actions import RunCommand
    from pagr.filesystem import LocalFilesystem

    place = _place(project)
    if not command:
        _classify_lines(place)
        return
    line = command[0] if len(command) == 1 else shlex.join(command)
    verdict = core.classify(RunCommand(line), place, LocalFilesystem())
    if as_json:
        print_json(_as_json(verdict))
    else:
        _explain(verdict)


def _place(project: Path | None) -> Place:
    from actors.registry.repository import enclosing_repository, repo_hint
    from events.actions import Place
    from events.containment import is_under
    from pagr.filesystem import LocalFilesystem
    from pagr.home import Home, user_home

    disk, here = LocalFilesystem(), os.getcwd()
    if project is None:
        root = enclosing_repository(here, disk) or here
    else:
        root = os.path.realpath(os.path.expanduser(project))
        if disk.kind(root) != "folder":
            raise BadUsage(f"{project} is not a folder.", "Give --project the project's root.")
    hint = repo_hint(root, disk)
    cwd = here if is_under(here, root) else root
    default_branch = hint.default_branch if hint else None
    return Place(root, cwd, user_home(), str(Home.locate().root), default_branch)


def _classify_lines(place: Place) -> None:
    """A bad line gets an error in its place, so that every later verdict keeps its position."""
    from actors.classifier import core
    from pagr.filesystem import LocalFilesystem

    disk, errors = LocalFilesystem(), []
    for number, line in enumerate(_without_blank_end(sys.stdin.buffer), 1):
        try:
            action = _read_action(line)
        except ValueError as problem:
            errors.append(f"Line {number} {problem}.")
            print_json({"error": errors[-1], "line": number})
        else:
            print_json(_as_json(core.classify(action, place, disk)))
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


def _read_action(line: bytes) -> Action:
    import json

    from events.actions import AccessFiles, FileAccess, RunCommand

    if not line:
        raise ValueError("is blank")
    try:
        request = json.loads(line.decode("utf-8-sig", "surrogateescape"))
    except json.JSONDecodeError as error:
        raise ValueError(f"is not JSON ({error.msg}: column {error.pos + 1})") from None
    except (ValueError, RecursionError):
        raise ValueError("is not JSON") from None
    match request:
        case {"command": _, "path": _}:
            raise ValueError("has both a command and a path")
        case {"command": str(command)}:
            return RunCommand(command)
        case {"path": str(path), "op": "read" | "edit" | "write" | "delete" as op}:
            return AccessFiles((FileAccess(path, op),))
        case {"path": str(), "op": str(unknown)}:
            raise ValueError(f"has the unknown op {unknown[:40]!a}")
        case list():
            raise ValueError("is a list, but each request needs a line of its own")
    raise ValueError("has neither a command nor a path with a known op")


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
