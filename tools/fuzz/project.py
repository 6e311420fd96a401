"""An imagined project in which commands are rated, and commands to start from."""

import json
import posixpath
from collections.abc import Iterator
from pathlib import Path

from events.actions import Place
from events.facts import PathKind

TESTS = Path(__file__).parents[2] / "tests"
PLACE = Place("/home/dev/app", "/home/dev/app", "/home/dev", "/home/dev/.pagr", "main")
_SIGNS = r"""' " ` $( ) ${ } {a,b} $(( )) (( <<E <<-E <<'E' <<< <( >( >& 2>&1 >> |& && || ;; \ #
    [[ ]] ~ $x $@ $' \x41 \u0041 x= .. -- -c -exec .env /home/dev/app [masked] é"""
SHELL_WORDS = (
    *_SIGNS.split(),
    *("\nE\n", "\\\n", "if ", "; then ", "; fi", "for x in ", "; do ", "; done", "case x in "),
    *(" esac", "f() { ", "eval ", "bash -c ", "xargs ", "sudo ", "cd ", "echo ", "rm -rf "),
)

_FOLDERS = {"/home/dev/app": ("src", ".env", "a.py"), "/home/dev/app/src": ("b.py",)}


class Disk:
    def resolve(self, path: str) -> str:
        return posixpath.normpath(path)

    def kind(self, path: str) -> PathKind:
        folder, name = posixpath.split(path)
        if path in _FOLDERS:
            return "folder"
        return "file" if name in _FOLDERS.get(folder, ()) else "missing"

    def entries(self, folder: str) -> tuple[str, ...]:
        return _FOLDERS.get(folder, ())


def commands() -> Iterator[str]:
    for file in sorted((TESTS / "unit/classifier/cases").glob("*.jsonl")):
        cases = map(json.loads, file.read_bytes().splitlines())
        yield from (case["command"] for case in cases if "command" in case)
