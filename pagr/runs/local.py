"""This machine's agents, as the transport's port."""

import shutil

from actors.transport.turn import Turn, TurnEnd
from events.base import Agent
from events.errors import PagrError
from pagr.agents.known import AGENTS
from pagr.runs import claude, codex
from pagr.runs.process import RunFailed, search_path
from pagr.runs.switch import Switch

_DRIVERS = {"claude": claude.work, "codex": codex.work}


class LocalAgents:
    def __init__(self, switch: Switch, input_key: bytes) -> None:
        self._switch = switch
        self._input_key = input_key

    def switched_off(self) -> str | None:
        try:
            return (
                None if self._switch.is_on() else "Starting agents is turned off on that machine."
            )
        except PagrError:
            return "That machine's switch for starting agents cannot be read, so it counts as off."

    def missing(self, provider: Agent) -> str | None:
        return None if _find(provider) else _not_installed(provider)

    async def work(self, turn: Turn) -> TurnEnd:
        program = _find(turn.provider)
        if program is None:
            return TurnEnd("failed", _not_installed(turn.provider))
        try:
            return await _DRIVERS[turn.provider](program, turn, self._input_key)
        except* RunFailed as failures:
            cause: BaseException = failures
            while isinstance(cause, BaseExceptionGroup):
                cause = cause.exceptions[0]
        return TurnEnd("failed", str(cause))


def _find(provider: Agent) -> str | None:
    return shutil.which(provider, path=search_path())


def _not_installed(provider: Agent) -> str:
    return f"{AGENTS[provider].title} is not installed there, or is not on the bridge's PATH."
