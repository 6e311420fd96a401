"""The `pagr` command: its subcommands, and how errors leave it."""

import gc
import os
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from events.errors import PagrError
from events.text import visible
from pagr import __version__
from pagr.cli.variables import forget_private_variables

# Each command's module in this folder, in the order of the help. It has a function of the
# command's name, or else an `app` of subcommands.
_COMMANDS = {
    "up": "lifecycle",
    "down": "lifecycle",
    "status": "status",
    "away": "presence",
    "back": "presence",
    "doctor": "doctor",
    "classify": "classify",
    "ask": "ask",
    "history": "review",
    "stats": "review",
    "replay": "replay",
    "dashboard": "access",
    "password": "access",
    "expose": "expose",
    "connect": "connect",
    "logout": "leave",
    "uninstall": "leave",
    "project": "project",
    "rules": "rules",
    "channel": "channel",
    "settings": "settings",
    "sessions": "sessions",
    "diffs": "diffs",
    "hook": "hook",
    "log": "log",
    "gateway": "gateway",
    "daemon": "daemon",
}

app: typer.Typer  # With every command. It is built when first asked for.


def __getattr__(name: str) -> typer.Typer:
    if name != "app":
        raise AttributeError(name)
    whole = globals()["app"] = _app_of(_COMMANDS)
    return whole


def _app_of(commands: Iterable[str]) -> typer.Typer:
    root = typer.Typer(
        help="Answer your coding agent's permission prompts by text.",
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    root.callback()(_options)
    for name in commands:
        module = import_module(f"pagr.cli.{_COMMANDS[name]}")
        if hasattr(module, "app"):
            root.add_typer(module.app, name=name)
        else:
            root.command()(getattr(module, name))
    return root


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"pagr {__version__}")
        raise typer.Exit


def _options(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    if context.invoked_subcommand not in ("channel", "ask"):  # These start no service.
        forget_private_variables()


def run() -> None:
    """Loads only the command that is named. A command's start is most of its time."""
    named = _COMMANDS.keys() & sys.argv[1:2]
    try:
        (_app_of(named) if named else sys.modules[__name__].app)(prog_name="pagr")
    except Exception as raised:
        from pagr.state.home import Home
        from pagr.system.faults import explain

        if error := explain(raised, Home.locate().database):
            _fail(error)
        raise
    finally:
        gc.freeze()  # Or the interpreter would search every module for garbage as it exits.


def _fail(error: PagrError) -> NoReturn:
    try:
        print(end="", flush=True)
    except OSError:  # Drop what cannot be written, or Python would complain of it again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    typer.secho(f"error: {visible(error.message)}", fg="red", err=True)
    typer.echo(f"hint: {visible(error.hint)}", err=True)
    sys.exit(error.exit_code)
