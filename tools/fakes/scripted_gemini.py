"""The scripted chat model, in the words of Gemini's API."""

import json
from pathlib import Path

from tools.fakes.loopback import LoopbackHandler
from tools.fakes.scripted_chat import Json, Script, ScriptedChat


class ScriptedGemini(ScriptedChat):
    def __init__(self, script: Script, record: Path) -> None:
        super().__init__(script, record)
        self.RequestHandlerClass = _Handler


def _heard(role: str, part: Json) -> tuple[str, str]:
    if "functionResponse" in part:
        return "tool", "\n".join(map(str, part["functionResponse"]["response"].values()))
    return "user" if role == "user" else "assistant", part.get("text", "")


class _Handler(LoopbackHandler):
    server: ScriptedGemini

    def serve(self, body: bytes) -> None:
        if ":streamGenerateContent" not in self.path:
            self.send_error(404)
            return
        contents = json.loads(body)["contents"]
        said = self.server.respond(
            [_heard(one["role"], part) for one in contents for part in one["parts"]]
        )
        parts: list[Json]
        if isinstance(said, str):
            parts = [{"text": said}]
        else:
            parts = [{"functionCall": {"name": c["name"], "args": c["arguments"]}} for c in said]
        candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
        event = json.dumps({"candidates": [candidate]})
        self.reply(200, f"data: {event}\n\n".encode(), "text/event-stream")
