"""A scripted stand-in for the OpenAI Responses API, for running the real Codex offline.

A script maps a prompt to the model's responses, each a list of tool calls and `words`.
Then the model says `DONE:` and the last tool output, which shows what Codex told it.
"""

import json
import secrets
from pathlib import Path
from typing import Any

from tools.fakes.loopback import LoopbackHandler, LoopbackServer

Json = dict[str, Any]
Script = dict[str, list[list[Json]]]

PORT = 8471  # Fixed, because each Codex process has a network namespace to itself.


def shell(command: str, **arguments: object) -> Json:
    """A command that asks to leave the sandbox."""
    escalation = {"sandbox_permissions": "require_escalated", "justification": "May I?"}
    return {"name": "exec_command", "arguments": {"cmd": command, **escalation, **arguments}}


def words(text: str) -> Json:
    """Said on the way. It needs a tool call beside it, or the turn ends there."""
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "role": "assistant", "content": content}


def question(key: str, text: str, *labels: str) -> Json:
    options = [{"label": label, "description": f"Go with {label}."} for label in labels]
    return {"id": key, "header": key.title(), "question": text, "options": options}


def ask(*questions: Json) -> Json:
    """Codex takes it only in Plan mode."""
    return {"name": "request_user_input", "arguments": {"questions": questions}}


def plan(text: str) -> Json:
    return words(f"Here is my plan.\n<proposed_plan>\n{text}\n</proposed_plan>")


def patch(*lines: str) -> Json:
    text = "\n".join(["*** Begin Patch", *lines, "*** End Patch\n"])
    return {"name": "apply_patch", "input": text}


class ScriptedOpenAI(LoopbackServer):
    def __init__(self, script: Script, record: Path | None = None) -> None:
        """Each request is added to `record`, as a line."""
        super().__init__(_Handler, PORT)
        self._script = script
        self._record = record

    def note(self, request: Json) -> None:
        if self._record:
            kept = {key: request.get(key) for key in ("model", "reasoning", "input", "text")}
            with self._record.open("ab", buffering=0) as record:
                record.write(json.dumps(kept).encode() + b"\n")

    def respond(self, history: list[Json]) -> list[Json]:
        steps: list[list[Json]] = []
        calls_made, output = 0, ""
        for item in history:
            kind = item.get("type", "")
            if item.get("role") == "user" and (prompt := _text(item["content"])) in self._script:
                steps, calls_made, output = self._script[prompt], 0, ""
            elif kind.endswith("_call"):
                calls_made += 1
            elif kind.endswith("_call_output"):
                output = _text(item["output"])
        for step in steps:
            if calls_made <= 0:
                return [_call_item(call, output) for call in step]
            calls_made -= sum("name" in call for call in step)
        return [words(f"DONE: {output}")]


def _text(content: str | list[Json]) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(part.get("text", "") for part in content)


def _call_item(call: Json, last_output: str) -> Json:
    if "name" not in call:
        return call
    item = call | {"call_id": f"call_{secrets.token_hex(6)}"}
    if "input" in call:
        return item | {"type": "custom_tool_call"}
    arguments = call["arguments"]
    if call["name"] == "write_stdin":  # Its process is the one that the last call started.
        process = last_output.partition("session ID ")[2].split()[0]
        arguments = arguments | {"session_id": int(process)}
    return item | {"type": "function_call", "arguments": json.dumps(arguments)}


class _Handler(LoopbackHandler):
    server: ScriptedOpenAI

    def serve(self, body: bytes) -> None:
        if self.command != "POST":
            self.send_error(501)
            return
        request = json.loads(body)
        self.server.note(request)
        response = {"id": f"resp_{secrets.token_hex(6)}"}
        items = self.server.respond(request["input"])
        events: list[Json] = [
            {"type": "response.created", "response": response},
            *({"type": "response.output_item.done", "item": item} for item in items),
            {"type": "response.completed", "response": response},
        ]
        stream = "".join(f"event: {one['type']}\ndata: {json.dumps(one)}\n\n" for one in events)
        self.reply(200, stream.encode(), "text/event-stream")
