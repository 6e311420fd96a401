"""`pagr hook`."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from events.errors import PagrError, Refused
from pagr.agents import known
from pagr.state.home import Home
from pagr.system.terminal import YesFlag, confirm, done, say, warn

if TYPE_CHECKING:
    from pagr.agents.installation import Installation

app = typer.Typer(help="Add Pagr to an agent's settings, or take it out.", no_args_is_help=True)


def _agents() -> Any:
    return StrEnum(
        "Agent", {spec.name.upper(): spec.name for spec in known.specs() if spec.installation}
    )


def _agent_argument() -> Any:
    """In a quoted annotation this runs once the command does, after any agent was registered."""
    return Annotated[_agents() | None, typer.Argument(help="Defaults to every agent found.")]


Agent, AgentArgument = _agents(), _agent_argument()  # Released names.


@app.command()
def install(agent: "_agent_argument()" = None, yes: YesFlag = False) -> None:  # type: ignore[valid-type]
    """Send an agent's permission prompts to Pagr."""
    chosen = [known.installations()[agent]] if agent else known.present_agents()
    if not chosen:
        example = next(iter(known.installations()))
        raise Refused(
            known.none_found(),
            f"Install one, or name it, as in `pagr hook install {example}`, to write its settings.",
        )
    _for_each(chosen, lambda each: offer_hooks(each, Home.locate(), yes))


@app.command()
def uninstall(agent: "_agent_argument()" = None, yes: YesFlag = False) -> None:  # type: ignore[valid-type]
    """Remove Pagr's hooks and leave everything else. It never asks."""
    agents = known.installations()
    _for_each([agents[agent]] if agent else list(agents.values()), _remove_hooks)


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
