"""What Pagr can do with OpenCode."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pagr.agents.abilities import Ability
from pagr.agents.spec import Adapter, AdapterContext, AgentSpec, Check, Driver

if TYPE_CHECKING:
    from events.policy import Policy
    from pagr.agents.installation import Installation

_GUARDED = """\
OpenCode runs commands and edits unasked, unless its own settings say to ask. While Pagr runs, it
holds Tier C for your phone or the dashboard, and your deny and ask rules hold."""
_UNGUARDED = """\
OpenCode runs commands and edits unasked, even Tier C, unless its own settings or a rule of yours
stop it, because the guard is off. To be asked about Tier C: pagr settings set guard-auto-mode on"""


def _installation() -> Installation:
    from pagr.agents.opencode.install import OPENCODE

    return OPENCODE


def _adapter(context: AdapterContext) -> Adapter:
    from pagr.agents.opencode.adapter import OpenCodeAdapter

    return OpenCodeAdapter(context.port, context.input_key).serve


def _checks() -> dict[str, Check]:
    from pagr.agents.opencode import doctor

    return {"opencode-plugins": doctor.plugins_are_on}


def _after_up(policy: Policy) -> str:
    return _GUARDED if policy.guard_auto_mode else _UNGUARDED


def _driver() -> Driver:
    from pagr.agents.opencode.run import AGENT

    return AGENT


SPEC = AgentSpec(
    name="opencode",
    title="OpenCode",
    spoken=("opencode", "open code"),
    installation=_installation,
    adapter=_adapter,
    checks=_checks,
    session_variables=("OPENCODE", "OPENCODE_PID"),
    driver=_driver,
    resume_command="opencode --session {}",
    provider_variables=lambda: (
        "OPENCODE_CONFIG",
        "OPENCODE_CONFIG_DIR",
        "OPENCODE_API_KEY",
        "ANTHROPIC_API_KEY",
        "OPENAI_API_KEY",
        "OPENROUTER_API_KEY",
        "GOOGLE_GENERATIVE_AI_API_KEY",
    ),
    after_up=_after_up,
    cannot={
        Ability.PLANS: "Its plans are ordinary messages",
    },
)
