"""A scripted Messages API, so that Claude Code runs offline.

A script maps a trigger to the model's turns:

    {"make marker": [[{"name": "Bash", "input": {"command": "touch marker"}}]]}

A turn is a list of blocks. A string is text, and an object is a tool call with `name`, `input` and
an optional `id`. The newest user text that holds a trigger picks the script, and the number of
assistant messages since then picks the turn. After the last turn the model says "done". To script
a subagent, put another trigger in its prompt. `PLAN_FILE` in a turn stands for the file that
plan mode has told the model to write its plan to.
"""

import json
import re
import threading
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tools.fakes.loopback import LoopbackHandler, LoopbackServer

Json = dict[str, Any]
Turn = list[str | Json]
Script = dict[str, list[Turn]]

_DONE: Turn = ["done"]
_PLAN_PATH = re.compile(r"/[\w./-]+/plans/[\w-]+\.md")


def pick_turn(script: Script, request: Json) -> Turn:
    if not request.get("tools"):  # A side request, such as for the session's title.
        return _DONE
    taken = 0
    for message in reversed(request["messages"]):
        if message["role"] == "assistant":
            taken += 1
        else:  # A message that joins a running turn comes in a "system" one.
            for block in reversed(_blocks(message)):
                for trigger, turns in script.items():
                    if trigger in block.get("text", ""):
                        return turns[taken] if taken < len(turns) else _DONE
    return _DONE


def heard_file(results_file: Path) -> Path:
    return results_file.with_suffix(".heard")


class ScriptedAnthropic(LoopbackServer):
    """Appends each tool result that the model is shown to `results_file`, as a JSON line.

    Beside it, `heard_file` gets the `user` texts of each request that offers tools.
    """

    def __init__(self, script: Script, results_file: Path) -> None:
        super().__init__(_Handler)
        self._script = script
        self._results_file = results_file
        self._recorded: set[str] = set()
        self._recording = threading.Lock()

    def answer(self, request: Json) -> Json:
        blocks = (block for message in request["messages"] for block in _blocks(message))
        with self._recording, self._results_file.open("ab", buffering=0) as results:
            for block in blocks:
                if block["type"] == "tool_result" and block["tool_use_id"] not in self._recorded:
                    self._recorded.add(block["tool_use_id"])
                    results.write(json.dumps(block).encode() + b"\n")
        if request.get("tools"):
            said = (one for one in request["messages"] if one["role"] == "user")
            texts = [block["text"] for one in said for block in _blocks(one) if "text" in block]
            with heard_file(self._results_file).open("ab", buffering=0) as heard:
                heard.write(json.dumps({"texts": texts}).encode() + b"\n")
        return _message(
            _with_plan_file(pick_turn(self._script, request), request), request["model"]
        )


def _with_plan_file(turn: Turn, request: Json) -> Turn:
    text = json.dumps(turn)
    named = _PLAN_PATH.search(json.dumps(request["messages"])) if "PLAN_FILE" in text else None
    return list(json.loads(text.replace("PLAN_FILE", named[0]))) if named else turn


def _blocks(message: Json) -> list[Json]:
    content: str | list[Json] = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _message(turn: Turn, model: str) -> Json:
    content = [
        {"type": "text", "text": block}
        if isinstance(block, str)
        else {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:24]}", **block}
        for block in turn
    ]
    calls_tool = any(block["type"] == "tool_use" for block in content)
    return {
        "id": f"msg_{uuid.uuid4().hex[:24]}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content,
        "stop_reason": "tool_use" if calls_tool else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }


def _stream(message: Json) -> Iterator[Json]:
    yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty = block | {"text": ""}
            delta = {"type": "text_delta", "text": block["text"]}
        else:
            empty = block | {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": message["stop_reason"], "stop_sequence": None},
        "usage": {"output_tokens": 1},
    }
    yield {"type": "message_stop"}


class _Handler(LoopbackHandler):
    server: ScriptedAnthropic

    def serve(self, body: bytes) -> None:
        if (self.command, self.path.partition("?")[0]) != ("POST", "/v1/messages"):
            self.send_error(404)
            return
        request = json.loads(body)
        message = self.server.answer(request)
        if request.get("stream"):
            frames = (f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in _stream(message))
            self.reply(200, "".join(frames).encode(), "text/event-stream")
        else:
            self.reply(200, json.dumps(message).encode())
