"""This machine's agents, as the transport's port."""

import shutil
from typing import NamedTuple

from actors.transport.port import Turn, TurnEnd
from events.base import Agent
from events.errors import PagrError
from pagr.agents import known
from pagr.agents.added import added_specs
from pagr.agents.runs.process import RunFailed, search_path
from pagr.agents.spec import Driver
from pagr.state.home import Home
from pagr.state.run_switch import Switch
from pagr.system.faults import unwrapped


class _Found(NamedTuple):
    driver: Driver
    program: str


class LocalAgents:
    def __init__(self, switch: Switch, input_key: bytes, home: Home | None = None) -> None:
        self._home = home
        self._switch = switch
        self._input_key = input_key

    def switched_off(self) -> str | None:
        try:
            return (
                None if self._switch.is_on() else "Starting agents is turned off on that machine."
            )
        except PagrError:
            return "That machine's switch for starting agents cannot be read, so it counts as off."

    def added(self) -> tuple[Agent, ...]:
        try:
            return tuple(spec.name for spec in added_specs(self._home)) if self._home else ()
        except PagrError:
            return ()

    def missing(self, provider: Agent) -> str | None:
        found = _find(provider, self._home)
        return found if isinstance(found, str) else None

    async def work(self, turn: Turn) -> TurnEnd:
        found = _find(turn.provider, self._home)
        if isinstance(found, str):
            return TurnEnd("failed", found)
        try:
            return await found.driver(found.program, turn, self._input_key)
        except* RunFailed as failures:
            cause = unwrapped(failures)
        return TurnEnd("failed", str(cause))


def _find(provider: Agent, home: Home | None) -> _Found | str:
    """Or why it cannot be started."""
    spec = known.find(provider)
    if spec is None and home:
        try:
            spec = next((one for one in added_specs(home) if one.name == provider), None)
        except PagrError:  # Its words name a path.
            return "That machine's agents.toml cannot be read. `pagr doctor` there says why."
    if spec is None or spec.driver is None:
        return f"Pagr on that machine cannot start {known.title_of(provider)}."
    if program := shutil.which(spec.program or spec.name, path=search_path()):
        return _Found(spec.driver(), program)
    return f"{spec.title} is not installed there, or is not on the bridge's PATH."
