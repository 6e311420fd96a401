"""The agents that Pagr knows. Ask when the answer is needed, since one can be registered late."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from pagr.agents.claude import spec as claude
from pagr.agents.codex import spec as codex
from pagr.agents.copilot import spec as copilot
from pagr.agents.gemini import spec as gemini
from pagr.agents.opencode import spec as opencode
from pagr.agents.script import spec as script
from pagr.agents.spec import AgentSpec

if TYPE_CHECKING:
    from pagr.agents.installation import Installation

_SPECS = [claude.SPEC, codex.SPEC, opencode.SPEC, copilot.SPEC, gemini.SPEC, script.SPEC]


def register(spec: AgentSpec) -> None:
    """Add an agent from outside, in every process of Pagr's, before its command runs."""
    if not re.fullmatch("[a-z]{1,20}", spec.name):
        raise ValueError(f"an agent's name is 1 to 20 lower-case letters, unlike {spec.name!r}")
    if find(spec.name) is None:
        _SPECS.append(spec)
    elif spec not in _SPECS:
        raise ValueError(f"another agent is already called {spec.name}")


def specs() -> list[AgentSpec]:
    return list(_SPECS)


def find(name: str) -> AgentSpec | None:
    return next((spec for spec in _SPECS if spec.name == name), None)


def title_of(name: str) -> str:
    """Another machine, or an old log, can name an agent that is not known here."""
    return spec.title if (spec := find(name)) else name


def startable() -> list[AgentSpec]:
    return [spec for spec in _SPECS if spec.driver]


def installations() -> dict[str, Installation]:
    return {spec.name: spec.installation() for spec in _SPECS if spec.installation}


def present_agents() -> list[Installation]:
    return [agent for agent in installations().values() if agent.is_present()]


def none_found() -> str:
    *others, last = (spec.title for spec in _SPECS if spec.installation)
    return f"Neither {', '.join(others)} nor {last} was found."


def __getattr__(name: str) -> Any:
    if name == "AGENTS":
        return installations()
    if name == "NONE_FOUND":
        return none_found()
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def provider_variables() -> list[str]:
    return [name for spec in specs() for name in spec.provider_variables()]
