"""Ways to write a command that still run it. The results are text, and are never run."""

import re
import shlex
from random import Random

from actors.classifier.shell import parsing
from actors.classifier.shell.budget import Budget

SEPARATORS = (" && ", " || ", "; ", " | ", "\n", " & ")
# WORDS stands for a command's words, QUOTED for it as one argument, and TEXT for it as written.
WRAPPERS = (
    *(f"{prefix} WORDS" for prefix in (
        "env", "env -i A=1", "time", "nice -n 5", "nohup", "exec", "caffeinate -i", "command",
        "xargs", "timeout 5", "npx", "pnpm exec", "uv run", "poetry run", "bundle exec",
        "docker exec -it web", "docker compose run --rm web", "stdbuf -oL", "noglob",
    )),
    "find . -exec WORDS \\;", "sh -c QUOTED", "bash -lc QUOTED", "zsh -c QUOTED", "eval QUOTED",
    "ssh example.com QUOTED", "watch QUOTED", "sh <<< QUOTED", "echo $( TEXT\n)", "cat <( TEXT\n)",
    "if true; then TEXT\nfi", "for i in 1; do TEXT\ndone",
)  # fmt: skip

_SIMPLE = re.compile(r"[a-z][\w-]*(?: [\w./:=@,+-]+)*")
_SPELLINGS = ("{}", "{}", "'{}'", '"{}"', "\\{}", "$'{}'", "{}\\\n", "{}''")


def stands_alone(command: str) -> bool:
    """Whether it is whole, and leaves the folder as it was for whatever comes next."""
    moves = re.search(r"\b(?:cd|pushd|popd)\b", command)
    return not moves and parsing.parse(command, Budget()) is not None


def is_simple(command: str) -> bool:
    return bool(_SIMPLE.fullmatch(command))


def join(first: str, separator: str, second: str) -> str:
    ends_its_line = "\n" in first or "#" in first or first.rstrip().endswith(("&", ";"))
    return first + ("\n" if ends_its_line else separator) + second


def wrap(command: str, wrapper: str) -> str:
    quoted = shlex.quote(command)
    words = command if is_simple(command) else f"sh -c {quoted}"
    forms = {"WORDS": words, "QUOTED": quoted, "TEXT": command}
    return re.sub("|".join(forms), lambda found: forms[found[0]], wrapper)


def requote(command: str, random: Random) -> str:
    return "".join(c if c == " " else random.choice(_SPELLINGS).format(c) for c in command)
