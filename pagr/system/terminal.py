"""How commands talk to the person. Nothing printed here is read as markup."""

import sys
from collections.abc import Iterable, Sequence
from typing import Annotated

import typer

from events.text import one_line, visible, visible_json

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]
YesFlag = Annotated[bool, typer.Option("--yes", "-y", help="Accept the defaults without asking.")]

TIER_COLOURS = {"A": "green", "B": "yellow", "C": "red"}

_LINES_A_WRITE = 64


def say(text: str = "", colour: str | None = None) -> None:
    typer.secho(visible(text), fg=colour)


def done(text: str, err: bool = False) -> None:
    typer.echo(f"{typer.style('✓', fg='green')} {visible(text)}", err=err)


def warn(text: str) -> None:
    typer.secho(f"! {visible(text)}", fg="yellow", err=True)


def print_json(value: object) -> None:
    import msgspec

    print_json_text(msgspec.json.encode(value).decode())


def print_json_lines(values: Iterable[object]) -> None:
    """One line each, many to a write. Those before an error are printed too."""
    import msgspec

    encode, lines = msgspec.json.Encoder().encode, []
    try:
        for value in values:
            lines.append(encode(value))
            if len(lines) == _LINES_A_WRITE:
                full, lines = lines, []
                print_json_text(b"\n".join(full).decode())
    finally:
        if lines:
            print_json_text(b"\n".join(lines).decode())


def print_json_text(document: str) -> None:
    sys.stdout.buffer.write(visible_json(document).encode() + b"\n")
    sys.stdout.buffer.flush()


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [list(headings), *([one_line(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        text = "  ".join(map(str.ljust, line, widths)).rstrip()
        typer.secho(text, bold=number == 0)


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


def confirm(question: str, default: bool, assume_default: bool) -> bool:
    """Without a terminal nothing prompts."""
    if assume_default or not is_interactive():
        return default
    return typer.confirm(visible(question), default=default)
