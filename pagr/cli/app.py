"""The `pagr` command: its subcommands, and how errors leave it."""

import os
import sys
from typing import Annotated, NoReturn

import typer

from events.errors import PagrError
from events.text import visible
from pagr import __version__
from pagr.cli import (
    access,
    ask,
    channel,
    classify,
    connect,
    daemon,
    diffs,
    doctor,
    expose,
    gateway,
    hook,
    leave,
    lifecycle,
    log,
    presence,
    project,
    replay,
    review,
    rules,
    sessions,
    settings,
    status,
)
from pagr.cli.variables import forget_private_variables

app = typer.Typer(
    help="Answer your coding agent's permission prompts by text.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(lifecycle.up)
app.command()(lifecycle.down)
app.command()(status.status)
app.command()(presence.away)
app.command()(presence.back)
app.command()(doctor.doctor)
app.command()(classify.classify)
app.command()(ask.ask)
app.command()(review.history)
app.command()(review.stats)
app.command()(replay.replay)
app.command()(access.dashboard)
app.command()(access.password)
app.command()(expose.expose)
app.command()(connect.connect)
app.command()(leave.logout)
app.command()(leave.uninstall)
app.add_typer(project.app, name="project")
app.add_typer(rules.app, name="rules")
app.add_typer(channel.app, name="channel")
app.add_typer(settings.app, name="settings")
app.add_typer(sessions.app, name="sessions")
app.add_typer(diffs.app, name="diffs")
app.add_typer(hook.app, name="hook")
app.add_typer(log.app, name="log")
app.add_typer(gateway.app, name="gateway")
app.add_typer(daemon.app, name="daemon")


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"pagr {__version__}")
        raise typer.Exit


@app.callback()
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
    try:
        app(prog_name="pagr")
    except Exception as raised:
        from pagr.state.home import Home
        from pagr.system.faults import explain

        if error := explain(raised, Home.locate().database):
            _fail(error)
        raise


def _fail(error: PagrError) -> NoReturn:
    try:
        print(end="", flush=True)
    except OSError:  # Drop what cannot be written, or Python would complain of it again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    typer.secho(f"error: {visible(error.message)}", fg="red", err=True)
    typer.echo(f"hint: {visible(error.hint)}", err=True)
    sys.exit(error.exit_code)
