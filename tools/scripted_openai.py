"""A scripted stand-in for the OpenAI Responses API, for running the real Codex offline.

A script maps a prompt to the model's responses, each a list of tool calls and `words`.
Then the model says `DONE:` and the last tool output, which shows what Codex told it.
"""

import json
import secrets
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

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


def patch(*lines: str) -> Json:
    text = "\n".join(["*** Begin Patch", *lines, "*** End Patch\n"])
    return {"name": "apply_patch", "input": text}


class ScriptedOpenAI(ThreadingHTTPServer):
    def __init__(self, script: Script) -> None:
        super().__init__(("127.0.0.1", PORT), _Handler)
        self._script = script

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


class _Handler(BaseHTTPRequestHandler):
    server: ScriptedOpenAI

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        response = {"id": f"resp_{secrets.token_hex(6)}"}
        items = self.server.respond(request["input"])
        events: list[Json] = [
            {"type": "response.created", "response": response},
            *({"type": "response.output_item.done", "item": item} for item in items),
            {"type": "response.completed", "response": response},
        ]
        body = "".join(f"event: {one['type']}\ndata: {json.dumps(one)}\n\n" for one in events)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass
