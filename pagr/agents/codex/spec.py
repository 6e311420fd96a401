"""What Pagr can do with Codex."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pagr.agents.abilities import Ability
from pagr.agents.spec import Adapter, AdapterContext, AgentSpec, Check, Driver

if TYPE_CHECKING:
    from events.actions import Action
    from pagr.agents.installation import Installation

_HOMES_FILE = "codex-homes.json"


def _installation() -> Installation:
    from pagr.agents.codex.install import CODEX

    return CODEX


def _adapter(context: AdapterContext) -> Adapter:
    from pagr.agents.codex.adapter import CodexAdapter
    from pagr.agents.codex.homes import NamedHomes

    homes = NamedHomes(context.folder / _HOMES_FILE)
    return CodexAdapter(context.port, context.input_key, homes, context.nursery).serve


def _tool_action(name: str, arguments: dict[str, Any]) -> Action:
    from pagr.agents.codex.hook_input import CodexInput, action_for

    return action_for(CodexInput("PermissionRequest", "", tool_name=name, tool_input=arguments))


def _driver() -> Driver:
    from pagr.agents.codex.run import work

    return work


def _checks() -> dict[str, Check]:
    from pagr.agents.codex.doctor import trust

    return {"codex-trust": trust}


def _provider_variables() -> list[str]:
    from pagr.agents.codex.providers import provider_variables

    return provider_variables()


SPEC = AgentSpec(
    name="codex",
    title="Codex",
    spoken=("codex",),
    installation=_installation,
    adapter=_adapter,
    tool_action=_tool_action,
    driver=_driver,
    checks=_checks,
    home_files=(_HOMES_FILE,),
    session_variables=("CODEX_SANDBOX", "CODEX_THREAD_ID"),
    provider_variables=_provider_variables,
    cannot={
        Ability.REASON: "Codex takes no words with a deny in its dialog",
        Ability.GUARD: "Its own sandbox decides what asks",
        Ability.REASON_IN_RUNS: "Codex takes no words with a deny in its dialog",
    },
)
