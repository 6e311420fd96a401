"""What Pagr can do with Copilot CLI."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pagr.agents.abilities import Ability
from pagr.agents.spec import Adapter, AdapterContext, AgentSpec, Driver

if TYPE_CHECKING:
    from actors.transport.port import Answer
    from pagr.agents.installation import Installation

_ONLY_AWAY = """\
Copilot CLI reaches your phone only while you are away (`pagr away`), because it shows no dialog
while Pagr waits. At other times it asks as it always did, and only your deny rules hold."""


def _installation() -> Installation:
    from pagr.agents.copilot.install import COPILOT

    return COPILOT


def _adapter(context: AdapterContext) -> Adapter:
    from pagr.agents.copilot.adapter import CopilotAdapter

    return CopilotAdapter(context).serve


def _spell_answer(answer: Answer) -> bytes:
    from pagr.agents.copilot.payloads import request_output

    return request_output(answer)


def _is_from_copilot(payload: bytes) -> bool:
    from pagr.agents.copilot.payloads import is_from_copilot

    return is_from_copilot(payload)


def _driver() -> Driver:
    from pagr.agents.copilot.run import AGENT

    return AGENT


SPEC = AgentSpec(
    name="copilot",
    title="Copilot CLI",
    spoken=("copilot", "copilot cli", "github copilot"),
    installation=_installation,
    adapter=_adapter,
    spell_answer=_spell_answer,
    is_own_input=_is_from_copilot,
    driver=_driver,
    resume_command="copilot --resume {}",
    provider_variables=lambda: (
        "COPILOT_GITHUB_TOKEN",
        "COPILOT_PROVIDER_*",
        "COPILOT_MODEL",
        "COPILOT_OFFLINE",
        "COPILOT_HOME",
    ),
    after_up=lambda _: _ONLY_AWAY,
    cannot={
        Ability.RACE: "Its hook hides the dialog",
        Ability.QUESTIONS: "No hook can answer one",
        Ability.PLANS: "No hook can answer one",
        Ability.CARRYING_ON: "No hook can start a turn",
    },
)
