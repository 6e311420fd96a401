"""The action that a tool call stands for, when no one says which agent made it."""

import json
from typing import Any

import msgspec

from events.actions import Action, UseTool
from pagr.agents import inputs, known


def action_for(name: str, arguments: dict[str, Any]) -> Action:
    """An agent's own tool is read as its adapter reads it. Raises `inputs.UnreadableInput`."""
    sent = json.dumps([name, arguments]).encode()  # As a hook would have sent them.
    name, arguments = inputs.decode(sent, tuple[str, dict[str, Any]])
    for spec in known.specs():
        if spec.tool_action and not isinstance(found := spec.tool_action(name, arguments), UseTool):
            return found
    return UseTool(name, msgspec.json.encode(arguments).decode())
