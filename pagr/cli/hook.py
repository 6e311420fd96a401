"""`pagr hook`."""

from enum import StrEnum
from typing import Annotated

import typer

from events.errors import Refused
from events.text import visible
from pagr.cli.output import YesFlag, done, is_interactive, say
from pagr.home import Home

app = typer.Typer(help="Add Pagr to an agent's settings, or take it out.", no_args_is_help=True)


class Agent(StrEnum):
    CLAUDE = "claude"


AgentArgument = Annotated[Agent | None, typer.Argument(help="Defaults to every agent found.")]


@app.command()
def install(agent: AgentArgument = None, yes: YesFlag = False) -> None:
    """Send an agent's permission prompts to Pagr."""
    from pagr.agents.claude import install as claude

    if agent is None and not claude.is_present():
        raise Refused(
            "Claude Code was not found.",
            "Install it, or run `pagr hook install claude` to write its settings anyway.",
        )
    home, path = Home.locate(), claude.settings_path()
    if claude.is_installed(home):
        done(f"Claude Code's hooks are already in {path}")
        return
    question = visible(f"Add Pagr's hooks to {path}?")
    if is_interactive() and not yes and not typer.confirm(question, default=True):
        say("Nothing was changed.")
        return
    claude.install(home)
    done(f"added Claude Code's hooks to {path}")


@app.command()
def uninstall(agent: AgentArgument = None, yes: YesFlag = False) -> None:
    """Remove Pagr's hooks and leave everything else. It never asks."""
    from pagr.agents.claude import install as claude

    if claude.uninstall():
        done(f"removed Pagr's hooks from {claude.settings_path()}")
    else:
        say(f"{claude.settings_path()} has none of Pagr's hooks.")
