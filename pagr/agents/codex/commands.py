"""Command lines as Codex reports them, and the text that is worth rating in each."""

import re

from events.actions import RunCommand

# The model can name the shell, so one from any other folder is rated as the program that it is.
_WRAPPER = re.compile(
    r"(?:/usr|/usr/local|/opt/homebrew|/opt/local|/run/current-system/sw|/nix/store/\w[\w.+-]*)?"
    r"/bin/(?:ba|da|z)?sh -l?c "
)
_STDIN = re.compile(r"write_stdin --session-id \d+ ")
# `shlex.split` would take minutes over a long script, and misreads `\$` inside double quotes.
_PIECE = re.compile(
    r"""'([^']*+)'|"((?:[^"\\$`]++|\\.)*+)"|\\([^\n])|([^\s'"\\$`;&|<>()*?\[{#~]++)""", re.DOTALL
)
_ESCAPE = re.compile(r'\\(?:([$`"\\])|\n)')


def script_of(command_line: str) -> str:
    """The script inside Codex's one shell wrapper. Any other line is returned whole."""
    return _word_after(_WRAPPER, command_line)


def input_of(command_line: str) -> str:
    return _word_after(_STDIN, command_line)


def typed_input(text: str) -> RunCommand:
    """The process may be a shell, so what is typed at it is rated as commands."""
    return RunCommand(f"# input to a running process\n{text}", leaves_sandbox=True)


def _word_after(opening: re.Pattern[str], line: str) -> str:
    start = opening.match(line)
    if start is None:
        return line
    pieces, position = [], start.end()
    while piece := _PIECE.match(line, position):
        single, double, escaped, bare = piece.groups()
        pieces.append(_ESCAPE.sub(r"\1", double) if double else single or escaped or bare or "")
        position = piece.end()
    return "".join(pieces) if pieces and position == len(line) else line
