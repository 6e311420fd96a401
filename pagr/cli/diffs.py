"""`pagr diffs`: the owner's switch for showing a waiting change on the phone."""

import typer

from pagr.state.home import Home
from pagr.system.terminal import JsonFlag, done, print_json, say

app = typer.Typer(help='Let the reply "diff" show a waiting change, or forbid it.')


@app.callback(invoke_without_command=True)
def diffs(context: typer.Context, as_json: JsonFlag = False) -> None:
    if context.invoked_subcommand:
        return
    from pagr.state.diff_switch import DiffSwitch

    enabled = DiffSwitch(Home.locate()).is_on()
    if as_json:
        print_json({"enabled": enabled})
    else:
        say(state_in_words(enabled))


@app.command()
def enable() -> None:
    """Let "diff" send a waiting edit's lines, masked. No gateway can turn this on."""
    _set_switch(True)
    done("diffs are on for this machine.")
    say(
        'When you reply "diff", the lines of that edit go, masked, through the gateway to your'
        " chat service, which may keep them. A secrets file is never shown."
    )


@app.command()
def disable() -> None:
    """Send no lines of a waiting edit."""
    _set_switch(False)
    done("diffs are off for this machine.")


def state_in_words(enabled: bool) -> str:
    if enabled:
        return 'Diffs are on: "diff" sends a waiting edit, masked. `pagr diffs disable` ends that.'
    return 'Diffs are off. `pagr diffs enable` lets "diff" send a waiting edit to your phone.'


def _set_switch(on: bool) -> None:
    from pagr.state.diff_switch import DiffSwitch

    home = Home.locate()
    home.create()
    DiffSwitch(home).set(on)
