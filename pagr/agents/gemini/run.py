"""Gemini CLI as a started run."""

import re
from pathlib import Path

from pagr.agents.acp.agent import Launch
from pagr.agents.acp.calls import Described, ToolCall, describe
from pagr.agents.acp.run import AcpAgent
from pagr.agents.runs.process import RunFailed

_POLICY = Path(__file__).with_name("policy.toml")
_FOLDER = re.compile(r"\[in (.+?)\](?: |\Z)")


def _launch(folder: str) -> Launch:
    if "," in str(_POLICY) or not _POLICY.is_file():  # Gemini splits at commas, and says nothing.
        raise RunFailed("Gemini CLI could not be given the policy that makes it ask.")
    arguments = ("--acp", "--approval-mode", "default", "--admin-policy", str(_POLICY))
    # In a folder that it does not trust, it loads none of the repository's settings or hooks.
    return Launch(arguments, {"GEMINI_CLI_TRUST_WORKSPACE": "false"})


def _describe(call: ToolCall) -> Described:
    """A command's folder is only in the words that go with it."""
    match call.kind, call.content:
        case "execute", [{"content": {"text": str(text)}}] if found := _FOLDER.match(text):
            return describe(call)._replace(folder=found[1])
    return describe(call)


AGENT = AcpAgent(
    title="Gemini CLI",
    launch=_launch,
    sign_in="Run `gemini` on that machine, and sign in.",
    mode="default",
    describe=_describe,
)
