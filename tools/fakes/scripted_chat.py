"""A scripted stand-in for the Chat Completions API, for running OpenCode and Copilot offline.

A script maps a prompt to the model's responses, each a list of tool calls.
Then the model says `DONE:` and the last tool output, which shows what the agent told it.
"""

import json
import secrets
from pathlib import Path
from typing import Any

from tools.fakes.loopback import LoopbackHandler, LoopbackServer

Json = dict[str, Any]
Script = dict[str, list[list[Json]]]

PORT = 8472  # Fixed, because each agent has a network namespace to itself.


def call(name: str, /, **arguments: object) -> Json:
    return {"name": name, "arguments": arguments}


class ScriptedChat(LoopbackServer):
    def __init__(self, script: Script, record: Path) -> None:
        """What each request shows the model is added to `record`, as a line."""
        super().__init__(_Handler, PORT)
        self._script = script
        self._record = record

    def respond(self, heard: list[tuple[str, str]]) -> list[Json] | str:
        """Given each message's role and text: the calls to make, or the closing words."""
        with self._record.open("ab", buffering=0) as record:
            record.write(json.dumps(heard).encode() + b"\n")
        steps: list[list[Json]] = []
        outputs: list[str] = []
        for role, text in heard:
            if role == "user" and (prompts := [one for one in self._script if one in text]):
                steps, outputs = self._script[max(prompts, key=len)], []
            elif role == "tool":
                outputs.append(text)
        answered = len(outputs)
        for step in steps:
            if answered <= 0:
                return step
            answered -= len(step)
        return f"DONE: {outputs[-1] if outputs else ''}"


def _text(content: str | list[Json] | None) -> str:
    if isinstance(content, list):
        return "\n".join(part.get("text", "") for part in content)
    return content or ""


def _tool_call(index: int, made: Json) -> Json:
    function = {"name": made["name"], "arguments": json.dumps(made["arguments"])}
    call_id = f"call_{secrets.token_hex(6)}"
    return {"index": index, "id": call_id, "type": "function", "function": function}


class _Handler(LoopbackHandler):
    server: ScriptedChat

    def serve(self, body: bytes) -> None:
        if not self.path.endswith("/chat/completions"):
            self.send_error(404)
            return
        request = json.loads(body)
        heard = [(one["role"], _text(one.get("content"))) for one in request["messages"]]
        # With no tools on offer, the agent only wants a title for the session.
        said = self.server.respond(heard) if request.get("tools") else "A title"
        message: Json
        if isinstance(said, str):
            message, reason = {"content": said}, "stop"
        else:
            calls = [_tool_call(*each) for each in enumerate(said)]
            message, reason = {"tool_calls": calls}, "tool_calls"
        chunk = {"id": "chat", "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
        choices = [
            {"index": 0, "delta": {"role": "assistant", **message}},
            {"index": 0, "delta": {}, "finish_reason": reason},
        ]
        events = [*(json.dumps(chunk | {"choices": [one]}) for one in choices), "[DONE]"]
        self.reply(200, "".join(f"data: {one}\n\n" for one in events).encode(), "text/event-stream")
