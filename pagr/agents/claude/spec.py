"""What Pagr can do with Claude Code."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from pagr.agents.spec import Adapter, AdapterContext, AgentSpec, Check, Driver

if TYPE_CHECKING:
    from events.actions import Action
    from events.policy import Policy
    from pagr.agents.installation import Installation

_GUARDED = """\
In auto mode, Claude Code's default, only Tier C (production, secrets, destruction) reaches your
phone, and only while Pagr runs. Claude Code decides the rest itself."""
_UNGUARDED = """\
In auto mode, Claude Code's default, nothing reaches your phone unless a rule of yours asks, because
the guard is off. To be asked about Tier C: pagr settings set guard-auto-mode on"""
_EVERY_MODE = """\
In acceptEdits and bypassPermissions modes, Tier C still asks, and your deny and ask rules hold."""
_NOT_EVERY_MODE = """\
What acceptEdits or bypassPermissions mode lets through runs unasked, even Tier C or what a rule of
yours denies. To guard those modes too: pagr settings set guard-every-mode on"""

_PROVIDER = (
    "ANTHROPIC_*",
    "CLAUDE_CODE_USE_*",
    "CLAUDE_CODE_SKIP_*_AUTH",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CLAUDE_CODE_CLIENT_*",
    "CLAUDE_CODE_CERT_STORE",
)
_CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": ("AWS_*",),
    "CLAUDE_CODE_USE_VERTEX": ("CLOUD_ML_REGION", "VERTEX_REGION_*", "GOOGLE_*", "GCLOUD_PROJECT"),
    "CLAUDE_CODE_USE_FOUNDRY": ("AZURE_*",),
}


def _installation() -> Installation:
    from pagr.agents.claude.install import CLAUDE

    return CLAUDE


def _adapter(context: AdapterContext) -> Adapter:
    from pagr.agents.claude.adapter import ClaudeAdapter

    return ClaudeAdapter(context.port, context.input_key).serve


def _tool_action(name: str, arguments: dict[str, Any]) -> Action:
    from pagr.agents.claude.payloads import ToolCall, action_for

    return action_for(ToolCall(name, arguments))


def _driver() -> Driver:
    from pagr.agents.claude.run import work

    return work


def _checks() -> dict[str, Check]:
    from pagr.agents.claude import doctor

    return {
        "claude-settings": doctor.user_settings,
        "claude-project-settings": doctor.project_settings,
        "auto-mode": doctor.auto_mode,
        "every-mode": doctor.every_mode,
    }


def _provider_variables() -> list[str]:
    """A cloud's credentials are copied only where Claude Code is set to use that cloud."""
    clouds = (names for switch, names in _CLOUDS.items() if os.environ.get(switch))
    return [*_PROVIDER, *(name for names in clouds for name in names)]


def _after_up(policy: Policy) -> str:
    auto = _GUARDED if policy.guard_auto_mode else _UNGUARDED
    return f"{auto}\n{_EVERY_MODE if policy.guard_every_mode else _NOT_EVERY_MODE}"


SPEC = AgentSpec(
    name="claude",
    title="Claude Code",
    spoken=("claude", "claude code", "claude-code"),
    installation=_installation,
    adapter=_adapter,
    tool_action=_tool_action,
    driver=_driver,
    resume_command="claude --resume {}",
    checks=_checks,
    session_variables=(
        "CLAUDECODE",
        "CLAUDE_CODE_ENTRYPOINT",
        "CLAUDE_CODE_SESSION_ID",
        "CLAUDE_PID",
        "CLAUDE_PROJECT_DIR",
    ),
    provider_variables=_provider_variables,
    after_up=_after_up,
)
