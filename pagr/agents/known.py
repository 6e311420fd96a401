"""The agents that Pagr can hook into."""

from pagr.agents.claude.install import CLAUDE
from pagr.agents.codex.install import CODEX
from pagr.agents.installation import Installation

AGENTS = {agent.name: agent for agent in (CLAUDE, CODEX)}

NONE_FOUND = f"Neither {' nor '.join(agent.title for agent in AGENTS.values())} was found."


def present_agents() -> list[Installation]:
    return [agent for agent in AGENTS.values() if agent.is_present()]
