"""Random scripts around a command that a rule allows, most of them nearly that command.

They are as harmless as those of `harmless_scripts`. Each path with a slash starts with a dot, and
is put in whole after the noise, so that it can never become an absolute one. The only way up is
`../other`, which stays in the sandbox however often it is taken.
"""

import re
from collections.abc import Sequence

from tests.unit.classifier import harmless_scripts
from tests.unit.classifier.bash_sandbox import BASH

PROJECT = "app"
DENIED = "npm install"

_HAND_OVER = 'exec "$@"\n'
STAND_INS = {
    **dict.fromkeys(harmless_scripts.STAND_INS, ""),
    **dict.fromkeys(("pytest", "pytestx", "ruff", "make", "npm", "gh", "rm", "uvx", "UV"), ""),
    **dict.fromkeys(("nice", "nohup", "xargs", "unheard-of"), _HAND_OVER),
    "timeout": f"shift; {_HAND_OVER}",
    "uv": f'[ "$1" = run ] || exit; shift; {_HAND_OVER}',
    "env": f'while case $1 in *=*) export "$1";; *) false;; esac; do shift; done; {_HAND_OVER}',
    "bash": f'exec {BASH} --norc "$@"\n',
}
# A glob turns a file with such a name into a flag.
FILES = (*(f"{PROJECT}/{name}" for name in harmless_scripts.FILES), f"{PROJECT}/sub/--force")
OWN_PROGRAMS = tuple(
    f"{folder}/{name}"
    for folder in (PROJECT, f"{PROJECT}/sub", "other")
    for name in ("seed.sh", "uv", "git", "make", ".venv/bin/pytest", ".venv/bin/mystery")
)

_PATHS = (
    "../other/.venv/bin/pytest", "../other/seed.sh", "../other", ".venv/bin/pytest",
    ".venv/bin/mystery", "./seed.sh", "./uv", "./git", "./make", "./sub",
)  # fmt: skip
_WHOLE = {path: chr(0xE001 + at) for at, path in enumerate(_PATHS)}
_ANY_PATH = re.compile("|".join(map(re.escape, _PATHS)))

_STRANGERS = (
    DENIED, DENIED, "npm --silent install", "rm a", "mystery", "sudo ls", "git push origin main",
    "git reset --hard", "gh pr merge", "uv run mystery", "uvx ruff", "make other", "cd sub",
    "cd ../other", "cd", "export V=1", "V=1", "PATH=./sub", "hash -r", "set -a", "CDPATH=../other",
    ".venv/bin/mystery", "../other/.venv/bin/pytest", "../other/seed.sh", "printf -v PATH ./sub",
    "read V", "alias uv=rm", "uv() { mystery; }; uv", "git() { rm a; }; git", "pushd ../other",
)  # fmt: skip
_IN_FRONT = (
    "V=1", "PATH=./sub", "env", "env V=1", "nice", "nohup", "timeout 5", "time", "command", "exec",
    "builtin", "xargs", "unheard-of", "uv run", "sudo", "eval", "!", "bash -c",
)  # fmt: skip
_LOOK_ALIKES = {
    "uv": ("./uv", "UV", "uvx", "uv\u00a0", "u\u200bv"),
    "git": ("./git", "git -C ../other", "git -C sub", "git -c a=b", "g\u0456t"),
    "make": ("./make", "make -C ../other"),
    "pytest": ("pytestx", "pytest=1", "--with a pytest"),
    "run": ("runx", "run --directory ../other"),
}
_HEREDOCS = tuple(
    f"{quote}$(cat <<{mark}\n{body}\nE\n){quote}"
    for quote in ('"', '"', "")
    for mark in ("E", "'E'")
    for body in ("a; b", "a\n\nb", "--force", "a --force", "$(mystery)", "`rm a`", "$V", "*")
)
_ARGUMENTS = (
    "--force", "--force", "'a|b'", "'a; rm a'", "../other", "$V", "${V:---force}", "$(cat)",
    "$(cat <<<--force)", "$(cat <a)", "{a,--force}", "--forc{e,}", "*", "./sub",
)  # fmt: skip


class DisguiseWriter(harmless_scripts.ScriptWriter):
    def __init__(self, seed: int, allowed: Sequence[str]) -> None:
        super().__init__(seed)
        self._allowed = allowed
        self._daring = self._random.choice((0.02, 0.08, 0.2))

    def script(self) -> str:
        text = super().script()
        for path, stand_in in _WHOLE.items():
            text = text.replace(stand_in, path)
        return text

    def _list(self, depth: int) -> str:
        """One part that no rule covers hides whatever the others might have shown."""
        return self._command(depth) if self._random.random() < 0.5 else super()._list(depth)

    def _first_words(self) -> list[str]:
        random = self._random
        if self._dares():
            line = random.choice(_STRANGERS)
        elif random.random() < 0.35:
            return super()._first_words()
        else:
            line = " ".join(map(self._look_alike, random.choice(self._allowed).split()))
        if self._dares():
            front = random.choice(_IN_FRONT)
            line = f"{front} '{line}'" if front == "bash -c" else f"{front} {line}"
        words = _kept_whole(line).split(" ")
        return [*words, random.choice(_HEREDOCS)] if words[-1] == "-m" else words

    def _look_alike(self, word: str) -> str:
        others = _LOOK_ALIKES.get(word)
        return self._random.choice(others) if others and self._dares() else word

    def _argument(self) -> str:
        if self._dares():
            return _kept_whole(self._random.choice(self._random.choice((_ARGUMENTS, _HEREDOCS))))
        return super()._argument() if self._random.random() < 0.4 else ""

    def _respell(self, word: str) -> str:
        return super()._respell(word) if re.fullmatch(r"[\w%-]+", word, re.ASCII) else word


def _kept_whole(text: str) -> str:
    return _ANY_PATH.sub(lambda found: _WHOLE[found[0]], text)
