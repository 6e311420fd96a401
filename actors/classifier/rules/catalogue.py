"""Every subject's rules, indexed by program."""

import re

from actors.classifier.rules import builtins, development, operations, wrappers
from actors.classifier.table import Program, index

SUBJECTS = (builtins.SUBJECT, wrappers.SUBJECT, *development.SUBJECTS, *operations.SUBJECTS)
PROGRAMS = index(SUBJECTS)

_VERSIONED = {
    "node|npm|pnpm|yarn|bun|tsc|ruby|php": ("--version", "-v"),
    "python|python3|cargo|rustc|pip|pip3|uv|ruff|mypy": ("--version", "-V"),
    "git|deno|npx|docker|gh|jq|rg|make|just|mise|gcc|clang|cmake|bash|zsh|curl": ("--version",),
    "poetry|pytest|eslint|prettier|biome|vitest|jest|dotnet|swift|golangci-lint": ("--version",),
    "java|javac": ("--version", "-version"),
}
# The flags that, given alone, only print a version.
VERSION_FLAGS = {name: flags for names, flags in _VERSIONED.items() for name in names.split("|")}

_FAMILY = re.compile(r"(python|pip|ruby|perl|php)[0-9.]+|(mkfs|newfs)[._]\w+")


def find_program(name: str) -> Program | None:
    if name in PROGRAMS:
        return PROGRAMS[name]
    family = _FAMILY.fullmatch(name)
    return PROGRAMS[family[family.lastindex or 0]] if family else None
