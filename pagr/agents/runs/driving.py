"""What every driver does around its agent's own protocol."""

import os
from collections.abc import Awaitable, Callable

from actors.transport.port import Turn, TurnEnd
from events.containment import is_under
from pagr.agents.lines import Disconnected
from pagr.agents.runs.process import AgentProcess, RunFailed, Variables, start_agent
from pagr.agents.runs.requests import Requests, open_requests

Follow = Callable[[AgentProcess, Requests], Awaitable[TurnEnd]]


def folder_of(turn: Turn) -> str:
    """Where the agent starts. A copy starts where its session did, which may be below the root."""
    if turn.folder is None:
        return turn.site.root
    folder = os.path.realpath(turn.folder)
    if not (is_under(folder, turn.site.root) and os.path.isdir(folder)):
        raise RunFailed("The folder that the session was started in is no longer in its project.")
    return folder


async def drive(
    turn: Turn, title: str, command: list[str], variables: Variables, follow: Follow
) -> TurnEnd:
    """Start the agent and `follow` it. If it goes away first, the turn fails and says why."""
    async with start_agent(command, folder_of(turn), variables) as process:
        try:
            async with open_requests(turn) as requests:
                return await follow(process, requests)
        except* Disconnected:
            pass
        return TurnEnd("failed", await process.why_it_ended(title))
