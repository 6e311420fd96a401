"""`pagr hook`."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from events.errors import PagrError, Refused
from pagr.cli.output import YesFlag, confirm, done, say, warn
from pagr.home import Home

if TYPE_CHECKING:
    from pagr.agents.installation import Installation

app = typer.Typer(help="Add Pagr to an agent's settings, or take it out.", no_args_is_help=True)


class Agent(StrEnum):
    CLAUDE = "claude"
    CODEX = "codex"


AgentArgument = Annotated[Agent | None, typer.Argument(help="Defaults to every agent found.")]


@app.command()
def install(agent: AgentArgument = None, yes: YesFlag = False) -> None:
    """Send an agent's permission prompts to Pagr."""
    from pagr.agents.known import AGENTS, NONE_FOUND, present_agents

    chosen = [AGENTS[agent]] if agent else present_agents()
    if not chosen:
        raise Refused(
            NONE_FOUND,
            "Install one, or name it, as in `pagr hook install claude`, to write its settings.",
        )
    _for_each(chosen, lambda each: offer_hooks(each, Home.locate(), yes))


@app.command()
def uninstall(agent: AgentArgument = None, yes: YesFlag = False) -> None:
    """Remove Pagr's hooks and leave everything else. It never asks."""
    from pagr.agents.known import AGENTS

    _for_each([AGENTS[agent]] if agent else list(AGENTS.values()), _remove_hooks)


def offer_hooks(agent: "Installation", home: Home, yes: bool) -> bool:
    """Whether the hooks are in place afterwards."""
    path = agent.settings_path()
    if agent.is_installed(home):
        done(f"{agent.title}'s hooks are already in {path}")
        return True
    if not confirm(f"Add Pagr's hooks to {path}?", True, yes):
        say(f"Nothing was changed. `pagr hook install {agent.name}` adds them later.")
        return False
    agent.install(home)
    done(f"added {agent.title}'s hooks to {path}")
    if agent.after_install:
        warn(agent.after_install)
    return True


def _remove_hooks(agent: "Installation") -> None:
    if agent.uninstall():
        done(f"removed Pagr's hooks from {agent.settings_path()}")
    else:
        say(f"{agent.settings_path()} has none of Pagr's hooks.")


def _for_each(agents: Sequence["Installation"], step: Callable[["Installation"], object]) -> None:
    """One agent's unreadable file does not hold up the others."""
    errors = []
    for agent in agents:
        try:
            step(agent)
        except PagrError as error:
            errors.append(error)
    for earlier in errors[:-1]:
        warn(earlier.message)
    if errors:
        raise errors[-1]
