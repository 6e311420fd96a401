"""A stand-in for `claude`, for the faults and limits that the real one cannot be made to show.

It notes each start and instruction in `~/fake-claude.jsonl`. An instruction's first word picks what
it does: `say`, `hold`, `chatter`, `ask`, `call`, `crash` or `flood`.
"""

import json
import os
import sys
from pathlib import Path
from typing import Any

from tools.drivers import namespace
from tools.drivers.scratch import Scratch

_NOTES = "fake-claude.jsonl"


def put_on_path(scratch: Scratch) -> None:
    start = f"import sys;sys.path.insert(0,{str(namespace.CHECKOUT)!r});import {__name__} as f"
    namespace.put_on_path(scratch, "claude", [sys.executable, "-I", "-c", f"{start};f.main()"], {})


def notes(scratch: Scratch, kind: str) -> list[Any]:
    path = scratch.home / _NOTES
    lines = path.read_text().splitlines() if path.exists() else []
    return [note[kind] for note in map(json.loads, lines) if kind in note]


def _note(**note: object) -> None:
    with (Path.home() / _NOTES).open("a") as file:
        print(json.dumps(note), file=file)


def _write(kind: str, **fields: object) -> None:
    print(json.dumps({"type": kind, **fields}), flush=True)


def _obey(verb: str, rest: str) -> None:
    match verb:
        case "say":
            _write("result", subtype="success", result=rest.replace("HERE", os.getcwd()))
        case "chatter":
            for number in range(3):
                blocks = [{"type": "text", "text": f"step {number}"}, {"type": "tool_use"}]
                _write("assistant", message={"content": blocks})
            _write("result", subtype="success", result="chattered")
        case "ask":
            request = {"subtype": "can_use_tool", "tool_name": "Bash", "input": {"command": rest}}
            _write("control_request", request_id="r1", request=request)
        case "call":
            name, _, arguments = rest.partition(" ")
            request = {"subtype": "can_use_tool", "tool_name": name, "input": json.loads(arguments)}
            _write("control_request", request_id="r1", request=request)
        case "crash":
            sys.exit(f"cannot open {os.getcwd()}/config")
        case "flood":
            while True:
                sys.stdout.write("x" * (1 << 20))


def main() -> None:
    _note(started=sys.argv[1:], folder=os.getcwd())
    conversation = sys.argv[-1].partition("=")[2]
    for line in map(json.loads, filter(str.strip, sys.stdin)):
        if line["type"] == "user":
            _note(told=line["message"]["content"])
            _write("system", subtype="init", session_id=conversation, permissionMode="default")
            _write("user", uuid=line["uuid"], message=line["message"])
            _obey(*line["message"]["content"].partition(" ")[::2])
        elif line["type"] == "control_response":
            _write("result", subtype="success", result=json.dumps(line["response"]["response"]))
